"""The notebooks that were handed out before folders had a record. `python -m tests.cli.history` lists them anew."""

import json
import subprocess
from pathlib import Path

from armorlab.cli import notebooks

ROOT = Path(__file__).parents[2]


def git(*words):
    return subprocess.run(["git", *words], cwd=ROOT, check=True, capture_output=True).stdout


def unrecorded():
    """Each version's name and bytes, from every commit whose `armorlab` kept no record of what it copied."""
    versions = set()
    for commit in git("rev-list", "HEAD").decode().split():
        listed = git("ls-tree", commit, "notebooks/", "armorlab/cli/notebooks.py").decode().splitlines()
        files = [line.split(maxsplit=3)[2:] for line in listed]
        if not any(path == "armorlab/cli/notebooks.py" for _, path in files):
            versions |= {(Path(path).name, blob) for blob, path in files if path.endswith(".ipynb")}
    return [(name, git("cat-file", "blob", blob)) for name, blob in sorted(versions)]


if __name__ == "__main__":
    marks = {}
    for name, data in unrecorded():
        marks.setdefault(name, set()).add(notebooks.digest(data))
    lines = (f" {json.dumps(name)}: {json.dumps(sorted(each))}" for name, each in marks.items())
    notebooks.UNRECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
