"""The peer of `evaluate`: a plain Python loop over dicts, with the same checks and the same stats."""

from bisect import bisect_right

import pandas as pd

from tests.benchmarks.plain_cp_sat import Plain


def evaluate(rules, texts):
    book = Plain(rules)
    pieces = dict(zip(rules["pieces"].index, book.pieces, strict=True))
    types = {
        base: rows.reset_index().to_dict("records") for base, rows in rules["armor_types"].dropna().groupby("base")
    }
    floors = {base: [row["min_av"] for row in rows[1:]] for base, rows in types.items()}
    bands = book.bands.to_dict("records")
    starts, minimum, parts, rows = [band["min_covering"] for band in bands[1:]], book.minimum | {"none": 0}, {}, []

    def read(part):
        name, equals, value = part.strip().partition("=")
        if equals:
            return None, name, int(value)
        name, _, magic = name.partition(" +")
        piece = pieces[name]
        return piece["slot"], piece["base"], piece["av"], piece["arm"], piece["centi"], piece["price"], int(magic or 0)

    for text in texts:
        options, worn = {"wear": 0, "skill": 0, "quickness_bonus": 0}, {}
        for part in text.split(";"):
            item = parts.get(part) or parts.setdefault(part, read(part))
            if item[0] is None:
                options[item[1]] = item[2]
            elif worn.setdefault(item[0], item) is not item:
                raise ValueError(text)
        left, wear = worn.values(), options["wear"]
        while True:
            totals, arm, weight, price, magic, magical = dict.fromkeys(book.order, 0), 0, 0, 0, 0, 0
            for _, base, av, covering, centi, pence, plus in left:
                totals[base] += av
                arm += covering
                weight += centi
                price += pence
                if plus:
                    magic, magical = magic + plus, magical + 1
            base = next(b for b in book.order if totals[b] >= minimum[b]) if left else "none"
            av = max(sum(totals.values()) - wear, 0)
            if not minimum[base] or av > minimum[base] - 5:
                break
            wear -= min(sum(totals.values()) - minimum[base] + 5, totals[base])
            left = [item for item in left if item[1] != base]
        row, band = types[base][bisect_right(floors[base], av)], bands[bisect_right(starts, arm)]
        trained, untrained, penalty = row["maneuver_trained"], row["maneuver_untrained"], row["quickness_penalty"]
        bonus, magic, worn_down = options["quickness_bonus"], magic / (magical or 1), -5 * max(minimum[base] - av, 0)
        db = (max(bonus - penalty, 0) if bonus > 0 else bonus) + magic + worn_down
        maneuver, bow, crossbow = (
            min(untrained + options["skill"], trained),
            band["bow_modifier"],
            band["crossbow_modifier"],
        )
        rows.append(
            (
                base,
                av,
                row["armor_type"],
                trained,
                untrained,
                maneuver,
                penalty,
                arm,
                bow,
                crossbow,
                magic,
                worn_down,
                db,
                db,  # against missiles: these kits have no shield
                row["armor_type"],  # what it encumbers as
                weight / 100,
                price,
            )
        )
    return pd.DataFrame(rows, columns=rules.stat_names)
