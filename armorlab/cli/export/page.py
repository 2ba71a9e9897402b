"""The HTML of a notebook that has been run."""

import base64
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import jinja2
import lxml.html
from mistune import BlockParser, InlineParser
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from armorlab import __version__
from armorlab.charts import outputs
from armorlab.cli.export.results import Block, Results
from armorlab.panels import live
from armorlab.render import markdown

LEFT_OFF = "remove-cell"
"""The tag by which Jupyter's own tools leave a cell out."""
LONG = 30
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")


def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


@cache
def _template() -> jinja2.Template:
    return jinja2.Template(_source("page.html.j2"), autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)


def warm_up() -> None:
    """Do beforehand what is slow only the first time."""
    _template(), live.script(), outputs.picture({"mark": "point", "data": {"values": []}})


def _markdown(source: str, folder: Path, attachments: Mapping[str, Any] | None = None) -> str:
    """Markdown with no mathematics, so that prices in `$` stay text; local pictures are embedded."""
    renderer = IPythonRenderer(
        escape=False,
        attachments=dict(attachments or {}),
        embed_images=True,
        path=str(folder),
        exclude_anchor_links=True,
    )
    return str(MarkdownWithMath(renderer, BlockParser(), InlineParser()).render(source))


def _blocks(notebook: Any, folder: Path, hide_code: bool) -> Iterator[Block]:
    results = Results(notebook, lambda source: _markdown(source, folder))
    for cell in notebook.cells:
        if LEFT_OFF in cell.metadata.get("tags", ()):
            continue
        if cell.cell_type == "markdown":
            yield Block("prose", _markdown(cell.source, folder, cell.get("attachments")))
        elif cell.cell_type == "raw":
            if cell.metadata.get("raw_mimetype", "") in ("", "text/html"):
                yield Block("html", cell.source)
        else:
            if cell.source.strip() and not hide_code:
                yield Block("html", highlight(cell.source, PythonLexer(), HtmlFormatter()))
            yield from results.of(cell.outputs)


def _mend_links(main: Any, files: Mapping[str, str]) -> None:
    """A link to a file that the page carries downloads it. One that would lead nowhere becomes plain words."""
    for heading in main.xpath(".//*[self::h1 or self::h2 or self::h3 or self::h4 or self::h5 or self::h6][not(@id)]"):
        heading.set("id", heading.text_content().strip().replace(" ", "-"))  # as in JupyterLab
    places = {place.casefold(): place for place in main.xpath(".//@id | .//a/@name")}
    for link in main.xpath(".//a[@href]"):
        address = link.get("href")
        name, _, place = unquote(address).removeprefix("./").partition("#")
        if re.match(r"(?i)https?:|mailto:|data:", address):
            continue
        if name in files:
            link.attrib.update({"href": files[name], "download": Path(name).name})
        elif not name and place.casefold() in places:
            link.set("href", f"#{places[place.casefold()]}")
        else:
            link.drop_tag()


def _tidy_frame(table: Any) -> None:
    """A DataFrame loses row numbers that say nothing, gives long text room, and shows when it can be scrolled."""
    heads, labels = table.xpath("thead/tr/th[1]"), table.xpath("tbody/tr/th")
    if [cell.text or "" for cell in (*heads, *labels)] == ["", *map(str, range(len(labels)))]:
        for cell in (*heads, *labels):
            cell.drop_tree()
    for cell in table.xpath(f"tbody/tr/td[string-length() > {LONG}]"):
        cell.classes.add("long")
    table.addprevious(holder := lxml.html.Element("div", {"class": "armorlab-scrolls"}))
    holder.append(table)


def page(notebook: Any, path: Path, hide_code: bool, carried: Mapping[str, bytes], left_out: Collection[str]) -> str:
    """The whole page."""
    macros: Any = _template().module
    blocks = list(_blocks(notebook, path.parent, hide_code))
    files = {
        name: f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
        for name, data in carried.items()
    }
    main = lxml.html.Element("main", {"class": "armorlab-page"})
    for kind, content in blocks:  # each is parsed alone, so that a tag left open reaches no further
        written = _UNPRINTABLE.sub("", str(getattr(macros, kind)(content)))
        main.append(lxml.html.fragment_fromstring(written, "div", parser=lxml.html.HTMLParser(huge_tree=True)))
    _mend_links(main, files)
    heading = main.xpath("(.//*[@class='prose']//*[self::h1 or self::h2 or self::h3])[1]")
    for card in main.find_class("armorlab-card"):
        card.set("data-markdown", markdown.of_element(card))
    for table in main.find_class("dataframe"):
        _tidy_frame(table)
    script = live.sources("copy.js", "tables.js")
    if any(kind == "screens" for kind, _ in blocks):
        script = "\n".join([live.script(), _source("page.js")])
    colours = [HtmlFormatter(style=style).get_token_style_defs(".highlight") for style in ("default", "github-dark")]
    return str(
        macros.page(
            title=heading[0].text_content().strip() if heading else path.stem,
            main=lxml.html.tostring(main, encoding="unicode"),
            styles=live.STYLES + _source("page.css"),
            colours=["\n".join(each) for each in colours],
            script=script.replace("</script", "<\\/script").replace("<!--", "<\\!--"),
            files=files,
            is_whole=not left_out,
            version=__version__,
        )
    )
