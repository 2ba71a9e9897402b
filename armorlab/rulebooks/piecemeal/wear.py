"""What battles, repairs and changes of armor do to a piecemeal kit's wear."""

import math
from collections.abc import Iterable, Sequence

from armorlab.core import batches
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.kit_text import Worn
from armorlab.core.names import listed
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import Wear
from armorlab.rulebooks.piecemeal import curves, judging


def total(kit: Kit) -> int:
    """The wear on the whole kit, repairable or not."""
    return kit.options["wear"] + kit.options["lost"]


def av(rules: Ruleset, worn: Iterable[Worn]) -> int:
    """The AV of some pieces, less their own wear."""
    return sum(max(rules.rows("pieces")[each.piece]["av"] - each.wear - each.lost, 0) for each in worn)


def _is_damaged(worn: Iterable[Worn]) -> bool:
    return any(each.wear or each.lost for each in worn)


def _bearable(rules: Ruleset, worn: Sequence[Worn]) -> int:
    """The most wear on the whole kit that these pieces can bear with none destroyed."""
    base = judging.undamaged_base(rules, batches.of_kits(rules, [worn], [{}]))[0]
    return max(av(rules, worn) - int(judging.brink(rules)[base]), 0)


def _with_wear(kit: Kit, worn: Iterable[Worn], points: int, lost: int) -> Kit:
    """The same wearer in these pieces, with `points` of wear in all, of which up to `lost` are lost for good."""
    lost = min(max(lost, 0), points)
    return Kit(kit.rules, worn, {**kit.given, "wear": points - lost, "lost": lost})


def settle(kit: Kit) -> Kit:
    """The kit without what wear has destroyed. The wear that goes with that is the oldest: first what was lost."""
    if not total(kit) and not _is_damaged(kit.worn):
        return kit
    return _with_wear(kit, kit.intact, kit.values["wear_left"], kit.options["lost"] - kit.values["wear_taken"])


def change(kit: Kit, left: Sequence[Worn], on: Sequence[Worn]) -> Kit:
    """A settled kit stripped to the pieces `left`, which keep their share of its wear, and then given those `on`."""
    rules, worn, points, lost = kit.rules, [*left, *on], total(kit), kit.options["lost"]
    if points:
        part, whole = av(rules, left), av(rules, kit.worn)
        points = min(math.ceil(points * part / whole), _bearable(rules, left), _bearable(rules, worn))
        lost = math.ceil(lost * part / whole)
    after = _with_wear(kit, worn, points, lost)
    if _is_damaged(worn) and after.intact != after.worn:
        # A piece's own wear cannot leave with another piece, and dropping it would be a repair that nobody made.
        damaged = listed(each for each in after.worn if each.wear or each.lost)
        doomed = listed(each.piece for each in after.worn if each not in after.intact)
        raise ArmorError(
            f"After that change, the wear on the {damaged} would destroy the {doomed}. "
            "Repair what is worn first, or leave it off."
        )
    return after


def hits_a_point(rules: Ruleset) -> int:
    """The hits in one battle that make a point of wear."""
    return rules.constant("hits_per_wear")


def battle(kit: Kit, hits: int, piece: str | None) -> Kit:
    """The kit after one battle's hits, on one piece or on the whole."""
    points = hits // hits_a_point(kit.rules)
    if piece is None:
        return settle(_with_wear(kit, kit.worn, total(kit) + points, kit.options["lost"]))
    worn = [each._replace(wear=each.wear + points) if each.piece == piece else each for each in kit.worn]
    return settle(Kit(kit.rules, worn, kit.given))


def repair(kit: Kit, points: int | None, piece: str | None) -> Kit:
    """A settled kit with `points` of its wear, or of one piece's, restored and the rest lost for good."""
    budget = math.inf if points is None else points
    mended = []
    for each in [Worn("", 0, kit.options["wear"], kit.options["lost"]), *kit.worn]:
        if piece in (None, each.piece):
            restored = int(min(budget, each.wear))
            budget -= restored
            each = each._replace(wear=0, lost=each.lost + each.wear - restored)
        mended.append(each)
    whole, *worn = mended
    return _with_wear(kit, worn, whole.wear + whole.lost, whole.lost)


WEAR = Wear(
    ("wear", "lost"), settle, change, battle, repair, hits_a_point, stat="av", unit="AV", danger=curves.next_danger
)
