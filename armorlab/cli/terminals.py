"""JupyterLab's terminals, made so that the commands in the notebooks work as printed."""

from typing import Any

from jupyter_server_terminals.terminalmanager import TerminalManager


class Terminals(TerminalManager):
    """Terminals that open in the notebooks' folder, with the `PATH` that JupyterLab has."""

    def new_terminal(self, **options: Any) -> Any:
        server: Any = self.parent
        if "shell_command" not in server.terminado_settings:
            # With its output redirected, Jupyter asks for a login shell, whose profile may reset the PATH.
            options.setdefault("shell_command", [word for word in self.shell_command if word != "-l"])
        options.setdefault("cwd", server.root_dir)
        return super().new_terminal(**options)
