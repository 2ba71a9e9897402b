"""The shape of the code, as docs/code.md describes it."""

import ast
import graphlib
import inspect
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import armorlab as al

ROOT = Path(__file__).parent.parent
LAYERS = re.findall(r"(?m)^\| `([a-z]+)/` \|", (ROOT / "docs/code.md").read_text())
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "armorlab").glob("*/**/*.py")
}


def imported(path):
    """Every module that a file imports, be it inside a function or only for its types."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            inner = (f"{node.module}.{name.name}" for name in node.names)
            yield from (module if module in MODULES else node.module for module in inner)
        elif isinstance(node, ast.Import):
            yield from (name.name for name in node.names)


def run(code, folder=ROOT):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert not done.stderr
    return done.stdout


def test_imports_run_down_the_layers():
    assert {module.split(".")[1] for module in MODULES} == set(LAYERS)
    for module, path in MODULES.items():
        _, layer, *inner = module.split(".")
        for other in (other.split(".") for other in imported(path) if other in MODULES):
            assert LAYERS.index(other[1]) <= LAYERS.index(layer), (module, other)
            assert not layer == other[1] == "rulebooks" or other[2:3] in ([], ["loading"], inner[:1]), (module, other)
        assert layer == "panels" or not any("widget" in other for other in imported(path))


def test_no_circle_of_imports_leaves_core():
    outside = {module: set(imported(path)) for module, path in MODULES.items() if ".core" not in module}
    assert len(list(graphlib.TopologicalSorter(outside).static_order())) >= len(outside)


def test_a_first_result_loads_no_heavy_library():
    heavy = "{'altair', 'ipywidgets', 'ortools', 'openpyxl', 'icepool', 'vl_convert', 'chardet', 'jinja2'}"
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


def test_panels_do_not_wait_for_a_parser_that_jsonschema_still_gets_when_it_asks():
    code = """import sys, armorlab.panels, jsonschema
print('rfc3987_syntax' in sys.modules)
print([jsonschema.FormatChecker().conforms(text, 'iri') for text in ('http://example.org/\\xe9', 'no scheme')])"""
    assert run(code) == "False\n[True, False]\n"
