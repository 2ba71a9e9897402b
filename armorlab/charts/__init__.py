"""Altair charts, each named for the question that it answers. All of them draw with no network."""

import armorlab.core.quick_jsonschema  # noqa: F401 (before Altair)
from armorlab.charts import attacks, bands, changes, duels, frontiers, line_ups, risks, variations
from armorlab.charts.outputs import offline
from armorlab.charts.plots import drawn

body = drawn(line_ups.body)

av_to_at = drawn(line_ups.av_to_at)
maneuver_bands = drawn(bands.maneuver_bands)
quickness_bands = drawn(bands.quickness_bands)
missile_bands = drawn(bands.missile_bands)
wear = drawn(line_ups.wear)

worth_wearing = drawn(risks.worth_wearing)
risk_by_ob = drawn(risks.risk_by_ob)
safest_kits = drawn(risks.safest_kits)

damage_stopped = drawn(duels.damage_stopped)
damage_taken = drawn(duels.damage_taken)
survival = drawn(duels.survival)
break_even = drawn(duels.soak_in_ac)
harm = drawn(line_ups.harm)
chance_to_hit = drawn(line_ups.chance_to_hit)
shield_use = drawn(attacks.shield_use)
armor_check = drawn(attacks.armor_check)
method_gap = drawn(attacks.method_gap)
weak_zones = drawn(attacks.weak_zones)
attack_modes = drawn(attacks.attack_modes)
mode_switch = drawn(attacks.mode_switch)

conversions = drawn(changes.conversions)
drift = drawn(changes.drift)
rankings = drawn(changes.rankings)
before_after = drawn(changes.before_after)
condition = drawn(changes.condition)

frontier = drawn(frontiers.frontier)

what_if = drawn(variations.what_if)
guesswork = drawn(variations.guesswork)

__all__ = [
    "armor_check",
    "attack_modes",
    "av_to_at",
    "before_after",
    "body",
    "break_even",
    "chance_to_hit",
    "condition",
    "conversions",
    "damage_stopped",
    "damage_taken",
    "drift",
    "frontier",
    "guesswork",
    "harm",
    "maneuver_bands",
    "method_gap",
    "missile_bands",
    "mode_switch",
    "offline",
    "quickness_bands",
    "rankings",
    "risk_by_ob",
    "safest_kits",
    "shield_use",
    "survival",
    "weak_zones",
    "wear",
    "what_if",
    "worth_wearing",
]


def __dir__() -> list[str]:
    return __all__
