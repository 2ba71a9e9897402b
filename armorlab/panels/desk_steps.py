"""The steps by which a desk came to its current kit, which undo and redo go through."""

from typing import NamedTuple

from armorlab.core.kit import Kit
from armorlab.core.undo import Steps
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


def changed(steps: Steps[Step], kit: Kit) -> Steps[Step]:
    """The steps after the present kit is altered. A slider's moves in a row are one step."""
    now = steps.done[-1]
    before = steps.done[-2].kit if steps.done[1:] and not now.filing else now.kit
    moved = moved_options(now.kit, kit)
    if len(moved) == 1 and moved == moved_options(before, now.kit):
        steps = steps.back()
    return steps.then(now._replace(kit=kit, own=True, filing=None), MOST_STEPS)
