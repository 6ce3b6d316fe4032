"""Clearing a project of its past, so that the file itself can be given to someone."""

from dataclasses import replace

from discviz.base.errors import DiscvizError
from discviz.discourse.layers import Layer
from discviz.discourse.text import Text
from discviz.project import registry
from discviz.project.exporting import corpus_of, without_past
from discviz.project.project import Project
from discviz.project.renaming import with_public_ids
from discviz.project.state import State


def check_may_forget(project: Project) -> None:
    if project.is_handout:
        raise DiscvizError("A hand-out needs its history, to show what has been done in it.")
    if not project.named:
        raise DiscvizError("Save the project under a name first, since no corpus will lead to it.")
    if project.state.conflicts:
        raise DiscvizError("Answer the conflicts and proposals first, since they quote the past.")


def as_if_just_opened(state: State) -> State:
    """The present text and layers, without earlier words or ties to files. Any thread may call."""
    transcripts = state.text.transcripts.items()
    text = Text({name: tuple(map(state.text.now, lines)) for name, lines in transcripts})
    layers = {}
    for name, layer in state.layers.items():
        corpus = without_past(with_public_ids(corpus_of(state, name, layer.author), state))
        dialogues = tuple(replace(each, first_words=()) for each in corpus.dialogues)
        corpus = replace(corpus, dialogues=dialogues, path=None, person="")
        origin = layer.origin._replace(follows=False, kept=(), own=True)
        layers[name] = Layer(name, corpus, layer.author, origin)
    return replace(state, source=None, text=text, layers=layers, renamings=())


def forget_past(project: Project, state: State) -> None:
    """Replace all that the project holds by `state`, which is from `as_if_just_opened`."""
    project.start_afresh(state)
    registry.unregister(project.path)
