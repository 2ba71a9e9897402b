"""What an export records of a panel, against a new panel that is moved to each position."""

import itertools
from pathlib import Path

import pytest

import armorlab as al
from armorlab.charts import outputs
from armorlab.panels import controls, positions
from tests import defined
from tests.panels.test_panels import in_a_folder_of_its_own  # noqa: F401

MINE = "quilt gambeson; mail byrnie; mail leggings; wear=9"
CASES = {
    "av_to_at": (
        lambda: al.panels.av_to_at(mine()),
        {"Start from": ["knight", "nothing"], "Wear (AV lost)": [0, 70, 3]},
    ),
    "wear": (lambda: al.panels.wear(mine()), {"Hits taken": [0, 900, 50], "AV repaired": [0, 12]}),
    "pieces": (lambda: al.panels.wardrobe(mine()), {"Metal body": None}),
    "texts": (lambda: al.panels.penalties(mine()), {"Kit text": ["mail cowl", "male cowl", "knight"]}),
    "systems": (
        lambda: al.panels.wardrobe(al.load("adnd")),
        {"Start from": ["chain mail", "plate mail"], "Dexterity": [9, 17]},
    ),
    "defined": (lambda: al.panels.wardrobe(defined.fifth()), {"Dexterity": [8, 18]}),
    "duel": (al.panels.duel, {"Attack bonus": [0, 7], "Hit points": [5, 30]}),
    "shop": (
        lambda: al.panels.best_kit(al.load("piecemeal")),
        {"Purse (pence)": [0, 900, 400], "Must cover": ["skull", "everything"]},
    ),
    "convert": (lambda: al.panels.converter(al.load("zones")), {"Start from": ["hide", "plate"]}),
}


def mine():
    return al.load("piecemeal").wear(MINE)


def written(part, texts):
    return texts[part] if isinstance(part, int) else {name: written(each, texts) for name, each in part.items()}


def figures(panel):
    return panel.live.frame["rows"], panel.live.frame["above"], panel.live.frame["below"]


@pytest.mark.parametrize("case", CASES)
def test_each_position_is_as_a_new_panel_shows_it(case, monkeypatch):
    make, wanted = CASES[case]
    monkeypatch.setenv(outputs.EXPORT, "yes")
    panel = make()
    before = figures(panel)
    recorded = panel.keep_live(wanted).live.positions
    assert figures(panel) == before and not any(Path().iterdir())
    live = [make().live_control(each["label"], wanted[each["label"]]) for each in recorded["controls"]]
    every = list(itertools.product(*(control.stops.values() for control in live)))
    for values, numbered in zip(every, recorded["screens"], strict=True):
        fresh, screen = make(), written(numbered, recorded["texts"])
        for control, value in zip(live, values, strict=True):
            controls.put(fresh.controls[control.label], value)
            fresh.settle()
        if fresh.live.refusal:
            assert screen["rows"] == {} and 'role="alert"' in screen["above"], values
        else:
            expected = positions.screen(fresh.live.spec, fresh.live.frame)
            assert (screen["rows"], screen["above"]) == (expected["rows"], expected["above"]), values
            assert screen["below"].startswith(fresh.live.frame["below"])
    assert len({str(screen) for screen in recorded["screens"]}) > 1


def test_in_a_notebook_nothing_is_worked_out():
    panel = al.panels.wear(mine())
    assert panel.keep_live("hits taken") is panel and panel.live.positions == {}


@pytest.mark.parametrize(
    ("wanted", "said"),
    [
        (["Hit taken"], "Did you mean 'Hits taken'"),
        (["Undo"], "cannot stay live"),
        (["Kit text"], "List the texts"),
        (["Rules"], "only one position"),
        ([{"Start from": ["knigt", "nothing"]}], "Did you mean 'knight'"),
        ([{"Hits taken": [1, "many"]}], "Hits taken"),
        ([{"Hits taken": range(10**12)}], "at most 2,000"),
        ([{"Hits taken": range(1001), "AV repaired": [0, 1]}], "2,002 positions"),
    ],
)
def test_a_choice_that_no_page_could_hold_is_refused_at_once(wanted, said):
    with pytest.raises(al.ArmorError, match=said):
        al.panels.wear(mine()).keep_live(*wanted)


def test_a_panel_that_keeps_a_file_has_no_live_controls():
    with pytest.raises(al.ArmorError, match="change its file"):
        al.panels.house_rules(al.load("adnd")).keep_live("Show")


def test_a_reader_is_offered_the_authors_kit_only_if_it_is_no_example(piecemeal):
    own, example = (al.panels.wear(kit).live_control("Start from", None) for kit in (mine(), piecemeal.wear("knight")))
    assert list(own.stops) == ["the author's kit", "nothing", *piecemeal.kits()] and own.start == 0
    assert list(example.stops) == ["nothing", *piecemeal.kits()] and list(example.stops)[example.start] == "knight"
