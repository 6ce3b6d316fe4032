"""Options that several commands take together.

A command's parameter that has the name of a group stands for all the group's options.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, get_type_hints

import typer

from discviz.base.errors import DiscvizError
from discviz.cli import _shared as shared

if TYPE_CHECKING:
    from discviz.systems.system import System


class DecoderOptions(NamedTuple):
    """A preset, and the options that change it."""

    decoder: Annotated[
        str | None,
        typer.Option("--decoder", metavar="NAME", help="Such as ilp, perret, mst, astar or last."),
    ] = None
    preset: Annotated[
        str, typer.Option("--preset", metavar="NAME", help="best, paper, or one that you saved.")
    ] = "best"
    distribution: shared.DistributionOption = None
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change one decoder setting; repeatable."),
    ] = None
    forbid: Annotated[
        list[str] | None,
        typer.Option(
            "--forbid", metavar="PATTERN", help="Predict no link that matches; repeatable."
        ),
    ] = None
    rules: Annotated[
        list[str] | None,
        typer.Option(
            "--rule",
            metavar="RULE",
            help="weigh(PATTERN)=-1.5, max_in(PATTERN)=1 or max_out(PATTERN)=2; repeatable.",
        ),
    ] = None

    def system(self, model: str | None = None, *, for_file: bool = False) -> "System":
        """`for_file` says that a file has the scores, so that a preset's model is not needed."""
        from discviz.systems.parsing import system_from_options

        if for_file and model:
            raise DiscvizError("--model and --predictions both give the scores; choose one")
        model = "default" if for_file else model
        changes = self.changes or []
        rules = [*(f"forbid({pattern})" for pattern in self.forbid or []), *(self.rules or [])]
        system = system_from_options(
            self.preset, self.distribution, self.decoder, model, changes, rules
        )
        for note in filter(None, (system.settings.unread(changes), *system.settings.notes)):
            shared.warn(note)
        return system


class ParserFile(NamedTuple):
    """A parser's output, if one is given, and how to read it."""

    predictions: Annotated[
        Path | None,
        typer.Option(
            "--predictions", metavar="FILE", help="A parser's scores or links, instead of a model."
        ),
    ] = None
    labels: shared.LabelsOption = None
    read_as: Annotated[
        str | None,
        typer.Option(
            "--read-as",
            metavar="HOW",
            help="For a parser's file: from-1 if it counts EDUs from 1, swapped if it has the "
            "target first, or both with a comma; written scores it as it stands.",
        ),
    ] = None


def _reading_options(
    fields: Annotated[
        str | None,
        typer.Option(
            metavar="ROLE=FIELD,…",
            help="For a table or JSON of an unknown kind, as in "
            "dialogue=thread,speaker=who,text=said.",
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For text that is not Unicode, such as cp1252."),
    ] = None,
    dialogues_by: Annotated[
        str | None,
        typer.Option(
            metavar="HOW",
            help="Cut a chat into dialogues: gap=30m, day, thread, size=40, or several with "
            "commas.",
        ),
    ] = None,
) -> Mapping[str, str]:
    from discviz.formats.options import with_options
    from discviz.formats.records.choice import parse_choice

    return with_options(parse_choice(fields) if fields else {}, encoding, dialogues_by)


_GROUPS: dict[str, Callable[..., object]] = {
    "fields": _reading_options,
    "decoding": DecoderOptions,
    "parser": ParserFile,
}
"""Each group is called with its options, and gives the value of the command's parameter."""


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer is to see it, with each group's options in the group's place."""
    own = _parameters(command)
    groups = {name: _parameters(_GROUPS[name]) for name in own if name in _GROUPS}

    @wraps(command)
    def run(**given: Any) -> None:
        for name, options in groups.items():
            given[name] = _GROUPS[name](**{option: given.pop(option) for option in options})
        command(**given)

    parameters: dict[str, inspect.Parameter] = {}
    for name, parameter in own.items():
        parameters |= groups.get(name, {name: parameter})
    # Typer reads both the signature and the annotations.
    vars(run)["__signature__"] = inspect.Signature(list(parameters.values()))
    run.__annotations__ = {name: each.annotation for name, each in parameters.items()}
    return run


def _parameters(function: Callable[..., object]) -> dict[str, inspect.Parameter]:
    hints = get_type_hints(function, include_extras=True)
    return {
        name: each.replace(kind=each.KEYWORD_ONLY, annotation=hints[name])
        for name, each in inspect.signature(function).parameters.items()
    }
