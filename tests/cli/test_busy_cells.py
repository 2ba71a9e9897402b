"""A notebook that is run by a command keeps every output, however far the kernel gets ahead of the command."""

import time

import nbformat
from nbclient import NotebookClient

from armorlab import cli
from armorlab.cli import refresh
from tests import browser

COUNT = 6_000
CELL = f"""for i in range({COUNT}):
    display({{"text/plain": str(i).ljust(4000)}}, raw=True)
open("sent", "w").close()"""


def test_no_output_is_lost_while_the_command_connects_late_and_lags(tmp_path, monkeypatch):
    connect, take = NotebookClient.start_new_kernel_client, NotebookClient.process_message

    def late(client):
        browser.until((tmp_path / "started").exists)
        return connect(client)

    def lagging(client, message, *rest):
        if message["msg_type"] == "execute_input":
            browser.until((tmp_path / "sent").exists)
        time.sleep(0.002)
        return take(client, message, *rest)

    monkeypatch.setattr(refresh, "OFFLINE", "open('started', 'w').close()")
    monkeypatch.setattr(NotebookClient, "start_new_kernel_client", late)
    monkeypatch.setattr(NotebookClient, "process_message", lagging)
    path = browser.write_notebook(tmp_path / "busy.ipynb", CELL)
    assert cli.main(["refresh", str(path)]) == 0
    shown = nbformat.read(path, 4).cells[0].outputs
    assert [int(each.data["text/plain"]) for each in shown] == list(range(COUNT))
