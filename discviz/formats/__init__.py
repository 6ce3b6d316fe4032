"""Reading and writing corpora. Each format is a `Format` record in a module of its own.

A reader gets `Files` and fills in a `Reading`, the corpus so far. It raises a `Fault` for what is
wrong in a file, which becomes one of the corpus's *problems*. *Sources* are bytes kept as they were
read, and *extra* is JSON with the fields that discviz does not use; both are written back. A
*spelling* is a label as a file writes it.

A `Chat` is a list of *messages* that has yet to be *cut* into dialogues. A *notice* is a message
with no speaker, and a *stamp* is a message's date and time as the file writes them. The *account*
counts what became of each line, row or object of a chat's files.
"""

from discviz.formats.format import FORMATS, discover, format_of, readable_suffixes
from discviz.formats.loading import load, load_layers
from discviz.formats.omissions import losses
from discviz.formats.saving import save

__all__ = ["FORMATS", "format_of", "load", "load_layers", "losses", "readable_suffixes", "save"]

discover(__name__)
