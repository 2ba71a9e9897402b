"""What the wardrobe and the curves panels say: players' words, named pieces, and why a control does nothing."""

import html
import json
import re

import ipywidgets as widgets
import pytest

import armorlab as al
from armorlab.render.html import kit_words, working
from tests import generate

JARGON = re.compile(
    r"\w*_\w*|\b(adnd|dicerank|dmg|non|nan|None|True|False|worst of base|resulting type)\b|fairly(?! bulky)"
    r"|\bal\.\w+|\w=|\w\(\)"
)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def text(markup):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", markup)).split())


def on_controls(widget):
    yield from (getattr(widget, name, None) or "" for name in ("description", "placeholder", "tooltip"))
    yield from getattr(widget, "titles", ())
    yield from getattr(widget, "_options_labels", ())
    if isinstance(widget, widgets.HTML):
        yield text(widget.value)
    for child in getattr(widget, "children", ()):
        yield from on_controls(child)


def shown(panel):
    """All that the panel shows but the kit's text, which is for storing."""
    titles = re.findall(r'"(?:title|subtitle|text)": "([^"]*)"', panel.live.spec)
    results = [text(panel.live.frame[part]) for part in ("above", "beside", "below")]
    return " | ".join([*on_controls(panel), *titles, *results])


def test_the_wardrobe_and_cards_use_players_words(rules):
    panel, pieces = al.panels.wardrobe(rules), list(rules.positions)
    panel.controls["Place"].value = "forearms"
    for i, kit in enumerate([rules.wear(), *list(rules.kits().values())[:4], *generate.kits(rules, 5)]):
        panel.kit = kit
        panel.controls["Would it help?"].value = [pieces[0], "no such thing", f"{pieces[-1]} +1"][i % 3]
        assert not JARGON.search(shown(panel))
        assert not JARGON.search(text(kit._repr_html_()))


@pytest.mark.parametrize("make", ["av_to_at", "penalties", "wear"])
def test_the_curves_use_players_words(piecemeal, make):
    panel = getattr(al.panels, make)(piecemeal.wear("Topo's mail", quickness_bonus=15, wear=70))
    assert not JARGON.search(shown(panel))
    panel.controls["Kit text"].value = "ring half helm; plate great helm"
    assert "Wear one" in shown(panel) and not JARGON.search(shown(panel))


def test_a_kit_is_read_in_players_words(piecemeal, adnd, dicerank):
    kit = piecemeal.wear("mail hauberk +10 (wear 2) (lost 3); normal shield; quickness_bonus=15")
    assert kit_words(kit) == "mail hauberk +10 (worn down by 2) (3 lost for good); Quickness bonus 15; normal shield"
    kit = adnd.wear("chain mail", bareheaded=True, direction="rear")
    assert kit_words(kit) == "chain mail; Attacked from: rear; Bareheaded"
    assert kit_words(dicerank.wear()) == "nothing"


def test_any_kit_is_read_without_jargon(rules):
    for kit in generate.kits(rules, 30):
        assert not JARGON.search(kit_words(kit)) and all(piece in kit_words(kit) for piece in kit.pieces)


def test_conversions_and_drafts_use_players_words(adnd):
    panel = al.panels.converter(adnd.wear())
    panel.desk.look()  # drafts are kept once the panel is on a page
    for typed in ("chain mail; bareheaded=yes; dexterity=17", "plate mail; small_wearer=yes; dexterity=16"):
        panel.controls["Kit text"].value = typed
        assert not JARGON.search(shown(panel))
    panel.controls["Start from"].value = "nothing"
    assert "Unsaved: plate mail; Dexterity 16;" in shown(panel)


def test_the_shop_and_worth_wearing_use_players_words(piecemeal, adnd):
    shop = al.panels.best_kit(adnd, dexterity=17, small_wearer=True)
    worth = al.panels.worth_wearing(piecemeal.wear("mail hauberk", quickness_bonus=15))
    assert "Dexterity 17" in shown(shop)
    for panel in (shop, worth):
        assert not JARGON.search(shown(panel))
        assert "=" not in "".join(panel.live.frame["rows"].values())


def test_each_origin_mark_on_the_page_is_explained(rules):
    for kit in generate.kits(rules, 5):
        explained = re.findall("\u201c(\\w+)\u201d is", text(working(kit)))
        assert sorted(explained) == sorted({step.origin for step in kit.steps()})


def test_the_duel_says_house_only_of_odds_that_house_rules_change(adnd):
    mine = adnd.amend(pieces={"chain mail": {"price": 1}}, constants={"head_blow_one_in": 2})
    kits = {"helmed": mine.wear("chain mail"), "hatless": mine.wear("chain mail", bareheaded=True)}
    below = al.panels.duel(kits).live.frame["below"]
    assert re.findall(r'data-heading="Origin"[^>]*>(\w+)', below) == ["supplied", "house"]
    assert "\u201chouse\u201d is" in text(below)


def loot_buttons(panel):
    return {each.description: each for each in panel._loot.page[1].children}


def test_loot_is_judged_past_a_slip_and_leaves_the_box_once_worn(piecemeal):
    panel = al.panels.wardrobe(piecemeal.wear("ring half helm", quickness_bonus=15))
    box = panel.controls["Would it help?"]
    box.value = "mail hauberk +10 (wear 2), vorpal hat; normal shield; plate great helm"
    assert "No piece 'vorpal hat'" in shown(panel) and "All together" in shown(panel)
    loot_buttons(panel)["Put on mail hauberk +10 (worn down by 2)"].click()
    assert panel.kit == piecemeal.wear("ring half helm; mail hauberk +10 (wear 2)", quickness_bonus=15)
    assert box.value == "vorpal hat; normal shield; plate great helm"
    loot_buttons(panel)["Put on all together"].click()
    assert panel.kit == piecemeal.wear("plate great helm; mail hauberk +10 (wear 2); normal shield", quickness_bonus=15)
    assert box.value == "vorpal hat" and not loot_buttons(panel)


def test_the_wear_chart_ends_soon_after_destruction_and_marks_a_repair(piecemeal):
    kit = piecemeal.wear("mail hauberk")
    panel, last = al.panels.wear(kit), next(hits for hits in range(1000) if not kit.after_battle(hits).values["av"])
    assert last <= panel.controls["Hits taken"].max <= 1.2 * last and panel.controls["AV repaired"].disabled
    panel.controls["Hits taken"].value = 100
    assert json.loads(panel.live.frame["rows"]["mended_0_0"]) == []
    panel.controls["AV repaired"].value = 4
    assert json.loads(panel.live.frame["rows"]["mended_0_0"])[0]["av"] == 80 - 10 + 4


def test_a_sum_in_the_working_names_its_pieces(rules):
    for kit in generate.kits(rules, 20):
        for step in kit.steps():
            assert not re.match(r"[\d.]+ \+ [\d.]+", step.rule), step
            if step.step.startswith(("Weight", "Armor value", "Soak")):
                assert all(each.piece in step.rule for each in kit.intact), step


def test_dice_rank_speaks_only_of_what_is_there(dicerank):
    bare, helmed = (
        " ".join(kit.explain()["rule"]) for kit in (dicerank.wear(visor="raised"), dicerank.wear("mail suit"))
    )
    assert not re.search("helmet|visor|rolls of", bare)
    assert "a helmet narrows" in helmed and "rolls of 1, 2 and 3" in helmed


def test_the_ac_behind_a_used_up_shield(adnd):
    assert "4 Armor class 5 AC once the shield is used up" in shown(
        al.panels.wardrobe(adnd.wear("chain mail; buckler"))
    )
    assert "shield is used up" not in shown(al.panels.wardrobe(adnd.wear("chain mail")))


def test_the_tile_agrees_with_the_chart_for_missiles(adnd):
    panel = al.panels.wardrobe(adnd.amend(large_shield_missiles=2).wear("chain mail; large shield"))
    panel.controls["Weapon"].value = next(name for name, row in adnd.rows("weapons").items() if row["missile"])
    assert text(panel.live.frame["above"]).startswith("3 Armor class")
    assert json.loads(panel.live.frame["rows"]["rows_0_1"])[0]["y"] == pytest.approx(0.2)  # 17 or more hits AC 3


def test_opponents_says_why_it_does_nothing_until_it_does(adnd):
    panel = al.panels.wardrobe(adnd.wear("chain mail; buckler"))
    assert "“Opponents”: it matters only to a buckler" in shown(panel)
    panel.controls["Shields used up by"].value = "book"
    before = panel.live.frame["rows"]["rows_0_1"]
    panel.controls["Opponents"].value = 3
    assert "“Opponents”" not in shown(panel) and panel.live.frame["rows"]["rows_0_1"] != before


def test_a_control_that_is_said_to_do_nothing_does_nothing(rules):
    panel = al.panels.wardrobe(rules)

    def results():
        numbers = re.sub(r'data-about="[^"]*"', "", panel.live.frame["above"])  # without the kit's own text
        return numbers, {k: rows for k, rows in panel.live.frame["rows"].items() if k.endswith("_1")}

    for kit in [rules.wear(), *generate.kits(rules, 3)]:
        panel.kit = kit
        before = results()
        for control in [each for each in panel.controls.values() if "armorlab-idle" in each._dom_classes]:
            was = control.value
            if isinstance(control, widgets.Dropdown):
                control.index = (control.index + 1) % len(control.options)
            else:
                control.value = {widgets.Checkbox: not was, widgets.Text: "1"}.get(type(control), 1 + (was == 1))
            assert results() == before, (str(kit), control.description)
            control.value = was


def test_wear_is_repaired_and_kept(piecemeal):
    panel = al.panels.wear(piecemeal.wear("mail hauberk"))
    panel.controls["Hits taken"].value = 65
    assert panel.controls["AV repaired"].max == 6
    panel.controls["AV repaired"].value = 4
    assert "78 Armor value" in shown(panel) and "the other 2 is lost for good" in shown(panel)
    panel.controls["Keep the result"].click()
    assert panel.kit == piecemeal.wear("mail hauberk", lost=2) and panel.controls["Hits taken"].value == 0
    panel.controls["Undo"].click()
    assert panel.kit == piecemeal.wear("mail hauberk")


@pytest.mark.parametrize(("make", "label"), [("wear", "Hits taken"), ("av_to_at", "Wear (AV lost)")])
def test_wear_reaches_destruction(piecemeal, make, label):
    panel = getattr(al.panels, make)(max(piecemeal.kits().values(), key=lambda kit: kit.values["av"]))
    panel.controls[label].value = panel.controls[label].max
    assert " 0 Armor value" in shown(panel) and "Destroyed" in shown(panel)
