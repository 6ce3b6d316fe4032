"""The names by which EDUs, CDUs and relations are shown to the user."""

from discviz.discourse.dialogue import Dialogue
from discviz.structure.units import Units, runs


def cdu_names(dialogue: Dialogue, letter: str = "π") -> dict[str, str]:
    """`π1`, `π2`... in reading order."""
    units = Units(dialogue)

    def place(cdu: str) -> tuple[int, int]:
        edus = units.edus(cdu)
        return (edus[0], -len(edus)) if edus else (len(dialogue.edus), 0)

    ordered = sorted(dialogue.cdu_by_id, key=place)
    return {cdu: f"{letter}{number}" for number, cdu in enumerate(ordered, 1)}


class Names:
    """EDUs are numbered from 1. A CDU comes with the EDUs in it, as in `π2[3–5, 8]`."""

    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue = dialogue
        self._units = Units(dialogue)
        self._cdus = cdu_names(dialogue)

    def unit(self, id_: str) -> str:
        dialogue = self._dialogue
        if id_ in dialogue.position:
            return str(dialogue.position[id_] + 1)
        if id_ in dialogue.cdu_by_id:
            return f"{self._cdus[id_]}[{ranges_in_words(self._units.edus(id_))}]"
        return "(a relation)" if id_ in dialogue.relation_by_id else "(elsewhere)"

    def full(self, id_: str) -> str:
        """A relation as `2 → π1[3–4] Result`, a CDU with its own members, or an EDU."""
        if relation := self._dialogue.relation_by_id.get(id_):
            return f"{self.unit(relation.source)} → {self.unit(relation.target)} {relation.label}"
        if cdu := self._dialogue.cdu_by_id.get(id_):
            return f"{self._cdus[id_]} = {', '.join(map(self.unit, cdu.members))}"
        return self.unit(id_)


def ranges_in_words(positions: tuple[int, ...]) -> str:
    """Rising EDU positions as the user reads them, such as `3–5, 8`."""
    return ", ".join(f"{a + 1}–{b + 1}" if a < b else str(a + 1) for a, b in runs(positions))
