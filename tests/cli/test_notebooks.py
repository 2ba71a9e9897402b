"""What becomes of the user's notebooks when armorlab is upgraded."""

import errno
import json
import os
import shutil

import nbformat
import pytest

import armorlab as al
from armorlab.cli import notebooks
from armorlab.cli.notebooks import copy_notebooks
from tests import browser
from tests.cli import history


@pytest.fixture
def release(tmp_path, monkeypatch):
    """`release(text)` installs a release whose one notebook says so, and starts it in the folder `mine`."""
    (bundle := tmp_path / "bundle").mkdir()
    monkeypatch.setattr(notebooks.bundled, "folder", lambda name: bundle)

    def start(text):
        browser.write_notebook(bundle / "a.ipynb", text)
        (bundle / "party.csv").write_text(text)
        return copy_notebooks(tmp_path / "mine")

    return start


def said(folder):
    return {path.stem: nbformat.read(path, 4).cells[0].source for path in folder.glob("*.ipynb")}


def test_running_and_saving_is_no_edit_and_rosters_are_never_replaced(release, tmp_path):
    assert release("one") == []
    run = nbformat.read(path := tmp_path / "mine/a.ipynb", 4)
    run.cells[0].update(execution_count=3, outputs=[nbformat.v4.new_output("stream", text="1")], id="other")
    run.cells.append(nbformat.v4.new_code_cell())
    nbformat.write(run, path)
    saved = path.read_bytes()
    assert release("one") == [] and path.read_bytes() == saved
    assert release("two") == release("three") == ["Updated a.ipynb."]
    assert said(path.parent) == {"a": "three"} and (path.parent / "party.csv").read_text() == "one"


def test_an_edited_notebook_is_kept_and_each_new_version_is_offered_once(release, tmp_path):
    mine = tmp_path / "mine"
    release("one")
    browser.write_notebook(mine / "a.ipynb", "edited")
    assert release("one") == [] and said(mine) == {"a": "edited"}
    assert "a (new).ipynb" in release("two")[0] and release("two") == []
    assert release("three") and said(mine) == {"a": "edited", "a (new)": "three"}
    browser.write_notebook(mine / "a (new).ipynb", "edited too")
    assert release("four") and said(mine) == {"a": "edited", "a (new)": "edited too", "a (new 2)": "four"}
    (mine / "a (new 2).ipynb").unlink()
    assert release("four") == [] and len(said(mine)) == 2


@pytest.mark.parametrize("damage", ["mine", "[]", '{"cells": [1]}', '{"a.ipynb": 1}'])
def test_what_cannot_be_read_is_kept(release, tmp_path, damage):
    release("one")
    for name in ("a.ipynb", notebooks.RECORD):
        (tmp_path / "mine" / name).write_text(damage)
    assert "Kept" in release("two")[0] and (tmp_path / "mine/a.ipynb").read_text() == damage


def test_a_locked_notebook_is_kept(release, tmp_path):
    release("one")
    (tmp_path / "mine/a.ipynb").chmod(0o444)
    assert release("two") and said(tmp_path / "mine") == {"a": "one", "a (new)": "two"}


def test_a_full_disk_leaves_no_half_notebook(tmp_path, monkeypatch):
    def fail(file):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(al.ArmorError, match="No space left"):
        copy_notebooks(tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(not (shutil.which("git") and (history.ROOT / ".git").exists()), reason="needs the history")
def test_every_copy_made_before_folders_had_a_record_is_updated(tmp_path):
    def sources(path):
        return [cell["source"] for cell in json.loads(path.read_bytes())["cells"]]

    copy_notebooks(tmp_path)
    for name, data in history.unrecorded():
        if (bundled := history.ROOT / "notebooks" / name).exists():
            (tmp_path / notebooks.RECORD).unlink()
            (tmp_path / name).write_bytes(data)
            copy_notebooks(tmp_path)
            assert sources(tmp_path / name) == sources(bundled), "Run: python -m tests.cli.history"
    assert not list(tmp_path.glob("*(new*"))
