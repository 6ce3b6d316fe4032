"""The command line: one module a command, each with a function `command`."""

import io
import sys
from collections import Counter
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from discviz.base.errors import DiscvizError
from discviz.base.files import naming
from discviz.base.process import prepare_process
from discviz.base.scratch import tidy_up
from discviz.cli._terminal import escaped_output

if TYPE_CHECKING:
    import typer

_COMMANDS = [module.name for module in iter_modules(__path__) if not module.name.startswith("_")]
_ONCE_ONLY = {
    "--predictions": "to set several files side by side, use `discviz compare GOLD FILE FILE`",
    "--labels": "put all the labels into one file",
    "--split": "put all the names into one file",
    "--where": "put all the terms into one pattern",
    "--by": "run the command once for each",
    "--against": "two parsers are compared at a time",
    "--dialogue": "--all draws every dialogue",
    "--fields": "join the roles with commas",
    "--dialogues-by": "join the rules with commas",
    "--count": "join the words with commas",
}


def unknown(word: str) -> DiscvizError:
    """The error for a first argument that is neither a command nor a path."""
    near = get_close_matches(word.lower(), _COMMANDS, n=1)
    advice = f"did you mean `discviz {near[0]}`?" if near else "see `discviz --help`"
    return DiscvizError(f"{word}: no such file, folder or command; {advice}")


def build_app() -> "typer.Typer":
    import typer

    from discviz.cli._option_groups import with_option_groups

    app = typer.Typer(
        help="See, decode and correct the discourse structure of dialogue. "
        "`discviz` or `discviz PATH` opens the window.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    # Commands import their heavy parts when they run, so that listing them is quick.
    for name in _COMMANDS:
        app.command(name)(with_option_groups(import_module(f"{__name__}.{name}").command))
    return app


def _with_command(arguments: list[str]) -> list[str]:
    """`discviz PATH` stands for `discviz open PATH`."""
    if arguments and arguments[0] in ("-h", "--help", *_COMMANDS):
        return arguments
    # A lone word is left to `open`, which may still hold the work on a corpus that is gone.
    if (
        len(arguments) > 1
        and arguments[0].isalpha()
        and not arguments[1].startswith(("--layer", "--fields", "--encoding", "--dialogues-by"))
    ):
        with naming(path := Path(arguments[0])):
            if not path.exists():
                raise unknown(arguments[0])
    return ["open", *arguments]


def _refuse_repeats(arguments: list[str]) -> None:
    """Typer would keep only the last value of a repeated option, where the user means both."""
    given = Counter(argument.partition("=")[0] for argument in arguments)
    for option, advice in _ONCE_ONLY.items():
        if given[option] > 1 and (arguments[0], option) != ("compare", "--predictions"):
            raise DiscvizError(f"{option} can be given only once; {advice}")


def _run(arguments: list[str]) -> None:
    command, *rest = arguments
    if command == "open" and len(rest) <= 1 and not any(word.startswith("-") for word in rest):
        # There is no option to parse, and the window comes sooner without the parser.
        from discviz.cli._window import open_window

        sys.exit(open_window(Path(rest[0]) if rest else None))
    build_app()(arguments, prog_name="discviz")


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit with its status."""
    prepare_process()
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if arguments == ["--version"]:
        from importlib.metadata import version

        print(f"discviz {version('discviz')}")
        sys.exit(0)
    tidy_up()
    with escaped_output():
        try:
            _refuse_repeats(arguments)
            _run(_with_command(arguments))
        except DiscvizError as error:
            print(f"discviz: {error}", file=sys.stderr)
            sys.exit(2)
