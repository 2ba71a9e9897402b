"""Serving the app: alone under a path prefix, and from JupyterLab as Binder starts it."""

import asyncio
import json
import os
import signal
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from playwright.sync_api import expect

from armorlab.cli.kernels import Kernels
from armorlab.cli.notebooks import copy_notebooks
from tests import browser

ROOT = Path(__file__).parents[2]
PARTY = "al.panels.party(al.load('piecemeal'), 'party.csv')"
PREFIX = "--ServerApp.base_url=/user/a-b/"
LINK = "[Open the armory](armorlab-app#%)"
GRACE = 6
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
expect.set_options(timeout=browser.PATIENCE)


def api(server, path, method="GET"):
    request = urllib.request.Request(browser.address(server, f"api/{path}"), method=method)
    return json.loads(DIRECT.open(request).read() or "null")


def kernels(server):
    return {kernel["id"] for kernel in api(server, "kernels")}


def kernel_of(page):
    return json.loads(page.locator("#jupyter-config-data").text_content())["kernelId"]


def says_it_is_gone(page, words):
    expect(page.locator(".armorlab-gone")).to_contain_text(words)
    assert page.locator(".armorlab-gone").is_visible() and "All is saved" not in page.inner_text("body")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("app")


@pytest.fixture(scope="module")
def server(home):
    flags = [PREFIX, "--dir", "my campaign", f"--Armorlab.widget={PARTY}", f"--Armorlab.grace={GRACE}"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_TOKEN", "open-sesame")
        with browser.serve_app(home, flags) as running:
            patch.undo()
            yield running


def test_nothing_is_served_without_the_token(server, home):
    assert (
        f"http://localhost:{server['port']}/user/a-b/armorlab-app?token=open-sesame" in (home / "lab.log").read_text()
    )
    (home / "my campaign/map.png").write_text("the secret door")
    before = kernels(server)
    for path in ("", "armorlab-app", "files/party.csv", "voila/files/map.png", "voila/render/00-start.ipynb", "voila"):
        assert "/login?" in DIRECT.open(browser.address(server, path, token=False)).url, path
    for path in ("api/kernels", f"api/kernels/{min(before)}/channels", "api/contents", "voila/api/contents"):
        with pytest.raises(urllib.error.HTTPError, match="403"):
            DIRECT.open(browser.address(server, path, token=False))
    assert kernels(server) == before
    assert DIRECT.open(browser.address(server, "files/map.png")).read() == b"the secret door"


def test_the_page_is_whole_with_no_network_and_follows_the_browser(chromium, server):
    with browser.app(chromium, server, width=390, scheme="dark") as page:
        assert page.title() == "armorlab" and "token" not in page.url
        assert page.locator(".armorlab-panel").first.bounding_box()["width"] >= 380
        page.wait_for_function("[...document.fonts].some(f => /Awesome/.test(f.family) && f.status === 'loaded')")
        for scheme, light, color in (("dark", "false", "rgb(17, 17, 17)"), ("light", "true", "rgb(255, 255, 255)")):
            page.emulate_media(color_scheme=scheme)
            expect(page.locator("body")).to_have_attribute("data-jp-theme-light", light)
            expect(page.locator("body")).to_have_css("background-color", color)
        expect(page.locator("#main")).to_have_css("background-color", "rgba(0, 0, 0, 0)")
        page.set_viewport_size({"width": 390, "height": 300})
        page.mouse.wheel(0, 200)
        page.wait_for_function("scrollY > 0")
        assert (page.outside, page.errors) == ([], [])


def test_kernels_serve_again_and_do_not_pile_up(chromium, server):
    with browser.app(chromium, server) as page:
        used = [kernel_of(page)]
        for _ in range(5):
            page.reload()
            browser.wait_for_app(page)
            used.append(kernel_of(page))
        assert len(set(used)) < len(used) and page.errors == []  # a closed page's kernel serves again
        browser.until(lambda: len(kernels(server)) <= 4)  # the page's own, two spares and one given back
        sent = DIRECT.open(browser.address(server, "armorlab-app")).read().decode()  # a page that never connects
        (abandoned,) = (kernel for kernel in kernels(server) if kernel in sent)
        browser.until(lambda: abandoned not in kernels(server))
        assert kernel_of(page) in kernels(server)  # though it has been idle for longer
        with browser.answered(page):
            page.get_by_role("button", name="Download").click()


def test_the_page_says_that_its_kernel_is_gone_and_a_reload_mends_it(chromium, server):
    with browser.app(chromium, server) as page:
        assert "All is saved" in page.inner_text("body")
        browser.until(lambda: len(kernels(server)) >= 3)
        for kernel in kernels(server):  # the spares too, built or not
            with suppress(urllib.error.HTTPError):  # an earlier page's may have just ended
                api(server, f"kernels/{kernel}", "DELETE")
        says_it_is_gone(page, "reload this page")
        page.reload()
        browser.wait_for_app(page)
        assert "All is saved" in page.inner_text("body")


@pytest.mark.parametrize(("code", "why"), [("al.load('<b>')", "&lt;b&gt;"), ("__import__('os')._exit(1)", "stopped")])
def test_a_page_that_cannot_be_built_says_why(tmp_path, code, why):
    with browser.serve_app(tmp_path, [f"--Armorlab.widget={code}", "--Armorlab.spares=0"]) as server:
        sent = DIRECT.open(browser.address(server, "armorlab-app")).read().decode()
        assert "could not be built" in sent and why in sent and kernels(server) == set()
        assert server["hostname"] == "localhost" and len(server["token"]) > 20


def test_as_on_binder_a_notebook_links_to_the_app_and_both_say_when_the_kernel_or_server_is_gone(chromium, tmp_path):
    copy_notebooks(tmp_path / "notebooks")
    browser.write_notebook(tmp_path / "notebooks/mine.ipynb", f"md:{LINK}", f"import armorlab as al\n{PARTY}")
    installed = "--ServerApp.jpserver_extensions=armorlab.cli.app=True"  # as installing the wheel arranges
    flags = [PREFIX, installed, f"--Armorlab.widget={PARTY}"]
    with browser.serve(tmp_path, [ROOT / "binder/start", *browser.PLAIN_LAB], flags) as server:
        assert "/login?" in DIRECT.open(browser.address(server, "voila/files/map.png", token=False)).url
        lab = browser.new_page(chromium)
        lab.goto(browser.address(server, "lab/tree/notebooks/mine.ipynb"))
        idle = "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
        for ending in ("restartKernel()", "shutdown()", None):
            lab.wait_for_function(idle)
            browser.command(lab, "notebook:run-all-cells")
            expect(lab.locator(".armorlab-panel").first).to_contain_text("All is saved")
            assert lab.locator(".armorlab-gone").count() == 0
            if ending:
                lab.evaluate(f"async () => {{ await jupyterapp.shell.currentWidget.sessionContext.{ending} }}")
                says_it_is_gone(lab, "run the notebook's cells again")
            if ending == "shutdown()":
                lab.evaluate("void jupyterapp.shell.currentWidget.sessionContext.changeKernel({name: 'python3'})")
        with lab.context.expect_page() as opened:
            lab.get_by_role("link", name="Open the armory").click()
        browser.wait_for_app(app := opened.value)
        assert "/user/a-b/armorlab-app" in app.url and "All is saved" in app.inner_text("body")
        os.kill(server["pid"], signal.SIGTERM)
        for page in (lab, app):
            says_it_is_gone(page, "are not saved")
        lab.context.close()


@pytest.mark.parametrize("turns", [0, 2, 4, 6, 12, 50])
def test_the_server_can_stop_at_any_point_in_a_spares_start(tmp_path, turns):
    async def start_and_stop():
        manager = AsyncMappingKernelManager(root_dir=str(tmp_path), connection_dir=str(tmp_path))
        kernels = Kernels(manager, "ipywidgets.Label()", "", spares=2, grace=60)
        warming = asyncio.create_task(kernels.warm())
        for _ in range(turns):
            await asyncio.sleep(0)
        await kernels.stop()
        await manager.shutdown_all()
        await warming
        return manager.list_kernel_ids()

    with ThreadPoolExecutor(1) as thread:  # Playwright's loop may be running in this one
        assert thread.submit(asyncio.run, start_and_stop()).result() == []
    assert not list(tmp_path.glob("kernel-*.json"))


def test_no_spare_is_started_while_a_page_loads_unless_a_visitor_waits(tmp_path, monkeypatch):
    monkeypatch.setattr("armorlab.cli.kernels.LOADING_SECONDS", 3600)

    async def two_visits():
        manager = AsyncMappingKernelManager(root_dir=str(tmp_path), connection_dir=str(tmp_path))
        kernels = Kernels(manager, "ipywidgets.Label()", "", spares=1, grace=60)
        try:
            await kernels.warm()
            for visits in (1, 2):
                await asyncio.wait_for(kernels.take(), 120)
                await asyncio.sleep(2)
                assert len(manager.list_kernel_ids()) == visits
        finally:
            await kernels.stop()
            await manager.shutdown_all()

    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, two_visits()).result()


def test_the_app_and_jupyterlab_keep_their_themes_on_one_server(chromium, tmp_path):
    paper = "getComputedStyle(document.body).getPropertyValue('--jp-layout-color0').trim()"
    with browser.serve(tmp_path) as server, browser.notebook(chromium, server, "00-start.ipynb", run=False) as lab:
        light = lab.wait_for_function(paper).json_value()
        with browser.app(chromium, server) as page:
            assert page.evaluate(paper) == light
            page.emulate_media(color_scheme="dark")
            dark = page.evaluate(paper)
        assert dark != light
        browser.command(lab, "apputils:change-theme", theme="JupyterLab Dark")
        lab.wait_for_function(f"{paper} === '{dark}'", timeout=60_000)
