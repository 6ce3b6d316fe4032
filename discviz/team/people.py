"""Which layers are people's work, and whose."""

from collections.abc import Iterable, Sequence

from discviz.discourse.dialogue import PROPOSED_BY, Dialogue, feature
from discviz.discourse.layers import Layer
from discviz.formats.replies import REPLIES
from discviz.project.sources.layers import BEST, has_own_links

_CAMPAIGN = "campaign "


def identity_in(campaign: str, name: str, corrects: str = "") -> str:
    """The identity of a person's layer. What they correct is apart from their own work."""
    return f"{_CAMPAIGN}{campaign} {name.casefold()}" + (f"\n{corrects}" if corrects else "")


def campaign_of(identity: str) -> str:
    """The campaign that a layer belongs to; empty if it was not handed out."""
    return identity.split()[1] if identity.startswith(_CAMPAIGN) else ""


def handed_to(layers: Iterable[Layer]) -> list[Layer]:
    """The layers of the people who have been handed dialogues."""
    return [layer for layer in layers if campaign_of(layer.origin.identity)]


def underived(layers: Iterable[Layer]) -> list[Layer]:
    """The layers but for gold, the best of each document, and the replies that a chat records."""
    layers = [layer for layer in layers if layer.opened.layer != REPLIES]
    names = {layer.opened.layer for layer in layers}

    def is_mixture(layer: Layer) -> bool:
        unedited = layer.opened.layer == BEST and not layer.corrections
        return unedited and not names.isdisjoint(layer.opened.layers)

    return [layer for layer in layers if not (layer.curated or is_mixture(layer))]


def annotators(layers: Iterable[Layer]) -> list[Layer]:
    """The people's layers: not the bare text, a parser's work, or what is made from the others."""
    return [
        layer
        for layer in underived(layers)
        if layer.origin.assigned or any(map(has_own_links, layer.dialogues))
    ]


def independent_work(layer: Layer, people: Sequence[Layer]) -> list[Dialogue]:
    """The dialogues that a person finished before being shown another's links for their text."""
    if layer.origin.corrects:
        return []
    done = (each for each in layer.dialogues if each.done and not _has_signed_links(each))
    return [it for it in done if all(it.round < shown for shown in rounds_shown(layer, it, people))]


def _has_signed_links(dialogue: Dialogue) -> bool:
    """Only gold and links that were given to correct say who proposed them, in exports too."""
    return any(it.features and feature(it.features, PROPOSED_BY) for it in dialogue.relations)


def rounds_shown(layer: Layer, dialogue: Dialogue, people: Iterable[Layer]) -> list[int]:
    """The rounds in which the layer's person was given another's links for this dialogue."""
    return [
        (other.origin.shown or {}).get(part.id, other.origin.round)
        for other in people
        if other.origin.corrects and other.author.casefold() == layer.author.casefold()
        for part in other.parts_of(dialogue)
    ]
