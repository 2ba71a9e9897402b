import os

import pytest

import armorlab as al
from tests import browser


def _system(name):
    return pytest.fixture(name=name, scope="session")(lambda: al.load(name))


_piecemeal, _adnd, _dicerank, _zones, _impact = map(_system, ["piecemeal", "adnd", "dicerank", "zones", "impact"])


@pytest.fixture(params=list(al.systems().index))
def rules(request):
    return al.load(request.param)


@pytest.fixture(scope="module")
def chromium():
    if not browser.CHROMIUM:
        assert not os.environ.get("CI"), "CI must have Chromium"
        pytest.skip("Chromium is not on the PATH")
    with browser.chromium() as running:
        yield running
