"""The panels that keep a file: the party, and house rules."""

import io
import random
import stat

import pytest

import armorlab as al
from tests import generate
from tests.files.test_saving import cells, changed, put, workbook
from tests.panels.test_panels import downloads, move, upload, words


@pytest.fixture
def party(piecemeal, tmp_path):
    def opened(text=None, encoding="utf-8"):
        if text is not None:
            (tmp_path / "party.csv").write_bytes(text.encode(encoding))
        return al.panels.party(piecemeal, tmp_path / "party.csv")

    return opened


def test_a_double_click_removes_one_and_undo_outlasts_a_restart(party, tmp_path):
    text = "name,pieces\nA,archer\nB,knight\nC,archer\n"
    panel = party(text)
    move(panel, remove=True)
    assert "Choose a member" in move(panel, remove=True)
    assert list(party().kits) == ["B", "C"]
    assert "Undone: Removed A" in move(party(), undo=True)
    assert (tmp_path / "party.csv").read_text() == text
    assert "Redone" in move(party(), redo=True) and list(party().kits) == ["B", "C"]
    assert "nothing to undo" in move(party("name,pieces\nEdited,archer\n"), undo=True)


def test_typed_text_is_what_is_saved(party, piecemeal):
    panel = party('name,pieces,skill\nA,"quilt gambeson; mail byrnie; wear=6",40\n')
    move(panel, kit_text="mail byrnie; wear=6")
    assert party().kits["A"] == piecemeal.wear(
        "mail byrnie", wear=4, skill=40
    )  # 6 x 65/80 is 5, which would destroy it
    move(panel, kit_text="mail byrnie; skill=0")
    assert party().kits["A"] == piecemeal.wear("mail byrnie")


def test_hits_are_read_as_typed(party):
    panel = party("name,pieces\nA,mail hauberk\n")
    assert "must be a whole number" in move(panel, hits_taken="19.9", record=True)
    assert party().kits["A"].stats().av == 80


def test_a_column_that_is_not_armor_damage(party, piecemeal, tmp_path):
    panel = party("name,pieces,Lost\nA,mail hauberk,3\n")
    (switch,) = (control for label, control in panel.controls.items() if "Lost" in label)
    assert (switch.value, panel.kits["A"].stats().av) == (True, 77)
    switch.value = False
    assert al.roster_kits(tmp_path / "party.csv", piecemeal) == party().kits == {"A": piecemeal.wear("mail hauberk")}
    (switch,) = (control for label, control in panel.controls.items() if "Lost" in label)
    switch.value = True
    assert (tmp_path / "party.csv").read_text() == "name,pieces,Lost\nA,mail hauberk,3\n"


def test_a_guessed_encoding_can_be_changed(party, piecemeal, tmp_path):
    panel = party("name,pieces\nIrène,archer\n", "cp1252")
    move(panel, letters="cp1251")
    move(panel, letters="cp1252", add="Søren")
    assert list(party().kits) == ["Irène", "Søren"]
    assert (tmp_path / "party.csv").read_bytes() == "name,pieces\nIrène,archer\nSøren,nothing\n".encode("cp1252")
    other = al.panels.party(piecemeal, tmp_path / "other.xlsx", panel.kits)
    upload(other, "mine.csv", "name,pieces\nЯн,archer\n".encode("cp1251"))
    move(other, letters="cp1251")
    assert list(al.roster_kits(tmp_path / "other.xlsx", piecemeal)) == ["Ян"]


def test_copies_of_a_private_file_are_private(party, tmp_path):
    party("name,pieces\nA,archer\n")
    (tmp_path / "party.csv").chmod(0o600)
    move(party(), add="B")
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert tmp_path / "party.bak1.csv" in files
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    (tmp_path / "party.csv").chmod(0o400)
    assert "read-only" in move(party(), add="C") and list(party().kits) == ["A", "B"]


@pytest.mark.parametrize("kept_as", ["party.csv", "party.xlsx"])
def test_upload_then_download_changes_only_what_was_changed(piecemeal, tmp_path, kept_as):
    rows = [["Title"], ["Name", "Pieces", "Wear", "Gold"], ["Jorg", "Mail Hauberk", None, "1.250"]]
    mine = workbook(tmp_path / "mine.xlsx", Party=rows, Ledger=[["=Party!D3"]])
    panel = al.panels.party(piecemeal, tmp_path / kept_as, {"nobody": piecemeal.wear()})
    upload(panel, mine.name, mine.read_bytes())
    move(panel, hits_taken=20, record=True)
    panel = al.panels.party(piecemeal, tmp_path / kept_as)
    move(panel, download=True)
    assert changed(cells(mine), cells(io.BytesIO(downloads(panel)["party.xlsx"]))) == {("Party", "C3"): 2}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("seed", range(2))
def test_any_actions_equal_the_same_calls_in_python(piecemeal, tmp_path, suffix, seed):
    rng, path = random.Random(seed), tmp_path / f"party{suffix}"
    start = {name: piecemeal.wear(*generate.pieces(piecemeal, rng, 0.4)) for name in "ABC"}
    panel, states = al.panels.party(piecemeal, path, start), [start]
    move(panel, save=True)
    for step in range(25):
        kits, who = states[-1], rng.choice(list(states[-1]))
        kit, action = kits[who], rng.choice(["battle", "battle", "repair", "type", "add", "remove", "undo", "restart"])
        move(panel, who=who, where="the whole kit")
        if action == "battle":
            move(panel, hits_taken=(hits := rng.randint(1, 400)), record=True)
            states.append(kits | {who: kit.after_battle(hits)})
        elif action == "repair" and kit.repaired() != kit:
            move(panel, av_restored=3, repair_in_part=True)
            states.append(kits | {who: kit.repaired(3)})
        elif action == "type" and len(kit.pieces) > 1:
            move(panel, kit_text=str(kit).split("; ", 1)[1])
            states.append(kits | {who: kit.remove(kit.pieces[0])})
        elif action == "add":
            move(panel, add=f"N{step}")
            states.append(kits | {f"N{step}": piecemeal.wear()})
        elif action == "remove" and len(kits) > 1:
            move(panel, remove=True)
            states.append({name: each for name, each in kits.items() if name != who})
        elif action == "undo" and len(states) > 1:
            move(panel, undo=True)
            states.pop()
        elif action == "restart":
            panel = al.panels.party(piecemeal, path)
        assert panel.kits == al.roster_kits(path, piecemeal) == states[-1], words(panel)


def test_uploaded_rules_are_kept(piecemeal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mine = piecemeal.amend(pieces={"mail hauberk": {"av": 60}})
    assert "All is saved" in upload(al.panels.house_rules(piecemeal), "mine.csv", b"Piece;AV\nMail Hauberk;60")
    assert al.panels.house_rules(piecemeal).rules == al.load("piecemeal-rules.xlsx") == mine
    move(al.panels.house_rules(piecemeal), undo=True)
    assert al.load("piecemeal-rules.xlsx") == piecemeal


def test_rules_go_back_to_their_workbook_with_their_notes(piecemeal, tmp_path):
    for name in ("house.xlsx", "edited.xlsx"):
        piecemeal.save(tmp_path / name)
    put(tmp_path / "edited.xlsx", "pieces", C2=1, J1="GM notes", J2="thicker")
    panel = al.panels.house_rules(al.load(tmp_path / "house.xlsx"))
    upload(panel, "edited.xlsx", (tmp_path / "edited.xlsx").read_bytes())
    move(panel, download=True)
    assert downloads(panel)["house.xlsx"] == (tmp_path / "edited.xlsx").read_bytes()
    assert al.load(tmp_path / "house.xlsx").wear("cloth cap").stats().av == 1
