"""A notebook as one HTML file that needs no network."""

import json
from pathlib import Path
from typing import Any

import vl_convert
from jinja2 import DictLoader, pass_context
from markupsafe import Markup
from mistune import BlockParser, InlineParser
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from armorlab import __version__
from armorlab.cli import refresh
from armorlab.core.errors import ArmorError
from armorlab.files import disk

TEMPLATE = Path(__file__).with_name("export.html.j2")
_DRAW = """for (const spec of document.querySelectorAll("script.armorlab-chart")) {
  const options = { mode: "vega", actions: false, renderer: "svg" };
  vegaEmbed(spec.previousElementSibling, JSON.parse(spec.textContent), options);
}"""


class _Exporter(HTMLExporter):
    @pass_context
    def markdown2html(self, context: Any, source: str) -> str:
        """Markdown with no mathematics, so that prices in `$` stay text; local pictures are embedded."""
        path, attachments = context["resources"]["metadata"]["path"], context.get("cell", {}).get("attachments", {})
        renderer = IPythonRenderer(
            escape=False, attachments=attachments, embed_images=True, path=path, exclude_anchor_links=True
        )
        return str(MarkdownWithMath(renderer, BlockParser(), InlineParser()).render(source))


def _json(spec: Any) -> Markup:
    return Markup(json.dumps(spec).replace("<", "\\u003c"))


def export(path: Path, output: Path | None, hide_code: bool, timeout: int) -> Path:
    """Run a notebook afresh and write it as a page. If a cell fails, an earlier page stays as it was."""
    notebook = refresh.read(path)
    target = output or path.with_suffix(".html")
    if target.suffix.lower() not in (".html", ".htm"):
        raise ArmorError(f"An export is a web page. End the name with .html, not {target.name!r}.")
    if not target.parent.is_dir():
        raise ArmorError(f"There is no folder {target.parent}. Make it first, or choose another --output.")
    notebook = refresh.still(refresh.run(notebook, path, timeout), keep_charts=True)
    exporter = _Exporter(
        extra_loaders=[DictLoader({TEMPLATE.name: TEMPLATE.read_text(encoding="utf-8")})],
        template_file=TEMPLATE.name,
        exclude_input=hide_code,
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )
    charts = any(refresh.VEGA in out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", []))
    script = (
        vl_convert.javascript_bundle(_DRAW).replace("</script", "<\\/script").replace("<!--", "<\\!--")
        if charts
        else ""
    )
    exporter.register_filter("safe_json", _json)
    resources = {
        "metadata": {"name": path.stem, "path": str(path.parent)},
        "armorlab": __version__,
        "script": Markup(script),
    }
    disk.replace_file(target, exporter.from_notebook_node(notebook, resources)[0].encode())
    return target
