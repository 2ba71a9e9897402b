"""Bytes to and from the disk. `replace_file` is the only place where armorlab changes a user's file."""

import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from armorlab.core.errors import ArmorError
from armorlab.core.names import quote

MOST_BYTES = 20_000_000


def as_path(source: object) -> Path:
    """A path from what the user gave."""
    if not isinstance(source, str | os.PathLike) or "\0" in str(source) or not str(source).strip():
        raise ArmorError(f"Expected the path of a file, not {quote(source)}.")
    return Path(os.path.expanduser(source))  # noqa: PTH111 (Path's own raises on a name such as ~$party.xlsx)


@contextmanager
def explained(doing: str, remedy: str) -> Iterator[None]:
    """Turn a failure of the file system into a refusal."""
    try:
        yield
    except OSError as error:
        raise ArmorError(f"Cannot {doing}: {error.strerror or error}. {remedy}") from None


def check_size(name: str, size: int) -> None:
    """Refuse a file that is larger than armorlab reads."""
    if size > MOST_BYTES:
        raise ArmorError(f"{name} is past the limit of {MOST_BYTES // 10**6} MB. Split it into smaller files.")


def read(path: Path) -> bytes:
    """All of a file."""
    with explained(f"open {path}", "Check the name and the folder."), path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    check_size(path.name, len(data))
    return data


def read_if_there(path: Path) -> bytes | None:
    """All of a file, or None if there is none yet."""
    return read(path) if os.path.exists(path) else None  # noqa: PTH110 (Path's own raises on a name too long)


def check_writable(path: Path) -> None:
    """Refuse to change a read-only file. Putting another in its place would succeed, and root may write to anything."""
    if path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise ArmorError(f"{path.name} is read-only, so it was not changed. Unlock it, or save under another name.")


def replace_file(path: Path, data: bytes, like: Path | None = None) -> None:
    """Put `data` at `path` in one step, so that a failure leaves any old file as it was.

    The file keeps its permissions and owner. A copy takes them from the file that it is `like`.
    """
    with explained(f"save {path}", "Check the folder, and close the file in other programs."):
        target = Path(os.path.realpath(path))
        check_writable(target)
        model = like or target
        draft = target.with_name(f".{uuid.uuid4().hex}.part")
        try:
            with draft.open("xb") as file:
                if model.exists():
                    _copy_permissions(model.stat(), draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()


def _copy_permissions(model: os.stat_result, path: Path) -> None:
    path.chmod(stat.S_IMODE(model.st_mode))
    if hasattr(os, "chown"):
        for owner, group in ((-1, model.st_gid), (model.st_uid, -1)):
            with suppress(PermissionError):  # only root may give a file away
                os.chown(path, owner, group)
