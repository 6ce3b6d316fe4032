"""Commands for an EDU's dialogue act, surface act and addressee, and a link's features."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import ACT, ACT_FIELDS, ADDRESSEE, SURFACE_ACT, Edu, feature
from discviz.discourse.edits.acts import set_act
from discviz.discourse.edits.links import set_feature
from discviz.discourse.labels import Label
from discviz.formats.glozz.acts import listed_values
from discviz.gui.common.actions import Action
from discviz.gui.editing.editor import Commands
from discviz.gui.editing.picker import Offer

_NAMES = {ACT: "dialogue act", SURFACE_ACT: "surface act", ADDRESSEE: "addressee"}
_MOST_SPEAKERS_TO_PAIR = 5


class Acts(Commands):
    """Each action opens the picker for the selected EDUs, those in a selected CDU included."""

    def _edus(self) -> list[Edu]:
        units = self._cursor.outline.units
        places = {place for id_ in self._cursor.units() for place in units.edus(id_)}
        return [self._editor.dialogue.edus[place] for place in sorted(places)]

    def _values(self, field: str, edus: list[Edu]) -> Sequence[Label]:
        if field == ADDRESSEE:
            return [Label(name) for name in self._addressees(edus)]
        return next((it.labels for it in self._editor.features if it.name == field), ())

    def _addressees(self, edus: list[Edu]) -> list[str]:
        """The game's listed addressees, the other speakers and their pairs, but not the speaker."""
        dialogue = self._editor.dialogue
        model = self._editor.document.original.sources.get(f"models/{dialogue.game}.aam")
        values = listed_values(model, ADDRESSEE) or ["All"]
        own = {edu.speaker for edu in edus} if len({e.speaker for e in edus}) == 1 else set()
        speakers = dict.fromkeys(edu.speaker for edu in dialogue.edus if not edu.event)
        others = [speaker for speaker in speakers if speaker and speaker not in own]
        pairs = combinations(others, 2) if len(others) <= _MOST_SPEAKERS_TO_PAIR else ()
        listed = {frozenset(value.split(", ")) for value in values}
        more = [", ".join(pair) for pair in pairs if frozenset(pair) not in listed]
        values = [v for v in (*values, *others, *more) if own.isdisjoint(v.split(", "))]
        return list(dict.fromkeys(values))

    def choose(self, field: str) -> None:
        editor, edus, name = self._editor, self._edus(), _NAMES[field]
        now = {feature(edu.context, field) for edu in edus}
        offers = [
            Offer(
                value.name,
                "✓" if now == {value.name} else "",
                value.name.replace("_", " ") if field == ACT else value.name,
                detail=value.definition,
            )
            for value in self._values(field, edus)
        ]
        title = f"{name.capitalize()} of {editor.unit_names(edu.id for edu in edus)}"

        def take(value: str) -> None:
            after = set_act(editor.dialogue, {edu.id for edu in edus}, field, value)
            editor.edit(name, after, f"{title}: {value or 'none'}.")

        editor.ask(title, [*offers, Offer("", "", "None")], take)

    def choose_for_links(self) -> None:
        """Offer the values of all features in one list. To choose the present value removes it."""
        editor, ids = self._editor, self._cursor.relations()
        now = editor.dialogue.relation_by_id[ids[0]].features
        choices = {
            f"{each.name}: {value.name}": ((each.name, value.name), value.definition)
            for each in editor.features
            if each.name not in ACT_FIELDS
            for value in each.labels
        }
        offers = [
            Offer(text, "✓" if pair in now else "", text, detail=detail)
            for text, (pair, detail) in choices.items()
        ]

        def take(text: str) -> None:
            (name, value), after = choices[text][0], editor.dialogue
            value = "" if (name, value) in now else value
            for id_ in ids:
                after = set_feature(after, id_, name, value)
            editor.edit("feature", after, f"{name}: {value or 'none'}.")

        if not offers:
            raise DiscvizError("Links have no features here. The lead adds them with the labels.")
        title = f"Features of {editor.cursor.outline.names.full(ids[0])}"
        editor.ask(title, offers, take)

    def actions(self) -> list[Action]:
        act = partial(Action, menu="Annotate", on_canvas=True, enabled=self._cursor.units)
        return [
            act("edu.act", "D&ialogue act…", partial(self.choose, ACT), keys=["I"]),
            act("edu.surface", "Surface act…", partial(self.choose, SURFACE_ACT), keys=["Shift+I"]),
            act("edu.addressee", "Addressee…", partial(self.choose, ADDRESSEE), keys=["O"]),
            act(
                "link.features",
                "&Features of the link…",
                self.choose_for_links,
                keys=["V"],
                enabled=self._cursor.relations,
            ),
        ]
