"""Seeded kits and tables for property tests and benchmarks."""

import random

import pandas as pd


def pieces(rules, rng, density=None):
    density = rng.random() if density is None else density
    return [rng.choice(slot) for slot in rules.slots.values() if rng.random() < density]


def kit(rules, rng):
    """Any legal kit, with magic, wear and options."""
    texts = []
    for piece in pieces(rules, rng):
        most = min(int(rules.max_magic[rules.positions[piece]]), 20)
        magic = f" +{rng.randint(1, most)}" if most and rng.random() < 0.2 else ""
        wear = f" (wear {rng.randint(1, 25)})" if rules.system.wears and rng.random() < 0.15 else ""
        texts.append(piece + magic + wear)
    options = {}
    for name, field in rules.options.items():
        if rng.random() < 0.3 and (field.slider or field.choices or field.kind == "flag"):
            options[name] = rng.randint(*field.slider) if field.slider else rng.choice(field.choices or (True, False))
    if "great helm" in texts:
        options.pop("bareheaded", None)
    return rules.wear(*texts, **options)


def kits(rules, count, seed=0):
    rng = random.Random(seed)
    return [kit(rules, rng) for _ in range(count)]


def bigger(rules, count, seed):
    """Piecemeal with variants of its pieces added, up to `count` in all."""
    rng, book = random.Random(seed), rules["pieces"].reset_index().to_dict("records")
    rows = []
    for i in range(count - len(book)):
        row = book[i % len(book)]
        varied = {
            name: round(row[name] * rng.uniform(0.7, 1.3), places)
            for name, places in (("av", 0), ("weight", 2), ("price", 0))
        }
        rows.append(row | varied | {"piece": f"{row['piece']} mark {i}"})
    return rules.amend(pieces=pd.DataFrame(rows))


def bigger_adnd(rules, count, seed):
    """AD&D with as many variants in each slot, up to `count` pieces in all."""
    rng, book = random.Random(seed), rules.rows("pieces")
    slots, rows = list(rules.slots.values()), {}
    for i in range(count - len(book)):
        name = rng.choice(slots[i % len(slots)])
        row = {column: value for column, value in book[name].items() if value is not None and column != "origin"}
        row["weight"] = round(row["weight"] * rng.uniform(0.7, 1.3), 2)
        row["price"] = round(row.get("price", 900) * rng.uniform(0.7, 1.3), 1)
        if "armor_class" in row:
            row["armor_class"] += rng.choice([-1, 0, 0, 1])
        rows[f"{name} mark {i}"] = row
    return rules.amend(pieces=rows)
