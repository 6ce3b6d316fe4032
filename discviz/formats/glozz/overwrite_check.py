"""Telling whether an export would replace work that it does not itself hold."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from discviz.base.errors import WouldReplace, logged
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import is_placeholder
from discviz.formats.glozz import markup
from discviz.formats.glozz.document import GlozzDocument
from discviz.formats.glozz.text import decode_text, parse_in_code_points
from discviz.formats.reading import Fault


def check_nothing_lost(
    corpus: Corpus, place: Path, old: Mapping[Path, bytes], new: Mapping[Path, bytes]
) -> None:
    """Refuse to put the `new` files in place of the `old`, unless they say the same.

    Predictions may replace predictions for the same text, as long as nobody has worked on those.
    """
    # Compared decoded, since an earlier export may have emoji where this one has boxes.
    texts = {_decoded(content) for path, content in new.items() if path.suffix == ".ac"}
    predicted_again = set()
    for path in old:
        text = old.get(path.with_suffix(".ac"), b"")
        if corpus.record and _decoded(text) in texts and _is_untouched_prediction(old[path], text):
            predicted_again |= {(path.parent.name, path.stem), (markup.UNANNOTATED, path.stem)}
    for path in sorted(old, key=lambda path: path.suffix):
        if (
            old[path] == new.get(path)
            or path.suffix == ".aam"
            or (path.parent.name, path.stem) in predicted_again
            or _are_equivalent(path, old, new)
        ):
            continue
        name = path.relative_to(place) if place in path.parents else path.name
        raise WouldReplace(place, name)


def _is_untouched_prediction(content: bytes, text: bytes) -> bool:
    with logged(Fault, UnicodeError):
        document = GlozzDocument(parse_in_code_points(content, text), decode_text(text))
        reviewed = any(markup.REVIEWED in one.features for one in document.dialogue_units)
        if reviewed or not document.record:
            return False
        return all(
            document.split_marks(one)[1]
            and one.element.findtext("metadata/author") == markup.AUTHOR
            and one.element.findtext("metadata/lastModifier") == "n/a"
            for one in (*document.relations, *document.cdus)
        )
    return False


def _decoded(text: bytes) -> str | None:
    with logged(UnicodeError):
        return decode_text(text)
    return None


def _are_equivalent(path: Path, old: Mapping[Path, bytes], new: Mapping[Path, bytes]) -> bool:
    """Whether the old and the new file at a path say the same, though their bytes differ."""
    if path not in new:
        return False
    if path.suffix == ".ac":
        return _decoded(old[path]) == _decoded(new[path])
    text = new.get(path.with_suffix(".ac"), b"")
    old_text = old.get(path.with_suffix(".ac"), text)
    with logged(Fault, UnicodeError):
        return _annotations(old[path], old_text) == _annotations(new[path], text)
    return False


def _annotations(content: bytes, text: bytes) -> Counter[object]:
    """A file's annotations, without the ids, dates and blank features that vary between exports."""
    found = markup.annotations(parse_in_code_points(content, text))
    places = {one.id: (one.type, *one.offsets) for one in found if one.kind == "unit"}
    members = {one.id: tuple(map(places.get, one.references)) for one in found}
    return Counter(
        (
            one.type,
            *one.offsets,
            *(places.get(id_) or members.get(id_) for id_ in one.references),
            frozenset(
                (name, value)
                for name, value in one.features
                if name != markup.DIALOGUE_ID and not is_placeholder(value)
            ),
        )
        for one in found
    )
