"""Where blows land: a designer's hit table, or else the neutral body's."""

from collections.abc import Mapping
from typing import Any

from armorlab.core import body
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field
from armorlab.core.names import quote

_SHARE = Field("its share", "amount")


def by_cell(hits: Mapping[str, Any]) -> tuple[float, ...]:
    """The share of blows on each cell of the body. Within one place of `hits`, they fall as on the neutral body."""
    usual = [cell.blow_share for cell in body.CELLS]
    if not hits:
        return tuple(usual)
    shares = [0.0] * len(usual)
    for place, given in hits.items():
        try:
            cells, share = body.cells(str(place)), _SHARE.read(given)
        except ArmorError as error:
            raise ArmorError(f"In hits, {quote(place)}: {error}") from None
        for cell in cells:
            shares[cell] += share * usual[cell] / sum(usual[each] for each in cells)
    return tuple(shares)
