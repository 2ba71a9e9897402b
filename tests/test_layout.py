"""The shape of the code, as docs/code.md describes it."""

import ast
import inspect
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import armorlab as al

ROOT = Path(__file__).parent.parent
LAYERS = [
    names.replace("/", "").split()
    for names in re.findall(r"(?m)^\| [A-Z]\w+ \| `([a-z_/ ]+)` \|", (ROOT / "docs/code.md").read_text())
]
SOURCES = [path for path in (ROOT / "armorlab").rglob("*.py") if not path.name.startswith("__")]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{name.name}" for name in node.names)
        elif isinstance(node, ast.Import):
            yield from (name.name for name in node.names)


def run(code, folder=ROOT):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert not done.stderr
    return done.stdout


def test_imports_run_down_the_layers():
    layer = {name: i for i, names in enumerate(LAYERS) for name in names} | {"__version__": 0}
    for path in SOURCES:
        own = path.relative_to(ROOT / "armorlab").parts[0].removesuffix(".py")
        for module, name, *rest in (each.split(".") for each in imported(path) if each.startswith("armorlab.")):
            assert layer[name] <= layer[own] or name == "display", (module, name, path)
            assert not own == name == "rulebooks" or rest[0] == path.parent.name
        assert own == "panels" or not any("widget" in each for each in imported(path))


def test_a_first_result_loads_no_heavy_library():
    heavy = "{'altair', 'ipywidgets', 'ortools', 'openpyxl', 'icepool', 'vl_convert', 'chardet'}"
    code = (
        f"import sys, armorlab as al; al.load('piecemeal').wear('mail cowl').stats(); print({heavy} & set(sys.modules))"
    )
    assert run(code) == "set()\n"


@pytest.mark.parametrize("holder", [al, al.charts, al.panels, al.Kit, al.Ruleset, al.Conversion])
def test_every_public_name_completes_and_is_documented(holder):
    manual = (ROOT / "docs/api.md").read_text()
    names = [name for name in dir(holder) if not name.startswith("_")]
    assert set(getattr(holder, "__all__", [])) <= set(names)
    for name in getattr(holder, "__all__", names):
        assert inspect.getdoc(getattr(holder, name)), name
        assert inspect.isclass(holder) or re.search(rf"[`.]{name}\b", manual), name


def test_a_sixth_system_is_one_module_and_one_folder(tmp_path):
    for folder in ("armorlab", "data"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copytree(ROOT / "data/impact", tmp_path / "data/sixth")
    source = (ROOT / "armorlab/rulebooks/impact.py").read_text()
    (tmp_path / "armorlab/rulebooks/sixth.py").write_text(source.replace('name="impact"', 'name="sixth"'))
    code = """import armorlab as al
rules = al.load("sixth")
kit = al.convert(al.load("impact").wear("soldier"), rules).kit
rules.save("sixth.xlsx"), al.audit(rules), al.panels.wardrobe(kit), al.panels.converter(kit), al.odds(kit)
print(al.systems().index[-1], kit, al.optimize(al.load("sixth.xlsx"), maximize="soak").soak[0])"""
    assert run(code, tmp_path) == "sixth heavy scaled; helm; shield 12\n"
