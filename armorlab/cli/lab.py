"""Starting Jupyter's server in the user's folder, to show JupyterLab or the app."""

import os
import sys
import sysconfig
from pathlib import Path
from urllib.parse import urlencode

import armorlab.core.quick_jsonschema  # noqa: F401 (before Jupyter)
from armorlab.cli.notebooks import copy_notebooks

FIRST = "00-start.ipynb"
DEFAULTS = Path(__file__).with_name("jupyter")
"""Settings that the user's own override: the server has the app, and JupyterLab does not ask about news."""
LAB = {
    "--LabApp.default_url": f"/lab/tree/{FIRST}",
    "--LabApp.news_url": "None",
    "--LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    "--TerminalsExtensionApp.terminal_manager_class": "armorlab.cli.terminals.Terminals",
    "--Armorlab.spares": "1",
}


def arguments(folder: Path, ours: dict[str, str], flags: list[str]) -> list[str]:
    """The server's arguments: the user's, and ours where the user says nothing. Token and address are left alone."""
    link = {"--ServerApp.kernel_websocket_connection_class": "armorlab.cli.connection.PromptConnection"}
    ours = {"--ServerApp.root_dir": str(folder.resolve())} | link | ours
    given = {flag.partition("=")[0].replace("--notebook-dir", "--ServerApp.root_dir") for flag in flags}
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in given
    return [
        *(f"{name}={value}" for name, value in ours.items() if name not in given),
        *(["--allow-root"] if as_root else []),
        *flags,
    ]


def environment() -> dict[str, str]:
    """The variables to change, so that terminals and cells find `armorlab` though no environment is activated."""
    started = Path(sys.argv[0])
    commands = started.absolute().parent if started.stem == "armorlab" else sysconfig.get_path("scripts")
    paths: dict[str, list[str | Path | None]] = {
        "PATH": [commands, *os.get_exec_path()],
        "JUPYTER_CONFIG_PATH": [os.environ.get("JUPYTER_CONFIG_PATH"), DEFAULTS],
    }
    return {name: os.pathsep.join(str(folder) for folder in folders if folder) for name, folders in paths.items()}


def _prepare(folder: Path) -> None:
    from jupyter_core.paths import jupyter_runtime_dir

    news = copy_notebooks(folder)
    print(f"Your files are in {folder.resolve()}.", *news, sep="\n", flush=True)
    Path(jupyter_runtime_dir()).mkdir(0o700, parents=True, exist_ok=True)  # Jupyter would fail with a traceback
    os.environ.update(environment())


def open_lab(folder: Path, flags: list[str]) -> None:
    """Run JupyterLab until it is stopped."""
    from jupyterlab.labapp import LabApp

    _prepare(folder)
    LabApp.launch_instance(argv=arguments(folder, LAB, flags))


def open_app(folder: Path, flags: list[str]) -> None:
    """Serve the app until it is stopped. Its address is given, and the browser opened, once the page is built."""
    from jupyter_server.serverapp import ServerApp
    from traitlets.config import Config

    from armorlab.cli.app import ADDRESS

    _prepare(folder)
    print("Getting the armory ready...", flush=True)
    ours = {"--ServerApp.default_url": f"/{ADDRESS}", "--Armorlab.spares": "2"}  # one for a visit, one for a reload
    defaults = {
        "open_browser": True,
        "log_level": "WARN",
        "jpserver_extensions": {"armorlab.cli.app": True, "voila.server_extension": True},
    }
    server = ServerApp.instance(config=Config({"ServerApp": defaults}))
    server.initialize(arguments(folder, ours, flags), find_extensions=False)

    async def announce() -> None:
        kernels = server.web_app.settings["armorlab_kernels"]
        await kernels.warm()
        if kernels.stopped:
            return
        token = server.identity_provider.token
        server.identity_provider.token_generated = False  # or Jupyter prints three more addresses
        server.start_app()
        address = server.connection_url + ADDRESS + (f"?{urlencode({'token': token})}" if token else "")
        print(f"armorlab is running at {address}\nPress Ctrl+C twice to stop it.", flush=True)

    server.io_loop.add_callback(announce)
    server.start_ioloop()
