"""The optimizer's peer: one plain CP-SAT model of the default rulings, one worker, default parameters."""

from ortools.sat.python import cp_model

from armorlab.core import body

ARM = ["shoulders", "upper_arms", "elbows", "forearms", "hands"]
ARM_CODES = ["Sh", "Ua", "El", "Fo", "Ha"]
CODES = {cell.location: cell.code for cell in body.CELLS}
FAMILIES = ["soft", "rigid", "mail", "plate"]
HANGS_ON = {
    "backplate": "breastplate",
    "tassets": "breastplate",
    "culet": "backplate",
    "codpiece": "cuisses",
    "coudes": "vambraces",
    "rerebraces": "vambraces",
    "kneecops": "greaves",
    "cuisses": "greaves",
}


class Plain:
    def __init__(self, rules):
        materials = rules["materials"].fillna(0).to_dict("index")
        self.pieces = rules["pieces"].to_dict("records")
        for piece in self.pieces:
            material, piece["codes"] = materials[piece["material"]], piece["coverage"].split()
            piece["base"], piece["centi"] = material["base"], round(piece["weight"] * 100)
            piece["pence"] = round(piece["price"])
            piece["arm"] = int(sum(material[a] for a, c in zip(ARM, ARM_CODES, strict=True) if c in piece["codes"]))
        self.types = rules["armor_types"].query("base != 'none'")
        self.bands = rules["missile_bands"]
        self.minimum = self.types.groupby("base")["min_av"].min().astype(int).to_dict()
        self.order = list(self.types.groupby("base")["maneuver_untrained"].min().sort_values().index)

    def model(self, armor_type, price=None, weight=None, bow=None, cover=(), wearable=False):
        model = cp_model.CpModel()
        worn = [model.new_bool_var("") for _ in self.pieces]

        def chosen(test):
            return [x for x, piece in zip(worn, self.pieces, strict=True) if test(piece)]

        def total(column, base=None):
            amounts = [piece[column] * (base in (None, piece["base"])) for piece in self.pieces]
            return cp_model.LinearExpr.weighted_sum(worn, amounts)

        for slot in dict.fromkeys(piece["slot"] for piece in self.pieces):
            model.add_at_most_one(chosen(lambda piece, slot=slot: piece["slot"] == slot))
        model.add_bool_or(worn)
        base, floor = self.types.loc[armor_type, ["base", "min_av"]]
        model.add(total("av") >= int(floor))
        if armor_type + 1 in self.types.index and self.types.loc[armor_type + 1, "base"] == base:
            model.add(total("av") < int(self.types.loc[armor_type + 1, "min_av"]))
        model.add(total("av", base) >= self.minimum[base])
        for rival in self.order[: self.order.index(base)]:
            model.add(total("av", rival) < self.minimum[rival])
        if price is not None:
            model.add(total("pence") <= price)
        if weight is not None:
            model.add(total("centi") <= round(weight * 100))
        if bow is not None and len(worse := self.bands[self.bands["bow_modifier"] < bow]):
            model.add(total("arm") < int(worse["min_covering"].min()))
        for place in cover:
            for half in ["Ch", "Bk"] if place in ("thorax", "abdomen") else [None]:
                model.add_bool_or(chosen(lambda piece, ways={CODES[place], half}: ways & set(piece["codes"])))
        if wearable:
            self.wearable(model, chosen, base)
        model.minimize(total("pence") * (sum(piece["centi"] for piece in self.pieces) + 1) + total("centi"))
        return model, total("pence"), total("centi")

    def wearable(self, model, chosen, base):
        """The rules of wearable kits, stated here and not read from their table."""

        def chest(piece):
            return bool({"Ch", "Tx"} & set(piece["codes"]))

        model.add_bool_or(chosen(lambda piece: chest(piece) and piece["base"] == base and piece["av"] > 3))
        model.add(sum(chosen(lambda piece: chest(piece) and piece["material"] != "cloth")) <= 3)
        model.add_bool_or(chosen(lambda piece: "Ft" in piece["codes"] and piece["material"] != "cloth"))
        if base != "soft":
            model.add_bool_or(chosen(lambda piece: "Sk" in piece["codes"] and piece["base"] != "soft"))
            model.add_bool_or(chosen(lambda piece: chest(piece) and piece["material"] in ("quilt", "leather")))
        heavier = FAMILIES[FAMILIES.index(base) + 1 :]
        for x in chosen(lambda piece: piece["base"] in heavier and piece["slot"] != "helm"):
            model.add(x == 0)
        for slot, support in HANGS_ON.items():
            for x in chosen(lambda piece, slot=slot: piece["slot"] == slot):
                model.add_bool_or([~x, *chosen(lambda piece, support=support: piece["slot"] == support)])

    def points(self, armor_type, whole=True, **limits):
        model, price, weight = self.model(armor_type, **limits)
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        while solver.solve(model) == cp_model.OPTIMAL:
            yield armor_type, solver.value(price), solver.value(weight) / 100
            if not whole:
                return
            model.add(weight < solver.value(weight))

    def best(self, levels, **limits):
        """The least price and weight in the first of these groups of armor types that has any kit."""
        for armor_types in levels:
            if found := [point[1:] for each in armor_types for point in self.points(each, whole=False, **limits)]:
                return min(found)
        return None

    def frontier(self, **limits):
        return [point for armor_type in self.types.index for point in self.points(armor_type, **limits)]
