"""Tabletop RPG armor rules as tables, charts and live panels. Start with `al.load("piecemeal")`."""

import lazy_loader

from armorlab.core import hooks

__version__ = "0.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

hooks.providers.update(
    {
        "amend": "armorlab.files.amendments:amend",
        "save": "armorlab.files.workbooks:save",
        "html": "armorlab.render.html:of_value",
        "markdown": "armorlab.render.markdown:of_value",
        "books": "armorlab.rulebooks.loading:books",
    }
)
