"""The command line: one module a command, each with a function `command`."""

import io
import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from discviz.base.errors import DiscvizError
from discviz.base.process import prepare_process


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="See, decode and correct the discourse structure of dialogue. "
        "`discviz` or `discviz PATH` opens the window.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    # Commands import their heavy parts when they run, so that listing them is quick.
    for module in iter_modules(__path__):
        if not module.name.startswith("_"):
            app.command(module.name)(import_module(f"{__name__}.{module.name}").command)
    return app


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
    app = build_app()
    known = {"-h", "--help", *(command.name for command in app.registered_commands)}
    if not arguments or arguments[0] not in known:
        arguments = ["open", *arguments]
    try:
        app(arguments, prog_name="discviz")
    except DiscvizError as error:
        print(f"discviz: {error}", file=sys.stderr)
        sys.exit(2)
