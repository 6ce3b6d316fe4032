"""Commands that work with the decoder: accept, confirm, pin, forbid and complete."""

from dataclasses import replace
from functools import partial

from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue, Link, Pin
from discviz.discourse.edits import links
from discviz.gui.common.actions import Action
from discviz.gui.editing.editor import Commands, Editor
from discviz.gui.jobs.job import Job
from discviz.structure.distribution import confirmed
from discviz.workbench.proposals import (
    completion,
    in_inventory,
    with_head_links,
    with_predicted_cdus,
)


class DecoderCommands(Commands):
    """The actions that take links from a lane, or steer the decoder."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._completing = Job()

    # Accepting

    def _acceptable(self) -> tuple[list[Link], list[str]]:
        """The predicted links and CDUs that are selected, or lie at the selected units."""
        cursor, prediction = self._cursor, self._cursor.prediction
        if not (prediction and self._space.selection):
            return [], []
        made = {mark.link for mark in prediction.marks if mark.predicted is not None}
        wanted = self._new([link for link in cursor.chosen_links() if link in made], by_label=True)
        wanted += self._new(cursor.predicted_into_units())
        cdus = []
        if sdrs := prediction.sdrs:
            chosen = {ref.id for ref in self._space.selection if ref.kind == "predicted_cdu"}
            selected = set(cursor.units())
            cdus = [c.id for c in sdrs.cdus if c.id in chosen or selected.intersection(c.members)]
        return wanted, cdus

    def _new(self, predicted: list[Link], *, by_label: bool = False) -> list[Link]:
        """The links whose ends the annotation does not link or, `by_label`, not with that label."""
        picture = self._space.presenter.picture
        present = set(picture.graph if picture else ())
        if by_label:
            return [link for link in predicted if link not in present]
        pairs = {(link.source, link.target) for link in present}
        return [link for link in predicted if (link.source, link.target) not in pairs]

    def accept(self) -> None:
        units = self._cursor.units()
        self._add(*self._acceptable())
        if len(units) == 1:
            self._cursor.go(self._cursor.outline.after(units[0]))

    def accept_all(self) -> None:
        if prediction := self._cursor.prediction:
            made = [mark.link for mark in prediction.marks if mark.predicted is not None]
            cdus = list(prediction.sdrs.cdu_by_id) if prediction.sdrs else []
            self._add(self._new(made), cdus)

    def _add(self, wanted: list[Link], cdus: list[str]) -> None:
        prediction, dialogue = self._cursor.prediction, self._editor.dialogue
        decoded = prediction and self._space.presenter.decoded(prediction.title)
        wanted = in_inventory(wanted, decoded.scores if decoded else None, self._space.inventory)
        if prediction and prediction.sdrs:
            after = with_predicted_cdus(dialogue, wanted, prediction.sdrs, cdus)
        elif self._space.distribution == "head":
            after = with_head_links(dialogue, wanted)
        else:
            after = links.accept(dialogue, wanted)
        self._edit_and_report("accept", after)

    def _edit_and_report(self, title: str, after: Dialogue) -> None:
        before = self._editor.dialogue
        added = _amount(
            len(after.relations) - len(before.relations), len(after.cdus) - len(before.cdus)
        )
        remark = f"Added {added}, marked as the model's until you confirm (C)."
        self._editor.edit(title, after, remark if added else "The model has nothing to add there.")

    def complete(self) -> None:
        space, dialogue = self._space, self._editor.dialogue

        def arrive(found: list[Link]) -> None:
            if space.dialogue is dialogue and not space.blind:
                self._edit_and_report("complete", with_head_links(dialogue, found))
            else:
                self._editor.say("The dialogue changed meanwhile, so nothing was completed.")

        scorer = space.system.suggestion_scorer(space.layers, dialogue)
        work = partial(completion, dialogue, space.system, scorer, space.inventory)
        job = Job(arrive, title="Completing")
        self._completing = space.jobs.on_thread(job, work, self._completing)

    # Confirming

    def _unconfirmed(self) -> list[str]:
        return [part.id for part in self._editor.dialogue.annotation if part.by_model]

    def _confirmable(self) -> list[str]:
        cursor = self._cursor
        selected = {*cursor.chosen_relations(), *cursor.incoming(), *cursor.cdus()}
        return [id_ for id_ in self._unconfirmed() if id_ in selected]

    def confirm(self) -> None:
        units = self._cursor.units()
        self._confirm(self._confirmable())
        if len(units) == 1 and self._unconfirmed():
            self._cursor.next_to_do()

    def _confirm(self, ids: list[str]) -> None:
        dialogue = self._editor.dialogue
        cdus = sum(id_ in dialogue.cdu_by_id for id_ in ids)
        remark = f"Confirmed {_amount(len(ids) - cdus, cdus)}."
        self._editor.edit("confirm", links.confirm(dialogue, ids), remark)

    def discard(self) -> None:
        dialogue = self._editor.dialogue
        self._editor.edit("discard", confirmed(dialogue), "Discarded what was unconfirmed.")

    # Pins

    def _pinnable(self) -> list[Link]:
        cursor, picture = self._cursor, self._space.presenter.picture
        if self._space.blind or not picture:
            return []
        edges = [ref.link for ref in self._space.selection if ref.link]
        if chosen := {ref.id for ref in self._space.selection if ref.kind == "relation"}:
            edges += (link for link, at in picture.graph.items() if chosen & set(at.relations))
        return edges or cursor.predicted_into_units()

    def pin(self, forbid: bool) -> None:
        dialogue = self._editor.dialogue
        pins = [
            Pin(r.source, r.target, r.label if r.label and not forbid else None, forbid)
            for r in dialogue.relations_of(self._pinnable())
        ]
        after = links.toggle_pins(dialogue, pins)
        title, verb = ("forbid", "Forbade") if forbid else ("pin", "Pinned")
        if pins[-1] not in after.pins:
            verb = "Lifted"
        names = self._cursor.outline.names
        named = ", ".join(
            f"{names.unit(pin.source)} → {names.unit(pin.target)}" for pin in pins[:3]
        )
        self._editor.edit(title, after, f"{verb} {named}.")

    def unpin(self) -> None:
        self._editor.edit("lift pins", replace(self._editor.dialogue, pins=()))

    def actions(self) -> list[Action]:
        cursor, space = self._cursor, self._space
        act = partial(Action, menu="Annotate", on_canvas=True)
        more = partial(Action, menu="Annotate/&Whole dialogue", on_canvas=True)
        return [
            act(
                "model.accept",
                "&Accept the prediction",
                self.accept,
                keys=["A"],
                tip="Add the selected predicted links and CDUs, or those at the selected units",
                enabled=lambda: cursor.prediction and (cursor.units() or any(self._acceptable())),
            ),
            act(
                "model.confirm",
                "&Confirm",
                self.confirm,
                keys=["C"],
                tip="Vouch for what the model proposed here, so that it counts as annotation",
                enabled=self._confirmable,
            ),
            act(
                "model.pin",
                "&Pin",
                partial(self.pin, False),
                keys=["P"],
                tip="Make the decoder keep this link; again to lift",
                enabled=self._pinnable,
            ),
            act(
                "model.forbid",
                "&Forbid",
                partial(self.pin, True),
                keys=["F"],
                tip="Make the decoder avoid this link; again to lift",
                enabled=self._pinnable,
            ),
            Action(
                "model.complete",
                "Co&mplete my annotation",
                self.complete,
                "Annotate",
                ["Ctrl+Return", "Ctrl+Enter"],
                "Keep your links fixed, and let the decoder attach the rest",
                lambda: space.dialogue and not space.blind,
            ),
            more(
                "model.accept_all",
                "&Accept all",
                self.accept_all,
                keys=["Shift+A"],
                enabled=lambda: cursor.prediction,
            ),
            more(
                "model.confirm_all",
                "&Confirm all",
                lambda: self._confirm(self._unconfirmed()),
                keys=["Shift+C"],
                enabled=self._unconfirmed,
            ),
            more(
                "model.discard", "&Discard all unconfirmed", self.discard, enabled=self._unconfirmed
            ),
            more(
                "model.unpin",
                "Lift all &pins",
                self.unpin,
                keys=["Shift+P"],
                enabled=lambda: cursor.dialogue.pins,
            ),
        ]


def _amount(relations: int, cdus: int) -> str:
    return " and ".join(counted(n, noun) for n, noun in ((relations, "link"), (cdus, "CDU")) if n)
