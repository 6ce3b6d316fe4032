"""How the user says that files are to be read.

All of it travels in one mapping, `Corpus.fields`, which a project remembers: the field that plays
each role in records, and the two options here, which hold for any chat.
"""

from collections.abc import Mapping

from discviz.base.errors import DiscvizError
from discviz.formats.cutting import rules_in

ENCODING = "encoding"
DIALOGUES_BY = "dialogues_by"
_OPTIONS = ENCODING, DIALOGUES_BY


class ChoiceNeeded(DiscvizError):
    """The file would open if the user said how to read it."""


def with_options(
    roles: Mapping[str, str], encoding: str | None, dialogues_by: str | None
) -> dict[str, str]:
    """The roles and options as one mapping. A mistyped option is refused here, before reading."""
    fields = dict(roles)
    if encoding:
        try:
            "".encode(encoding)
        except (LookupError, ValueError) as error:
            advice = "try one such as cp1252, latin-1, shift_jis or gb18030"
            raise DiscvizError(f"{encoding!r} is no known encoding; {advice}") from error
        fields[ENCODING] = encoding
    if dialogues_by:
        rules_in(dialogues_by)
        fields[DIALOGUES_BY] = dialogues_by
    return fields


def options_in(fields: Mapping[str, str]) -> dict[str, str]:
    return {key: fields[key] for key in _OPTIONS if key in fields}


def roles_in(fields: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in fields.items() if key not in _OPTIONS}


def updated_choices(earlier: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    """The earlier choices, updated by the given ones. Giving any role replaces all the roles."""
    return {**(options_in(earlier) if roles_in(given) else earlier), **given}
