"""Opening and saving in any format, the project file included."""

from discviz.formats import load

__all__ = ["load"]
