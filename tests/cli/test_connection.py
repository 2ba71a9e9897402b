"""The link from a kernel to the browser."""

import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from jupyter_server.services.kernels.websocket import KernelWebsocketHandler

from armorlab.cli.connection import PromptConnection
from tests import browser
from tests.cli.test_commands import ROOT

CELL = """import os, time, ipywidgets as w
def work(_):
    while not os.path.exists("done"):
        time.sleep(0.02)
slider, square, button = w.IntSlider(description="Move"), w.Label(), w.Button(description="Work")
slider.observe(lambda change: setattr(square, "value", f"square {change['new'] ** 2}"), "value")
button.on_click(work)
w.VBox([slider, square, button])"""
KERNEL = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
LISTEN = f"""() => {{
  window.told = [];
  {KERNEL}.iopubMessage.connect((_, {{ header, parent_header: cause, content }}) => {{
    if (header.msg_type === "status") told.push(`${{cause.msg_type}} ${{content.execution_state}}`);
  }});
}}"""
COMMANDS = {"armorlab": [sys.executable, "-m", "armorlab"], "binder": [ROOT / "binder/start", *browser.PLAIN_LAB]}


def test_each_message_leaves_at_once(monkeypatch):
    handler = Mock(KernelWebsocketHandler)
    monkeypatch.setattr(ZMQChannelsWebsocketConnection, "connect", lambda _: "connected")
    assert PromptConnection(websocket_handler=handler).connect() == "connected"
    handler.set_nodelay.assert_called_once_with(True)


@pytest.mark.parametrize("command", COMMANDS)
def test_jupyterlab_shows_busy_for_cells_and_lasting_work_but_not_for_each_move(chromium, tmp_path, command):
    with browser.serve(tmp_path, COMMANDS[command]) as server:
        path = browser.write_notebook(Path(server["root_dir"], "own.ipynb"), CELL)
        with browser.notebook(chromium, server, path.name, run=False) as page:
            page.evaluate(LISTEN)
            browser.command(page, "notebook:run-all-cells")
            for value in range(1, 11):
                page.locator(".noUi-handle").press("ArrowRight")
                page.get_by_text(f"square {value**2}", exact=True).wait_for()
            page.wait_for_function("told.filter(each => each === 'comm_msg idle').length >= 10")
            told = page.evaluate("told")
            assert "execute_request busy" in told and told.count("comm_msg busy") < 10  # a slow machine may have some

            page.get_by_role("button", name="Work", exact=True).click()
            page.wait_for_function(f"{KERNEL}.status === 'busy'")
            path.with_name("done").touch()
            page.wait_for_function(f"{KERNEL}.status === 'idle'")
            page.locator(".noUi-handle").press("ArrowRight")
            page.get_by_text("square 121").wait_for()
            page.wait_for_timeout(600)  # long enough for any news that was wrongly kept
            assert page.evaluate(f"{KERNEL}.status") == "idle"
    assert "Traceback" not in (tmp_path / "lab.log").read_text()
