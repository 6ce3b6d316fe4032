"""Commands that make and change relations."""

from functools import partial

from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue, Relation
from discviz.discourse.edits import links
from discviz.gui.common.actions import Action
from discviz.gui.editing.editor import Commands
from discviz.gui.editing.suggestions import NEAREST, ranked_parents
from discviz.layout.picture import Ref
from discviz.structure.naming import Names


class Linking(Commands):
    def take_parent(self, rank: int) -> None:
        editor, target = self._editor, self._cursor.unit
        parents = editor.suggestions.parents
        if not target or rank >= len(parents):
            waiting = editor.suggestions.waiting
            editor.say(
                "Still scoring…" if waiting else "No unit has that number. L lists them all."
            )
            return
        source, label = parents[rank].unit, parents[rank].label
        if label:
            self._attach(source, target, label)
        else:
            self._label_and_attach(source, target)

    def link_from(self) -> None:
        editor, target = self._editor, self._cursor.unit
        parents = dict(ranked_parents(self._cursor.outline, target, editor.suggestions.scores))
        title = f"Link to {editor.unit_names([target])} from"
        editor.pick_unit(title, parents, partial(self._label_and_attach, target=target))

    def _label_and_attach(self, source: str, target: str) -> None:
        self._editor.pick_label(source, target, partial(self._attach, source, target))

    def drawn(self, source: str, target: str) -> None:
        def make(label: str) -> None:
            self._cursor.show(self._link(source, target, label, []).id)

        self._editor.pick_label(source, target, make)

    def _attach(self, source: str, target: str, label: str) -> None:
        """Give the unit a parent in place of those that the model proposed, and move on."""
        proposed = [r.id for r in self._cursor.relations_into(target) if r.by_model]
        made = self._link(source, target, label, proposed)
        self._cursor.go(self._cursor.outline.after(target), Ref("relation", made.id))

    def _link(self, source: str, target: str, label: str, replaced: list[str]) -> Relation:
        editor = self._editor
        dialogue = links.link(editor.dialogue, source, target, label)
        made = links.find_relation(dialogue, source, target, label)
        assert made
        dropped = [id_ for id_ in replaced if id_ != made.id]
        verb = "Confirmed" if made.by_model else "Linked"
        ending = f", in place of {counted(len(dropped), 'unconfirmed link')}" if dropped else ""
        after = links.delete(links.confirm(dialogue, [made.id]), dropped)
        editor.edit("link", after, f"{verb} {Names(dialogue).full(made.id)}{ending}.")
        return made

    def label(self) -> None:
        """Relabel the selected link, take a predicted one, or else start a link to the unit."""
        editor, cursor = self._editor, self._cursor
        ids = cursor.chosen_relations() or self._unless_several(cursor.incoming())
        if ids:
            first = editor.dialogue.relation_by_id[ids[0]]

            def relabel(label: str) -> None:
                self._change("relabel", links.relabel(editor.dialogue, ids, label), ids)

            editor.pick_label(first.source, first.target, relabel)
        elif predicted := cursor.chosen_links():
            self.drawn(*(editor.dialogue.edus[end].id for end in predicted[0][:2]))
        elif not cursor.incoming():
            self.link_from()

    def reverse(self) -> None:
        if ids := self._cursor.chosen_relations() or self._unless_several(self._cursor.incoming()):
            self._change("reverse", links.reverse(self._editor.dialogue, ids), ids)
            self._space.select(*(Ref("relation", id_) for id_ in ids))

    def choose_end(self, end: str) -> None:
        editor, outline = self._editor, self._cursor.outline
        for id_ in self._unless_several(self._cursor.relations()):
            relation = editor.dialogue.relation_by_id[id_]
            other = relation.target if end == "source" else relation.source
            scores = editor.suggestions.scores if end == "source" else None
            ranked = dict(ranked_parents(outline, other, scores)) or dict.fromkeys(outline.order)
            title = f"New {end} of {outline.names.full(id_)}"
            editor.pick_unit(title, ranked, partial(self.move_end, id_, end))

    def move_end(self, id_: str, end: str, unit: str) -> None:
        self._change(f"move {end}", links.move_end(self._editor.dialogue, id_, end, unit), [id_])
        self._cursor.show(id_)

    def _deletable(self) -> list[str]:
        """Selected relations come first, then selected CDUs, then the links into the units."""
        cursor = self._cursor
        # Someone who wants a prediction gone must not lose the gold link beside it.
        if cursor.chosen_links() and not self._space.options.overlay:
            return []
        return cursor.chosen_relations() or cursor.cdus() or cursor.incoming()

    def delete(self) -> None:
        editor, cursor, ids = self._editor, self._cursor, self._deletable()
        before, after = editor.dialogue, links.delete(editor.dialogue, ids)
        named = ", ".join(map(cursor.outline.names.full, ids[:3]))
        more = len(before.annotation) - len(after.annotation) - len(ids[:3])
        editor.edit("delete", after, f"Deleted {named}{f' and {more} more' if more else ''}.")
        if unit := cursor.unit:
            cursor.go(unit)

    def _unless_several(self, ids: list[str]) -> list[str]:
        """The ids, or none and a remark if there are several."""
        if len(ids) > 1:
            self._editor.say(f"That could be {len(ids)} relations: choose one with → or a click.")
            return []
        return ids

    def _change(self, title: str, after: Dialogue, ids: list[str]) -> None:
        still = any(after.relation_by_id[id_].by_model for id_ in ids)
        named = ", ".join(map(Names(after).full, ids[:3]))
        caveat = " It stays the model's until C confirms it." if still else ""
        self._editor.edit(title, after, f"Now {named}.{caveat}")

    def actions(self) -> list[Action]:
        cursor = self._cursor
        act = partial(Action, menu="Annotate", on_canvas=True, enabled=cursor.relations)
        parents = [
            Action(
                f"link.parent{rank + 1}",
                "Link to the parent that carries this digit, and move on",
                partial(self.take_parent, rank),
                keys=[str(rank + 1)],
                enabled=lambda: self._space.questions is None,
                on_canvas=True,
            )
            for rank in range(NEAREST)
        ]
        return [
            *parents,
            act(
                "link.from",
                "&Link from…",
                self.link_from,
                keys=["L"],
                tip="Choose any unit as the parent, and then the label",
                enabled=lambda: cursor.unit,
            ),
            act(
                "link.label",
                "La&bel…",
                self.label,
                keys=["Return", "Enter"],
                tip="Choose the label of the selected link, or of the link into the unit",
                enabled=lambda: cursor.unit or cursor.relations(),
            ),
            act("link.reverse", "&Reverse", self.reverse, keys=["R"]),
            act("link.source", "Move the &source…", partial(self.choose_end, "source"), keys=["S"]),
            act("link.target", "Move the &target…", partial(self.choose_end, "target"), keys=["T"]),
            act(
                "link.delete",
                "&Delete",
                self.delete,
                keys=["Del", "Backspace"],
                tip="The selected link, a CDU with its links, or the links into an EDU",
                enabled=self._deletable,
            ),
        ]
