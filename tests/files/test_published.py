"""What an export would publish of a workbook of changes."""

import io

import openpyxl
import pandas as pd
import pytest

from armorlab.files import published


@pytest.mark.parametrize(
    ("described", "headings"),
    [
        ({"material": "mail"}, ["piece", "weight"]),
        ({"material": "mail", "coverage": "torso"}, ["piece", "weight", "material", "coverage"]),
    ],
)
def test_a_pieces_description_is_published_only_if_it_is_read(adnd, tmp_path, monkeypatch, described, headings):
    heard = []
    monkeypatch.setattr(published, "announce", lambda _, *read: heard.append(read))
    changes = pd.DataFrame([{"piece": "chain mail", "weight": 31} | described])
    changes.to_excel(tmp_path / "few.xlsx", sheet_name="pieces", index=False)
    adnd.amend(tmp_path / "few.xlsx")
    book = openpyxl.load_workbook(io.BytesIO(published.rules_alone("few.xlsx", *heard[0])))
    assert [cell.value for cell in book["pieces"][1]] == headings
