"""The `armorlab` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from armorlab import __version__
from armorlab.core.errors import ArmorError
from armorlab.core.names import Names

_ABOUT = """Copy the armorlab notebooks to a folder, keeping all that you have edited, and open JupyterLab there.
Other flags, such as --port=8890 or --no-browser, go to JupyterLab."""
_COMMANDS = {
    "app": "Open the folder as one live page, with no code.",
    "export": "Run a notebook afresh and write it as one HTML file that needs no network.",
    "refresh": "Run notebooks afresh and save them with pictures, so that they read well unexecuted.",
}


def _with_folder(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    parser.add_argument(
        "--dir", type=Path, default=Path("armorlab-notebooks"), help="the folder (default: %(default)s)"
    )
    return parser


def _parser(command: str | None) -> argparse.ArgumentParser:
    if command is None:
        epilog = "commands (each has its own --help):\n" + "\n".join(f"  {k:9}{v}" for k, v in _COMMANDS.items())
        style = argparse.RawDescriptionHelpFormatter
        parser = argparse.ArgumentParser(
            "armorlab", description=_ABOUT, epilog=epilog, formatter_class=style, allow_abbrev=False
        )
        parser.add_argument("--version", action="version", version=f"armorlab {__version__}")
        return _with_folder(parser)
    if command == "app":
        epilog = "Other flags, such as --ServerApp.base_url=/armor/, go to Jupyter's server."
        usage = "%(prog)s [-h] [--dir DIR] [--port PORT] [--no-browser]"
        return _with_folder(
            argparse.ArgumentParser("armorlab app", usage, _COMMANDS["app"], epilog, allow_abbrev=False)
        )
    parser = argparse.ArgumentParser(f"armorlab {command}", description=_COMMANDS[command])
    parser.add_argument("notebooks", type=Path, nargs=1 if command == "export" else "+", metavar="NOTEBOOK")
    parser.add_argument("--timeout", type=int, default=600, help="seconds that a cell may take (default: %(default)s)")
    if command == "export":
        parser.add_argument("-o", "--output", type=Path, help="the page to write (default: beside the notebook)")
        parser.add_argument("--hide-code", action="store_true", help="show only the text and the results")
        also = "a file for readers to download too, such as a roster; may be repeated"
        parser.add_argument("--attach", type=Path, action="append", default=[], metavar="FILE", help=also)
    return parser


def _at_home(folder: Path) -> Path:
    try:
        return folder.expanduser()
    except RuntimeError:
        raise ArmorError(f"There is no home folder {folder.parts[0]}. Choose another --dir.") from None


def _run(words: list[str]) -> None:
    if not words or words[0].startswith("-"):
        given, flags = _parser(None).parse_known_args(words)
        from armorlab.cli.lab import open_lab

        return open_lab(_at_home(given.dir), flags)
    command = Names(_COMMANDS).find(words[0], "command")
    if command == "app":
        given, flags = _parser(command).parse_known_args(words[1:])
        from armorlab.cli.lab import open_app

        return open_app(_at_home(given.dir), flags)
    given = _parser(command).parse_args(words[1:])
    if command == "export":
        from armorlab.cli.export.command import export

        return print(*export(given.notebooks[0], given.output, given.hide_code, given.timeout, given.attach), sep="\n")
    from armorlab.cli.refresh import refresh

    for path in given.notebooks:
        refresh(path, given.timeout)
        print(f"Refreshed {path}")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and give its exit status."""
    try:
        _run(list(sys.argv[1:] if argv is None else argv))
    except ArmorError as error:
        refusal = str(error)
    except OSError as error:  # Jupyter and nbconvert have files of their own, which may fail anywhere
        what = f"Cannot use {error.filename}" if error.filename else "Cannot go on"
        refusal = f"{what}: {error.strerror or error}. Check the folder, its permissions and the space on the disk."
    else:
        return 0
    print(f"armorlab: {refusal}", file=sys.stderr)
    return 1
