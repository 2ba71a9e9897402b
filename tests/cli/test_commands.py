import json
import os
import re
import subprocess
import sys
import sysconfig
import urllib.error
import urllib.request
import venv
import zipfile
from pathlib import Path

import pytest

import armorlab as al
from armorlab import cli
from armorlab.cli import lab
from tests import browser

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))
NAME = "</script><b>=A1 $1 $2"
CHART = f"""import armorlab as al
kit = al.load("adnd").wear("chain mail")
al.charts.damage_stopped(al.odds({{{NAME!r}: kit}}, bonus=2))"""


def test_help_and_version(capsys):
    for flag, words in (("--version", f"armorlab {al.__version__}"), ("--help", "--dir")):
        with pytest.raises(SystemExit, match="0"):
            cli.main([flag])
        assert words in capsys.readouterr().out
    assert cli.main(["exprot"]) == 1 and "Did you mean 'export'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--dir file/mine", "Cannot copy the notebooks to file/mine"),
        ("app --dir file/mine", "Cannot copy the notebooks to file/mine"),
        ("--dir loop", "Cannot copy the notebooks to loop"),
        ("--dir ~nobody-at-all/mine", "There is no home folder ~nobody-at-all"),
        ("export .", "Cannot open .: Is a directory"),
        ("export loop", "Cannot open loop"),
        ("export note.ipynb", "Did you mean notebooks/note.ipynb?"),
        ("refresh file/note.ipynb", "Cannot open file/note.ipynb: Not a directory"),
        ("export notebooks/note.ipynb -o loop/a.html", "There is no folder loop"),
        ("export notebooks/note.ipynb -o folder.html", "Cannot save folder.html"),
        pytest.param(f"export notebooks/note.ipynb -o {'x' * 300}/a.html", "x" * 300, id="too long a name"),
    ],
)
def test_a_failure_of_the_file_system_is_one_message(tmp_path, monkeypatch, capsys, words, said):
    monkeypatch.chdir(tmp_path)
    Path("file").touch(), Path("loop").symlink_to("loop"), Path("folder.html").mkdir(), Path("notebooks").mkdir()
    browser.write_notebook(Path("notebooks/note.ipynb"), "md:Hello")
    assert cli.main(words.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("armorlab: ") and said in line


def test_a_failure_of_jupyters_own_folder_is_one_message(tmp_path):
    (tmp_path / "file").touch()
    env = os.environ | {"JUPYTER_RUNTIME_DIR": str(tmp_path / "file/runtime")}
    command = [sys.executable, "-m", "armorlab", "--no-browser"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=180)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert f"armorlab: Cannot use {tmp_path}/file/runtime: Not a directory" in done.stderr


def wheel_in(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert all(name.startswith("armorlab") and "checkpoint" not in name for name in zipfile.ZipFile(wheel).namelist())
    shipped = zipfile.ZipFile(wheel).namelist()
    needed = [path for path in (ROOT / "armorlab").rglob("*") if path.suffix in (".json", ".j2", ".js", ".css")]
    assert {path.relative_to(ROOT).as_posix() for path in needed} <= set(shipped)
    assert any(name.endswith(".data/data/etc/jupyter/jupyter_server_config.d/armorlab.json") for name in shipped)
    return wheel


def repository_in(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("not a clone")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source_in", [wheel_in, repository_in])
def test_an_install_opens_jupyterlab_and_the_app_from_outside_the_checkout(tmp_path, monkeypatch, source_in):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(tmp_path / "env", with_pip=True)
    paths = sysconfig.get_paths(scheme="venv", vars={"base": tmp_path / "env"})
    python = Path(paths["scripts"], "python")
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))  # these, but not our checkout
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    subprocess.run([python, "-m", "pip", "install", "-q", *offline, source_in(tmp_path)], check=True)
    code = "import armorlab as al; print(al.__file__, al.load('zones').wear('plate').stats().ac_neck, al.panels.duel())"
    said = subprocess.run([python, "-c", code], cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    assert said.startswith(paths["purelib"]) and said.endswith(" 20 <Duel panel>\n")
    app = f"--app-dir={Path(sys.prefix, 'share/jupyter/lab')}"
    with browser.serve(tmp_path, [Path(paths["scripts"], "armorlab")], [app, "--dir", "mine"]) as server:
        assert server["hostname"] == "localhost" and len(server["token"]) > 20
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        address = f"http://127.0.0.1:{server['port']}"
        with pytest.raises(urllib.error.HTTPError, match="403"):
            direct.open(f"{address}/api/contents")
        listed = json.load(direct.open(f"{address}/api/contents?token={server['token']}"))["content"]
        assert sorted(each["name"] for each in listed if each["type"] == "notebook") == NOTEBOOKS
        assert f"/lab/tree/{lab.FIRST}" in direct.open(f"{address}/?token={server['token']}").url
        assert b'"model_id"' in direct.open(browser.address(server, "armorlab-app")).read()
    with browser.serve(tmp_path, [Path(paths["scripts"], "armorlab"), "app"], ["--dir", "mine"]) as server:
        assert b'"model_id"' in direct.open(browser.address(server, "armorlab-app")).read()


def test_nbval_fails_when_a_number_a_chart_or_a_panel_changes(tmp_path):
    (tmp_path / "conftest.py").write_text((ROOT / "notebooks/conftest.py").read_text())
    cells = [
        CHART,
        "kit.stats(dexterity=12)",
        "al.charts.body(kit.using(dexterity=12))",
        "al.panels.wardrobe(kit.using(dexterity=12))",
    ]
    path = browser.write_notebook(tmp_path / "note.ipynb", *cells)
    assert cli.main(["refresh", str(path)]) == 0
    assert "widget-view" not in path.read_text() and "vnd.vega" not in path.read_text()
    path.write_text(path.read_text().replace("dexterity=12", "dexterity=16"))
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-q", "-rfp", path.name]
    said = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"PY_COLORS": "0"}
    ).stdout
    assert sorted(re.findall(r"(PASSED|FAILED) note.ipynb::Cell (\d)", said)) == [
        ("FAILED", "1"),
        ("FAILED", "2"),
        ("FAILED", "3"),
        ("PASSED", "0"),
    ]
