import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from tests import browser
from tests.benchmarks.measure import once, python, shown, timed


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
    yield from app_rows()
