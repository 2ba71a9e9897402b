import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests import browser
from tests.benchmarks.measure import once, python, shown, timed


def run(seed):
    def command(*words):
        return subprocess.run([sys.executable, "-m", "armorlab", *words], check=True, capture_output=True)

    yield "Work", "armorlab"
    yield "`armorlab --version`", timed(lambda: command("--version"))
    first = "import armorlab as al; al.panels.wardrobe(al.load('piecemeal'))._repr_mimebundle_()"
    yield "A new process's first panel, imports and still picture included", timed(lambda: python(first))
    with TemporaryDirectory() as home:
        serving = browser.serve(home)
        yield "`armorlab`, until JupyterLab is serving", shown(once(serving.__enter__)[0])
        serving.__exit__(None, None, None)
        for name in ("14-write-up", "10-conversion"):
            path = Path(home, "armorlab-notebooks", f"{name}.ipynb")
            yield f"`armorlab export {path.name}`", timed(lambda p=path: command("export", p), 1)
