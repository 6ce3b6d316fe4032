"""Sharing dialogues out among annotators."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from math import ceil

from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import Dialogue

MAX_PEOPLE = 200


@dataclass(frozen=True)
class Assignment:
    """Who is to annotate, and how. Making one that cannot be carried out raises `DiscvizError`."""

    people: Sequence[str]
    overlap: int = 1
    """How many people get each dialogue."""
    share: int = 100
    """The percentage of dialogues that so many get. The others go to one person each."""
    blind: bool = False
    corrects: str = ""
    """The layer whose links they get, to correct them. With none, they start from the bare text."""

    def __post_init__(self) -> None:
        names = Counter(name.casefold() for name in self.people)
        if not 0 < len(self.people) <= MAX_PEOPLE or not all(map(str.strip, names)):
            raise DiscvizError(f"Name from 1 to {MAX_PEOPLE} people.")
        if twice := [name for name in self.people if names[name.casefold()] > 1]:
            raise DiscvizError(f"Two people are called {twice[0]}; add an initial to one name.")
        if not 1 <= self.overlap <= len(names):
            raise DiscvizError(f"The overlap must be from 1 to {len(names)}, the number of people.")
        if not 0 <= self.share <= 100:
            raise DiscvizError("The share must be a percentage, from 0 to 100.")

    def total(self, dialogues: int) -> int:
        """How many dialogues all the people get together."""
        return dialogues + ceil(dialogues * self.share / 100) * (self.overlap - 1)

    def dealt(
        self,
        dialogues: Sequence[Dialogue],
        held: Mapping[str, Collection[str]] = {},
        barred: Mapping[str, Collection[str]] = {},
    ) -> dict[str, list[Dialogue]]:
        """Each person gets about as many EDUs, and works with each of the others about as often.

        By a dialogue's id, `held` has those who keep it, and `barred` those who must not get it.
        """
        load, together = Counter[str](), Counter[tuple[str, str]]()
        takers = [list(held.get(each.id, ())) for each in dialogues]
        for dialogue, chosen in zip(dialogues, takers, strict=True):
            load.update(dict.fromkeys(chosen, len(dialogue.edus)))
        # The long ones go first, so that the short ones can even the loads out.
        for place in sorted(range(len(dialogues)), key=lambda at: -len(dialogues[at].edus)):
            # This spreads the shared dialogues evenly over the corpus.
            shared = ceil((place + 1) * self.share / 100) > ceil(place * self.share / 100)
            chosen, out = takers[place], barred.get(dialogues[place].id, ())
            free = [name for name in self.people if name not in chosen and name not in out]
            while free and len(chosen) < (self.overlap if shared else 1):
                costs = [(load[it], sum(together[it, other] for other in chosen)) for it in free]
                chosen.append(free.pop(costs.index(min(costs))))
                load[chosen[-1]] += len(dialogues[place].edus)
            together.update((one, two) for one in chosen for two in chosen)
        return {
            name: [each for each, chosen in zip(dialogues, takers, strict=True) if name in chosen]
            for name in self.people
        }
