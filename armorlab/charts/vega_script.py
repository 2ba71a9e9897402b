"""Vega as one script, for panels and exported pages to carry."""

from contextlib import suppress
from functools import cache
from importlib.metadata import version

import platformdirs

from armorlab.core.errors import ArmorError
from armorlab.files import disk


@cache
def vega_script() -> str:
    """A script that defines `armorlabEmbed`. Bundling it takes over a second, so the user's cache folder keeps it."""
    kept = platformdirs.user_cache_path("armorlab") / f"vega-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return kept.read_text(encoding="utf-8")
    import vl_convert

    bundle = vl_convert.javascript_bundle("globalThis.armorlabEmbed = vegaEmbed")
    script = f"if (!globalThis.armorlabEmbed) (() => {{\n{bundle}\n}})();"
    with suppress(OSError, ArmorError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        disk.replace_file(kept, script.encode())
    return script
