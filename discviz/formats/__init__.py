"""Reading and writing corpora: one module a format."""

from discviz.formats.format import FORMATS, discover, format_of, readable_suffixes
from discviz.formats.loading import load, load_layers
from discviz.formats.omissions import losses
from discviz.formats.saving import save

__all__ = ["FORMATS", "format_of", "load", "load_layers", "losses", "readable_suffixes", "save"]

discover(__name__)
