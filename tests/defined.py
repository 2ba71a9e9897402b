"""Two systems defined from outside, as the notebooks define them. Figures: the 5.1 SRD (CC-BY-4.0) and HârnMaster 3."""

import io
from functools import cache

import icepool
import pandas as pd

import armorlab as al

SUIT = "Sh Ua El Fo Tx Ab Gr Hp Th Kn Ca"
FIFTH = f"""piece,slot,ac,max_dex,strength,noisy,weight (lb),price (gp),max_magic,material,coverage
padded,suit,11,,,yes,8,5,3,quilt,{SUIT}
leather,suit,11,,,,10,10,3,leather,{SUIT}
studded leather,suit,12,,,,13,45,3,studded,{SUIT}
hide,suit,12,2,,,12,10,3,hide,{SUIT}
chain shirt,suit,13,2,,,20,50,3,mail,Sh Ua Tx Ab Hp
scale mail,suit,14,2,,yes,45,50,3,scale,{SUIT}
breastplate,suit,14,2,,,20,400,3,plate,Tx Ab
half plate,suit,15,2,,yes,40,750,3,plate,Sk Sh Ua El Fo Tx Ab Gr Hp Ca
ring mail,suit,14,0,,yes,40,30,3,ring,{SUIT}
chain mail,suit,16,0,13,yes,55,75,3,mail,Sk Nk Ha {SUIT}
splint,suit,17,0,15,yes,60,200,3,banded,Sk {SUIT}
plate,suit,18,0,15,yes,65,1500,3,plate,Sk Fa Nk Ha Ft {SUIT}
shield,shield,2,,,,6,10,3,wood,
"""
LAYERS = {
    "cloth": (1, 1, 1, 1),
    "quilt": (5, 3, 2, 4),
    "leather": (2, 4, 3, 3),
    "kurbul": (4, 5, 4, 3),
    "ring": (3, 6, 4, 3),
    "mail": (2, 8, 5, 1),
    "scale": (5, 9, 4, 5),
    "plate": (6, 10, 6, 2),
}
ASPECTS = ["blunt", "edge", "point", "fire"]
BLOWS = al.locations(sides=True).blow_share.to_dict()


def fifth_table():
    return pd.read_csv(io.StringIO(FIFTH))


def fifth_stats(worn, dexterity=10, strength=10):
    modifier, armor_class, slowed = dexterity // 2 - 5, 10, False
    for row in worn:
        armor_class += row.magic + row.ac - (10 if row.slot == "suit" else 0)
        if row.max_dex is not None:
            modifier = min(modifier, row.max_dex) if row.max_dex else 0
        slowed |= strength < (row.strength or 0)
    return {"armor_class": armor_class + modifier, "speed_penalty": 10 * slowed, "noisy": any(r.noisy for r in worn)}


def fifth_attack(kit, bonus, damage, advantage=False):
    def harm(roll):
        if roll == 20:
            return damage + damage.dice
        return damage if roll > 1 and roll + bonus >= kit.armor_class else 0

    return (icepool.d20.highest(2) if advantage else icepool.d20).map(harm)


@cache
def fifth():
    return al.define(
        "fifth",
        fifth_table(),
        fifth_stats,
        better={"armor_class": 1, "speed_penalty": -1, "noisy": -1},
        attack=fifth_attack,
        choices={"dexterity": range(1, 31), "strength": range(1, 31)},
        kits={"goblin": "leather; shield; dexterity=14", "guard": "chain shirt; shield; dexterity=12"},
    )


def harn_table():
    pieces = al.load("piecemeal")["pieces"].drop(columns=["av", "origin"])
    pieces[ASPECTS] = [LAYERS[material] for material in pieces.material]
    struck = [sum(al.locations(sides=True).blow_share[place] for place in places(each)) for each in pieces.coverage]
    return pieces.assign(protection=pieces.edge * struck / 100)


def places(coverage):
    from armorlab.core import body

    return [place for place in BLOWS if body.cells(place) <= body.cells(coverage)]


def harn_stats(worn):
    return {
        aspect: {place: sum(row[aspect] for row in worn if row.covers(place)) for place in BLOWS} for aspect in ASPECTS
    }


def harn_attack(kit, bonus, damage, aspect="edge"):
    armor = icepool.Die(list(kit[aspect].values()), times=[int(2 * share) for share in BLOWS.values()])
    return damage + bonus - armor


@cache
def harn():
    return al.define(
        "harn",
        harn_table(),
        harn_stats,
        better={"protection": 1, **dict.fromkeys(ASPECTS, 1)},
        attack=harn_attack,
        totals=["protection"],
        choices={"aspect": ASPECTS},
        units={"weight": "lb", "price": "pence"},
        kits=al.load("piecemeal")["kits"].pieces.to_dict(),
    )
