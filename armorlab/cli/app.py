"""The app, as an extension of Jupyter's server: one page, which Voila draws, behind the server's token.

Voila's own server and renderer will not do. They keep no spare kernels under JupyterLab, and read the page from the
user's folder.
"""

from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.extension.application import ExtensionApp
from jupyter_server.utils import url_path_join
from tornado import ioloop, web
from traitlets import Float, Integer, Unicode
from voila.configuration import VoilaConfiguration
from voila.utils import get_page_config

from armorlab.cli.kernels import Kernels
from armorlab.core.errors import ArmorError

ADDRESS = "armorlab-app"
WIDGETS = ["@jupyter-widgets/jupyterlab-manager", "@voila-dashboards/widgets-manager8", "anywidget"]
"""The only extensions of JupyterLab that the page loads."""


def _theme(name: str) -> str:
    """A style sheet to go in the page. Voila's address for it and JupyterLab's share a cache, and one would fail."""
    path = files("jupyterlab") / f"themes/@jupyterlab/theme-{name}-extension/index.css"
    return path.read_text(encoding="utf-8")


class PageHandler(JupyterHandler):
    """The page. Its head is sent at once, so that there is something to read if a kernel must be waited for."""

    @web.authenticated
    async def get(self) -> None:
        source = Path(__file__).with_name("app.html.j2").read_text(encoding="utf-8")
        parts: Any = jinja2.Template(source, autoescape=True).module
        self.set_header("Cache-Control", "no-store")
        xsrf = self.xsrf_token.decode()  # sets a cookie, so it comes before anything is sent
        self.write(parts.head(self.base_url, _theme("light"), _theme("dark")))
        self.flush()
        try:
            page = await self.settings["armorlab_kernels"].take()
        except ArmorError as error:
            self.write(parts.failure(str(error)))
            return
        config = get_page_config(self.base_url, {}, self.log, VoilaConfiguration(extension_allowlist=WIDGETS))
        no_cdn = {"fullMathjaxUrl": None, "mathjaxConfig": None}
        self.write(parts.body(config | no_cdn | {"kernelId": page.kernel_id}, page.model_id, xsrf))

    @web.authenticated
    async def post(self) -> None:
        """The page says that it is closing."""
        await self.settings["armorlab_kernels"].give_back(self.get_argument("kernel"))


class FilesHandler(JupyterHandler):
    """Voila would give the folder's pictures to anybody. The server's own address for files asks for the token."""

    @web.authenticated
    def get(self) -> None:
        self.redirect(self.request.path.replace("/voila/files/", "/files/", 1))


class Armorlab(ExtensionApp):
    """Serves the app at `armorlab-app`, under the server's base URL."""

    name = "armorlab"
    widget = Unicode("al.panels.armory()", help="Python for the whole page.").tag(config=True)
    folder = Unicode("", help="The campaign folder, from the server's root.").tag(config=True)
    spares = Integer(0, help="How many kernels wait with the page built.").tag(config=True)
    grace = Float(120, help="Seconds that a page may be out of reach before its kernel is ended.").tag(config=True)

    def initialize_settings(self) -> None:
        server: Any = self.serverapp
        self.kernels = Kernels(server.kernel_manager, self.widget, self.folder, self.spares, self.grace)
        self.settings["armorlab_kernels"] = self.kernels

    def initialize_handlers(self) -> None:
        server: Any = self.serverapp
        page = url_path_join(server.base_url, ADDRESS)
        self.handlers += [
            (f"/{ADDRESS}", PageHandler),
            # A notebook cannot know the base URL, so its link is relative to wherever JupyterLab stands.
            (f"/(?:lab|doc)/(?:.*/)?{ADDRESS}", web.RedirectHandler, {"url": page, "permanent": False}),
            ("/voila/files/.*", FilesHandler),
        ]

    async def _start_jupyter_server_extension(self, serverapp: Any) -> None:
        ioloop.PeriodicCallback(self.kernels.sweep, self.grace * 1000 / 4).start()
        ioloop.IOLoop.current().add_callback(self.kernels.warm)

    async def stop_extension(self) -> None:
        await self.kernels.stop()


def _jupyter_server_extension_points() -> list[dict[str, Any]]:
    return [{"module": __name__, "app": Armorlab}]
