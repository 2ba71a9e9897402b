"""The manual explains every name, its links lead somewhere, and its worked examples are right."""

import re
from pathlib import Path

import pytest

import armorlab as al

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
WAYS = {1: ("higher",), -1: ("lower", "no")}


def blocks(guide, language):
    """What a guide tells its reader to type."""
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / "docs/guides" / guide).read_text())


def rows(system, heading):
    """One table of a system's page, by Python name."""
    section = (ROOT / f"docs/systems/{system}.md").read_text().partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in section.splitlines() if line.startswith("|")]
    return {row[1].strip("`"): row for row in cells[2:] if row[1]}


@pytest.mark.parametrize("name", al.systems().index)
def test_a_systems_page_explains_each_stat_option_and_setting(name):
    system = al.load(name).system
    for heading, things in {"Stats": system.stats, "Options": system.options, "Settings": system.settings}.items():
        table = rows(name, heading)
        assert {key: row[0] for key, row in table.items()} == {each.name: each.label for each in things}
        assert all(all(row) for row in table.values())
    for stat in (stat for stat in system.stats if stat.better):
        assert rows(name, "Stats")[stat.name][-1] in WAYS[stat.better], stat.name


@pytest.mark.parametrize("name", al.systems().index)
def test_the_odds_page_explains_each_keyword(name):
    table = (ROOT / "docs/odds.md").read_text().partition("## The situation")[2]
    assert all(f"`{field.name}`" in table for field in al.load(name).system.combat.situation)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_and_picture_is_there(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], (file, anchor)


@pytest.mark.parametrize(
    ("system", "text", "stats"),
    [
        ("piecemeal", "Topo's mail; skill=40; quickness_bonus=15", {"av": 120, "maneuver": -70, "db": 5}),
        ("piecemeal", "Topo's mail; quickness_bonus=5", {"quickness_penalty": 10, "db": 0}),
        ("piecemeal", "mail hauberk +10; plate half helm +5; leather calf boots", {"magic_bonus": 7.5}),
        ("piecemeal", "mail byrnie; wear=2", {"av": 63, "armor_type": 13, "db": -10}),
        ("piecemeal", "ring hauberk; plate breastplate; plate backplate; leather cap", {"armor_type": 18}),
        ("adnd", "chain mail; small shield", {"armor_class": 4, "attacks_blocked": 1}),
        ("dicerank", "full plate; visor=raised", {"fatigue_check": False, "flank_bonus": -2}),
        ("zones", "plate; heavy shield; level=4; strength=16", {"ac_chest": 22, "fortitude": 15}),
        ("impact", "fully armored", {"soak": 11, "max_dexterity": 7, "armor_class": 10, "piercing_armor_class": 8}),
    ],
)
def test_the_worked_examples(system, text, stats):
    assert al.load(system).wear(text).stats()[list(stats)].to_dict() == stats


def test_the_designers_guide_runs_as_written():
    made = {}
    exec("\n".join(blocks("designers.md", "python")), made)
    # 1d8+1 adds up to 44 over its faces, of which 6 pass a soak of 6, and 3 a soak of 7. 13 rolls hit a bare body.
    assert made["rows"].stopped[2:6].tolist() == pytest.approx([38 / 44, 6 / 13, 41 / 44, 7 / 13])


def test_the_game_masters_roster_reads_as_written(piecemeal, tmp_path):
    (tmp_path / "thursday.csv").write_text(blocks("game-masters.md", "text")[0])
    osric = al.roster_kits(tmp_path / "thursday.csv", piecemeal)["Osric"].after_battle(52)
    assert osric.stats()[["av", "db"]].tolist() == [65 + 2 + 1 - 5, -10]


def test_a_15_uses_the_shield_and_a_14_does_not(adnd):
    first, spent = 5 / 20, 6 / 20
    second = spent * 6 / 20 + (1 - spent) * first
    assert al.odds(adnd.wear("chain mail; small shield"), attacks=2).hit[0] == pytest.approx((first + second) / 2)
