import os
import shutil
import subprocess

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


@pytest.fixture(scope="session")
def soffice(tmp_path_factory):
    """`resave(path)`: the file as LibreOffice saves it as a workbook, in the folder `resaved` beside it."""
    if not shutil.which("soffice"):
        assert not os.environ.get("CI"), "CI must have LibreOffice"
        pytest.skip("LibreOffice is not on the PATH")
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('soffice').as_uri()}"

    def resave(path):
        made = path.parent / "resaved" / f"{path.stem}.xlsx"
        made.unlink(missing_ok=True)
        command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", made.parent, path]
        done = subprocess.run(command, capture_output=True, text=True, timeout=180)
        assert made.exists(), done.stdout + done.stderr  # its exit status is 0 even when it fails
        return made

    return resave
