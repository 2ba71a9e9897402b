import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from tests import browser
from tests.benchmarks.measure import once, python, shown, timed, typical, versus

ROOT = Path(__file__).parents[2]
RELEASE = "ef676fa"


def app_rows():
    """From asking for the app's address until its first chart is drawn, in a browser with nothing cached."""
    with TemporaryDirectory() as home, browser.chromium() as chromium, ExitStack() as stack:
        seconds, server = once(lambda: stack.enter_context(browser.serve_app(home)))
        yield "`armorlab app`, until it gives its address", shown(seconds)
        page = browser.new_page(chromium)

        def visit():
            page.goto(browser.address(server, "armorlab-app"))
            browser.wait_for_app(page)

        yield "The app, from its address to a live page: first visit", shown(once(visit)[0])
        yield "The same, reloaded at once", shown(once(visit)[0])
        yield "The slowest of 5 more reloads at once", shown(max(once(visit)[0] for _ in range(5)))
        time.sleep(20)
        yield "The same, reloaded 20 s later", shown(once(visit)[0])


def export_row():
    """One write-up, with no panel, exported by this code and by the release that it came with."""
    with TemporaryDirectory() as old:
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "x"], cwd=old, input=archive, check=True)
        command = [sys.executable, "-m", "armorlab", "export", Path(old, "notebooks/14-write-up.ipynb")]

        def export(code):
            subprocess.run(
                command, cwd=code, env=os.environ | {"PYTHONPATH": str(code)}, check=True, capture_output=True
            )

        times, _ = typical(lambda: export(ROOT), lambda: export(old))
    return "`armorlab export` of release 0.2.0's write-up; peer: that release", *versus(*times)


def run(seed):
    def command(*words):
        return subprocess.run([sys.executable, "-m", "armorlab", *words], check=True, capture_output=True)

    yield "Work", "armorlab", "Peer", "Times faster"
    yield "`armorlab --version`", timed(lambda: command("--version"))
    first = "import armorlab as al; al.panels.wardrobe(al.load('piecemeal'))._repr_mimebundle_()"
    times, _ = typical(lambda: python(first), lambda: python("import pandas, altair, ipywidgets"))
    yield "A new process's first panel, with its picture; peer: `import pandas, altair, ipywidgets`", *versus(*times)
    with TemporaryDirectory() as home:
        serving = browser.serve(home)
        yield "`armorlab`, until JupyterLab is serving", shown(once(serving.__enter__)[0])
        serving.__exit__(None, None, None)
        for name in ("01-av-to-at", "02-penalty-bands", "04-wear-and-repair", "14-write-up"):
            path = Path(home, "armorlab-notebooks", f"{name}.ipynb")
            yield f"`armorlab export {path.name}`, with live sliders", timed(lambda p=path: command("export", p), 1)
    yield export_row()
    yield from app_rows()
