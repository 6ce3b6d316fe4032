from collections import Counter
from typing import Annotated

import typer

from discviz.base.errors import DiscvizError
from discviz.base.words import counted
from discviz.cli import _shared as shared


def command(
    project: shared.ProjectArgument,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD", help="A spelling that is no mention. It can be repeated."),
    ] = None,
    also: Annotated[
        list[str] | None,
        typer.Option(metavar="NICKNAME=SPEAKER", help="Replace this too. It can be repeated."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only list the mentions that would be replaced.")
    ] = False,
    as_json: shared.JsonOption = False,
) -> None:
    """Give every speaker a pseudonym, also where they are mentioned, and print the key.

    JSON: `key`, `mentions`.
    """
    from contextlib import ExitStack, closing

    from discviz.project import renaming
    from discviz.project.project import open_locked, open_read_only

    shared.require_project(project)
    nicknames = {
        nick.strip(): name.strip() for nick, _, name in (it.partition("=") for it in also or ())
    }
    if not all([*nicknames, *nicknames.values()]):
        raise DiscvizError("--also takes NICKNAME=SPEAKER")
    with ExitStack() as stack:
        opened = (
            open_read_only(project)
            if dry_run
            else stack.enter_context(closing(open_locked(project)))
        )
        opened.require_lead("give pseudonyms")
        state = opened.state
        new = renaming.pseudonyms_for(state, keep or (), nicknames)
        found = list(renaming.mentions(state, new))
        if new.names and not dry_run:
            opened.commit(renaming.rename(state, "", new))
            opened.flush()
    key = renaming.key_to_pseudonyms(state) | dict(new.names)
    counts = Counter((each.found, each.new) for each in found)
    lines = [f"{real} is {pseudonym}" for real, pseudonym in key.items()] or ["Nobody speaks."]
    if dry_run:
        lines += (f"{it.before[-40:]}[{it.found} → {it.new}]{it.after[:40]}" for it in found)
    else:
        lines += (f"“{old}” became {now}, {counted(n, 'time')}" for (old, now), n in counts.items())
        lines.append(f"The key stays in {project}. No export or hand-out has it.")
    mentions = [{"found": old, "new": now, "count": n} for (old, now), n in counts.items()]
    shared.emit(as_json, {"key": key, "mentions": mentions}, "\n".join(lines))
