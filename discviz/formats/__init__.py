"""Reading and writing corpora: one module a format."""

from discviz.formats.loading import load, load_layers
from discviz.formats.omissions import losses
from discviz.formats.saving import FORMATS, save

__all__ = ["FORMATS", "load", "load_layers", "losses", "save"]
