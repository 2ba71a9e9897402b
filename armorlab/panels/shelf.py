"""The rules that a panel can use: for each system, the book, the campaign's workbooks, or those that it was given."""

from collections.abc import Iterable

from armorlab.core.errors import ArmorError
from armorlab.core.ruleset import Ruleset, labels
from armorlab.files.campaign import BOOK, Campaign
from armorlab.rulebooks.loading import system_names

GIVEN = "*"
"""In place of a workbook's name: the rules that the notebook gave. No file can be called this."""


def _is_same(one: Ruleset, other: Ruleset) -> bool:
    return one == other and one.label == other.label


class Shelf:
    """Rules by label. Those that were given stand in for their system's book, side by side if there are several."""

    def __init__(self, campaign: Campaign, given: Iterable[Ruleset], only_given: bool = False) -> None:
        self.campaign, given = campaign, list(given)
        every: list[Ruleset] = []
        for name in dict.fromkeys([*system_names(), *campaign.books]):
            every += [rules for rules in given if rules.name == name] or [campaign.books[name]] * (not only_given)
        self.given = dict(zip(labels(every), every, strict=True))
        self.chosen = {label: BOOK if _is_same(rules, rules.book) else GIVEN for label, rules in self.given.items()}
        self._follows_campaign = [label for label, choice in self.chosen.items() if choice == BOOK]
        self._rules = dict(self.given)
        self.workbooks: dict[str, list[str]] = {}

    def __getitem__(self, label: str) -> Ruleset:
        return self._rules[label]

    def title(self, label: str) -> str:
        """What players call one of the shelf's systems."""
        given = self.given[label]
        return given.book.title if label == given.name else label

    def label_of(self, rules: Ruleset) -> str:
        """The label for these very rules, or else the first for their system."""
        same = [label for label, each in self._rules.items() if _is_same(each, rules)]
        return [*same, *(label for label, each in self._rules.items() if each.name == rules.name)][0]

    def choices(self, label: str) -> list[tuple[str, str]]:
        """What a system's rules can be, each under the words for it."""
        given = self.given[label]
        found = [] if label in self._follows_campaign else [("this notebook's own", GIVEN), ("the book", BOOK)]
        names = dict.fromkeys([*self.workbooks.get(given.name, ()), self.chosen[label]])
        return [*(found or [("the book", BOOK)]), *((name, name) for name in names if name not in (BOOK, GIVEN))]

    def choose(self, label: str, choice: str) -> None:
        """Use the book, a workbook or the rules given."""
        given = self.given[label]
        self._rules[label] = given if choice == GIVEN else self.campaign.rules(given.name, choice)
        self.chosen[label] = choice

    def share(self, label: str) -> None:
        """Make this choice the whole campaign's, unless the notebook has rules of its own for that system."""
        system = self.given[label].name
        if label in self._follows_campaign and self.campaign.in_use(system) != self.chosen[label]:
            self.campaign.use(system, self.chosen[label])

    def reread(self) -> list[str]:
        """Take up the folder as it now is, and say what in it cannot be used."""
        problems = []
        for label, given in self.given.items():
            try:
                self.workbooks[given.name] = self.campaign.workbooks(given.name)
                follows = label in self._follows_campaign
                self.choose(label, self.campaign.in_use(given.name) if follows else self.chosen[label])
            except ArmorError as error:
                problems.append(f"{self[label].title} stays as it was. {error}")
        return problems
