"""JupyterLab and the app in real Chromium, for tests and benchmarks. No request leaves the machine."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import nbformat

from armorlab.panels.file_panel import SAVING

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE = 180_000
PLAIN_LAB = [
    *(sys.executable, "-m", "jupyterlab", "--allow-root"),
    *("--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"),
]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        try:
            yield browser
        finally:
            browser.close()


def new_page(browser, height=900, width=1280, scheme="light"):
    """An empty page; `page.outside` lists the requests stopped and `page.errors` the script errors."""
    page = browser.new_context(viewport={"width": width, "height": height}, color_scheme=scheme).new_page()
    page.set_default_timeout(PATIENCE)
    page.outside, page.errors = [], []

    def stop(route):
        page.outside.append(route.request.url)
        route.abort()

    page.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), stop)
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    return page


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def _info(runtime):
    return json.loads(next(runtime.glob("jpserver-*.json")).read_text())


def listening(port):
    with socket.socket() as caller:
        return caller.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serve(home, command=(sys.executable, "-m", "armorlab"), flags=()):
    """Run the armorlab command in `home`, and give what its server says of itself once it is up.

    It runs as for a new user: with default settings, and with no virtual environment activated.
    """
    runtime = Path(home, f"runtime-{secrets.token_hex(4)}")
    folders = {
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "spaces",
        "JUPYTER_CONFIG_DIR": "config",
    }
    env = os.environ | {k: str(Path(home, v)) for k, v in folders.items()} | {"JUPYTER_RUNTIME_DIR": str(runtime)}
    env["PATH"] = os.pathsep.join(each for each in os.get_exec_path() if not shutil.which("armorlab", path=each))
    env["JUPYTER_PORT"] = str(free_port())  # servers that start together would all choose 8888
    with Path(home, "lab.log").open("w") as log:
        exposed = [] if "app" in command else ["--expose-app-in-browser"]
        process = subprocess.Popen(
            [*command, "--no-browser", *exposed, *flags], cwd=home, env=env, stdout=log, stderr=log
        )
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while "is running at" not in (said := Path(home, "lab.log").read_text()):
            assert process.poll() is None and time.monotonic() < deadline, said
            time.sleep(0.1)
        while not any(runtime.glob("jpserver-*-open.html")) or not listening(_info(runtime)["port"]):
            assert process.poll() is None and time.monotonic() < deadline, said  # Jupyter speaks before it listens
            time.sleep(0.05)
        yield _info(runtime)
    finally:
        process.terminate()
        process.wait(60)


def serve_app(home, flags=()):
    """As `serve`, for `armorlab app`. The campaign folder is `home/armorlab-notebooks`, unless `--dir` is given."""
    return serve(home, (sys.executable, "-m", "armorlab", "app"), flags)


def address(server, path, token=True):
    return f"http://127.0.0.1:{server['port']}{server['base_url']}{path}" + (f"?token={server['token']}" * token)


def until(holds):
    deadline = time.monotonic() + PATIENCE / 1000
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def wait_for_app(page):
    page.locator(".armorlab-app [data-frame]:not([data-frame=working]):visible").first.wait_for()


@contextmanager
def app(browser, server, **looks):
    """The app, open and drawn, under either kind of server. `looks` are `width`, `height` and `scheme`."""
    page = new_page(browser, **looks)
    try:
        page.goto(address(server, "armorlab-app"))
        wait_for_app(page)
        yield page
    finally:
        page.goto("about:blank")  # closing the context would not let the page end its kernel
        page.context.close()


def write_notebook(path, *cells):
    """A notebook of code cells, and of Markdown where a cell starts with `md:`."""
    made = [
        nbformat.v4.new_markdown_cell(c[3:]) if c.startswith("md:") else nbformat.v4.new_code_cell(c) for c in cells
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    nbformat.write(nbformat.v4.new_notebook(cells=made, metadata=kernel), path)
    return path


def command(page, name, **args):
    return page.evaluate("async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, args])


@contextmanager
def notebook(browser, server, name, height=900, run=True):
    """A notebook open in a workspace of its own, with every cell run."""
    page = new_page(browser, height)
    page.goto(address(server, f"lab/workspaces/{secrets.token_hex(4)}/tree/{name}"))
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'")
    opened = page.evaluate_handle("jupyterapp.shell.currentWidget")
    try:
        if run:
            command(page, "notebook:run-all-cells")
        yield page
    finally:
        opened.evaluate("notebook => notebook.sessionContext.shutdown()")
        page.context.close()


def frame(page):
    """The number of the view that the page's first panel shows, once it shows one."""
    return page.locator("[data-frame]:not([data-frame=working])").first.get_attribute("data-frame")


@contextmanager
def answered(page):
    """Wait until the panel has drawn its answer to what is done inside."""
    before = frame(page)
    yield
    page.wait_for_selector(f"[data-frame]:not([data-frame=working]):not([data-frame='{before}'])")
    page.get_by_text(SAVING).wait_for(state="hidden")


def slide(page, label, share):
    """Drag a slider's handle some share of the way along its track."""
    slider = page.locator(f'.widget-slider:has(label:text-is("{label}"))')
    slider.locator(".noUi-handle").hover()
    box = slider.locator(".noUi-base").bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * share, box["y"] + box["height"] / 2, steps=3)
    page.mouse.up()


def choose(page, label, entry):
    page.locator(f".widget-dropdown:has(label:text-is('{label}')) select").select_option(label=entry)


def type_in(page, label, text):
    box = page.locator(f".widget-text:has(label:text-is('{label}')) input")
    box.fill(text)
    box.press("Enter")


def upload(page, path, label="Upload"):
    with page.expect_file_chooser() as chooser:
        page.locator(f".widget-upload:text-is('{label}')").click()
    chooser.value.set_files(path)
