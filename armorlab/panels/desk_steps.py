"""The steps by which a desk came to its current kit, which undo and redo go through."""

from dataclasses import dataclass
from typing import NamedTuple

from armorlab.core.kit import Kit
from armorlab.files.unsaved import Draft

MOST_STEPS = 200


class Filing(NamedTuple):
    """A change to a named kit. None stands for no kit of that name."""

    name: str
    before: Kit | None
    after: Kit | None


class Step(NamedTuple):
    """The desk after one change. `saved` is the kit as the folder had it under `name`.

    A kit that is the user's `own` work is kept as a draft until it is saved.
    """

    system: str
    choice: str
    kit: Kit
    name: str = ""
    saved: Kit | None = None
    own: bool = False
    filing: Filing | None = None

    @property
    def draft(self) -> Draft | None:
        """The kit as work in progress, if it is any."""
        is_work = self.own and self.kit.worn and str(self.kit) != str(self.saved)
        return Draft(self.kit.rules.name, str(self.kit)) if is_work else None


def moved_options(one: Kit, other: Kit) -> set[str]:
    """The options in which two kits differ, if they differ in nothing else."""
    if (one.rules, one.worn) != (other.rules, other.worn):
        return set()
    return {name for name, value in one.options.items() if other.options[name] != value}


@dataclass(frozen=True)
class Steps:
    """The steps that are `done`, of which the last is the present one, and those `undone`, the next first."""

    done: tuple[Step, ...]
    undone: tuple[Step, ...] = ()

    def then(self, step: Step) -> "Steps":
        """With one more step. What was undone is given up."""
        return Steps((*self.done, step)[-MOST_STEPS:])

    def instead(self, step: Step) -> "Steps":
        """With another step in place of the present one."""
        return Steps((*self.done[:-1], step), self.undone)

    def back(self) -> "Steps":
        """After an undo."""
        return Steps(self.done[:-1], (self.done[-1], *self.undone))

    def forward(self) -> "Steps":
        """After a redo."""
        return Steps((*self.done, self.undone[0]), self.undone[1:])

    def changed(self, kit: Kit) -> "Steps":
        """With the present kit altered. A slider's moves in a row are one step."""
        now = self.done[-1]
        before = self.done[-2].kit if self.done[1:] and not now.filing else now.kit
        moved = moved_options(now.kit, kit)
        slides_on = len(moved) == 1 and moved == moved_options(before, now.kit)
        return Steps(self.done[:-1] if slides_on else self.done).then(now._replace(kit=kit, own=True, filing=None))
