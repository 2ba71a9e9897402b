"""A line of steps that undo and redo go through."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, TypeVar

from armorlab.core.errors import ArmorError

T = TypeVar("T")


@dataclass(frozen=True)
class Steps(Generic[T]):
    """The steps that are `done`, of which the last is the present one, and those `undone`, the next first."""

    done: tuple[T, ...] = ()
    undone: tuple[T, ...] = ()

    def then(self, step: T, most: int) -> Steps[T]:
        """With one more step, and no more than the `most` before it. What was undone is given up."""
        return Steps((*self.done[-most:], step))

    def instead(self, step: T) -> Steps[T]:
        """With another step in place of the present one."""
        return Steps((*self.done[:-1], step), self.undone)

    def back(self) -> Steps[T]:
        """After an undo."""
        if len(self.done) < 2:
            raise ArmorError("There is nothing to undo.")
        return Steps(self.done[:-1], (self.done[-1], *self.undone))

    def forward(self) -> Steps[T]:
        """After a redo."""
        if not self.undone:
            raise ArmorError("There is nothing to redo.")
        return Steps((*self.done, self.undone[0]), self.undone[1:])
