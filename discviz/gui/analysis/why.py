"""Why the selected link is or is not predicted, and what forcing the opposite would do."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from html import escape

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QTextBrowser, QToolButton, QVBoxLayout, QWidget

from discviz.analysis.explanation import Explanation, explain
from discviz.analysis.matching import match, tally
from discviz.base.progress import Progress, stopped
from discviz.discourse.dialogue import Link
from discviz.gui.analysis.lanes import Lanes, lane, with_lanes
from discviz.gui.common.widgets import ElidedLabel, named, plain_label
from discviz.gui.workspace.live import Decoded
from discviz.gui.workspace.workspace import Workspace
from discviz.layout.picture import Picture, Ref
from discviz.structure.distribution import gold_graph

_HINT = "Select a link, or two EDUs, to see why it is or is not predicted."
_FEATURES = 5


@dataclass(frozen=True)
class Answer:
    decoded: Decoded
    explanation: Explanation
    features: dict[str | None, list[tuple[str, float]]]
    """For the link under None; or for each of two labels, since either can explain a mix-up."""


def _answer(decoded: Decoded, link: Link, progress: Progress) -> Answer:
    request = decoded.request
    dialogue, parser = request.dialogue, request.parser
    found = explain(
        dialogue,
        decoded.scores,
        request.settings,
        parser.inventory,
        link,
        pins=dialogue.pins,
        result=decoded.result,
        cancelled=partial(stopped, progress),
    )
    features = {}
    if dialogue.scores is None:
        weigh = partial(parser.model.weighty_features, dialogue, request.distribution, *link[:2])
        labels = (found.rivals[0].label, link.label) if found.cause == "label" else (None,)
        features = {label: weigh(label)[:_FEATURES] for label in labels}
    return Answer(decoded, found, features)


def selected_link(space: Workspace) -> Link | None:
    """The link that the selection means. Of a mislabelled one, it is gold's that needs a reason."""
    picture, decoded, refs = space.live.picture, space.live.decoded, space.selection
    if not (picture and decoded and refs) or decoded.result.status == "impossible":
        return None
    ref, position = refs[0], picture.dialogue.position
    if ref.link:
        pair = ref.link[:2]
        rivals = [link for link in picture.graph if link[:2] == pair]
        return ref.link if ref.link in rivals or not rivals else rivals[0]
    if ref.kind == "relation":
        edges = (link for link, origin in picture.graph.items() if ref.id in origin.relations)
        return next(edges, None)
    if len(refs) == 2 and all(each.id in position for each in refs):
        source, target = (position[each.id] for each in refs)
        labels = decoded.scores.ranked_labels(source, target)
        return Link(source, target, labels[0][0] if labels else space.inventory.commonest)
    return None


def _lines(answer: Answer, picture: Picture) -> list[tuple[str, str]]:
    found, scores, short = answer.explanation, answer.decoded.scores, picture.inventory.short

    def named(links: Iterable[Link], sign: str = "") -> list[str]:
        return [f"{sign}{s + 1}→{t + 1} {short(label)}" for s, t, label in sorted(links)]

    def place(score: float, rank: tuple[int, int] | None) -> str:
        return f"{score:.0%}, rank {rank[0]} of {rank[1]}" if rank else "unscored"

    def strength(link: Link) -> float:
        if found.cause == "label":
            return dict(scores.ranked_labels(*link[:2])).get(link.label, 0.0)
        return scores.attachment(*link[:2])

    unsure = "" if found.proven else " (Not proven: the time limit was reached.)"
    link, label = place(found.attach, found.rank), place(found.label_score, found.label_rank)
    lines = [("Cause", found.reason + unsure), ("Scores", f"link {link}; label {label}")]
    if found.rivals:
        rivals = ", ".join(f"{named([each])[0]} {strength(each):.0%}" for each in found.rivals)
        lines.append(("Runner-up" if found.predicted else "Lost to", rivals))
    for name, weights in answer.features.items():
        if features := "; ".join(f"{feature} ({weight:+.1f})" for feature, weight in weights):
            lines.append((f"Features of {short(name)}" if name else "Features", features))
    if what_if := found.what_if:
        text = what_if.result.message
        if what_if.result.status != "impossible":
            text = ", ".join(named(what_if.added, "+") + named(what_if.removed, "−"))
            text += f"; costs {what_if.cost:.2f} of the objective" if what_if.cost > 0.005 else ""
            if gold := gold_graph(picture.dialogue, picture.distribution, picture.inventory):
                before, after = (
                    tally(match(gold, result.links, scores.size)).labelled.f1
                    for result in (answer.decoded.result, what_if.result)
                )
                text += f"; labelled F1 here {before:.2f} to {after:.2f}"
        lines.append(("If forbidden" if found.predicted else "If forced", text))
    return lines


class Why(QWidget):
    def __init__(self, workspace: Workspace, lanes: Lanes) -> None:
        super().__init__()
        self._workspace, self._lanes = workspace, lanes
        self._asked: tuple[Decoded | None, Link | None] | None = None
        self.answer: Answer | None = None
        self.heading = ElidedLabel()
        self.what_if = QToolButton()
        self.what_if.setText("What if")
        self.what_if.setCheckable(True)
        self.what_if.setToolTip("Draw the graph with this link forced in, or kept out")
        self.what_if.toggled.connect(self._show_what_if)
        self.text = named(QTextBrowser(), "Why")
        self.reminder = plain_label("Under the current settings:", wrap=False)
        """For when the lanes in sight need not be the prediction that is explained."""
        self.reminder.hide()
        top = QHBoxLayout()
        top.addWidget(self.heading, 1)
        top.addWidget(self.what_if)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addLayout(top)
        column.addWidget(self.reminder)
        column.addWidget(self.text)
        for signal in (workspace.selected, workspace.live.changed, workspace.edited):
            signal.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self.what_if.setChecked(False)

    def _follow(self) -> None:
        space = self._workspace
        decoded, link = asked = (
            space.live.decoded,
            selected_link(space) if self.isVisible() else None,
        )
        if asked == self._asked:
            return
        self._asked, self.answer = asked, None
        self.what_if.setChecked(False)
        self.what_if.setEnabled(False)
        space.worker.cancel("why")
        self.heading.setText("Why")
        self.text.setPlainText("Decoding again…" if link else _HINT)
        if decoded and link:
            work = partial(_answer, decoded, link)
            space.worker.submit("why", work, self._arrive, failed=self.text.setPlainText)

    def _arrive(self, answer: Answer) -> None:
        picture, found = self._workspace.live.picture, answer.explanation
        if not picture:
            return
        self.answer = answer
        source, target, label = found.link
        question = "Why" if found.predicted else "Why not"
        self.heading.setText(
            f"{question} {source + 1}→{target + 1} {picture.inventory.short(label)}?"
        )
        lines = (f"<b>{name}:</b> {escape(text)}" for name, text in _lines(answer, picture))
        self.text.setHtml("<br>".join(lines))
        self.what_if.setEnabled(bool(found.what_if and found.what_if.result.status != "impossible"))

    def _show_what_if(self, shown: bool) -> None:
        if shown and self.answer:
            self._lanes.set("what if", partial(_what_if, self.answer))
            self._workspace.revealed.emit(Ref("predicted", "", self.answer.explanation.link, 1))
        else:
            self._lanes.set("what if", None)


def _what_if(answer: Answer, picture: Picture) -> Picture:
    found, asked = answer.explanation, answer.decoded.request.dialogue
    if not found.what_if or (asked.id, asked.edus) != (picture.dialogue.id, picture.dialogue.edus):
        return picture
    source, target, _ = found.link
    caption = f"{source + 1}→{target + 1} {'forbidden' if found.predicted else 'forced'}"
    forced = lane(picture, "What if", caption, found.what_if.result.links)
    changes = replace(forced, added=found.what_if.added, removed=found.what_if.removed)
    return with_lanes(picture, picture.predictions[0], changes)
