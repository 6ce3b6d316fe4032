"""Commands for an EDU's dialogue act, surface act and addressee."""

from functools import partial
from itertools import combinations

from discviz.discourse.dialogue import ACT, ADDRESSEE, SURFACE_ACT, Edu, feature
from discviz.discourse.edits.acts import set_act
from discviz.formats.glozz.acts import listed_values, stac_values
from discviz.gui.common.actions import Action
from discviz.gui.editing.editor import Editor
from discviz.gui.editing.picker import Offer
from discviz.structure.units import Units

_NAMES = {ACT: "dialogue act", SURFACE_ACT: "surface act", ADDRESSEE: "addressee"}
_MOST_PAIRED = 5


class Acts:
    """Each opens the picker for the selected EDUs, those inside a selected CDU included."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor

    def _edus(self) -> list[Edu]:
        dialogue = self._editor.dialogue
        units = Units(dialogue)
        places = {place for id_ in self._editor.cursor.units() for place in units.edus(id_)}
        return [dialogue.edus[place] for place in sorted(places)]

    def _values(self, field: str, edus: list[Edu]) -> list[str]:
        dialogue, document = self._editor.dialogue, self._editor.space.document
        assert document
        model = document.original.sources.get(f"models/{dialogue.game}.aam")
        values = listed_values(model, field) or [*stac_values(field)]
        if field == ADDRESSEE:
            # Speakers may have been renamed since the model was made, and a raw chat has none.
            own = {edu.speaker for edu in edus} if len({e.speaker for e in edus}) == 1 else set()
            speakers = dict.fromkeys(edu.speaker for edu in dialogue.edus if not edu.event)
            others = [speaker for speaker in speakers if speaker and speaker not in own]
            pairs = combinations(others, 2) if len(others) <= _MOST_PAIRED else ()
            listed = {frozenset(value.split(", ")) for value in values}
            more = [", ".join(pair) for pair in pairs if frozenset(pair) not in listed]
            values = [v for v in (*values, *others, *more) if own.isdisjoint(v.split(", "))]
        return list(dict.fromkeys(values))

    def choose(self, field: str) -> None:
        editor, edus, name = self._editor, self._edus(), _NAMES[field]
        now = {feature(edu.context, field) for edu in edus}
        offers = [
            Offer(
                value,
                "✓" if now == {value} else "",
                value.replace("_", " ") if field == ACT else value,
                detail=stac_values(field).get(value, ""),
            )
            for value in self._values(field, edus)
        ]
        numbers = ", ".join(editor.cursor.outline.names.unit(edu.id) for edu in edus)

        def take(value: str) -> None:
            after = set_act(editor.dialogue, {edu.id for edu in edus}, field, value)
            editor.edit(name, after, f"{name.capitalize()} of {numbers}: {value or 'none'}.")

        title, offers = f"{name.capitalize()} of {numbers}", [*offers, Offer("", "", "None")]
        editor.ask(title, offers, take, editor.cursor.unit, numbered=True)

    def actions(self) -> list[Action]:
        act = partial(Action, menu="Annotate", on_canvas=True, enabled=self._editor.cursor.units)
        return [
            act("edu.act", "D&ialogue act…", partial(self.choose, ACT), keys=["I"]),
            act("edu.surface", "Surface act…", partial(self.choose, SURFACE_ACT), keys=["Shift+I"]),
            act("edu.addressee", "Addressee…", partial(self.choose, ADDRESSEE), keys=["O"]),
        ]
