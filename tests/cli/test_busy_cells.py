"""A notebook that is run by a command keeps every output, however far the kernel gets ahead of the command."""

import time

import nbformat
from nbclient import NotebookClient

from armorlab import cli
from tests import browser

COUNT = 6_000
CELL = f"""for i in range({COUNT}):
    display({{"text/plain": str(i).ljust(4000)}}, raw=True)
open("sent", "w").close()"""


def test_no_output_is_lost_while_the_command_lags(tmp_path, monkeypatch):
    taken = NotebookClient.process_message

    def lagging(client, message, *rest):
        if message["msg_type"] == "execute_input":
            while not (tmp_path / "sent").exists():
                time.sleep(0.05)
        time.sleep(0.002)
        return taken(client, message, *rest)

    monkeypatch.setattr(NotebookClient, "process_message", lagging)
    path = browser.write_notebook(tmp_path / "busy.ipynb", CELL)
    assert cli.main(["refresh", str(path)]) == 0
    shown = nbformat.read(path, 4).cells[0].outputs
    assert [int(each.data["text/plain"]) for each in shown] == list(range(COUNT))
