"""The user's saved work: layers as they were opened, and every edit, in one SQLite file."""

from discviz.project.database import read_corpus
from discviz.project.incoming import Incoming, incoming
from discviz.project.opening import has_work, open_project, update_project
from discviz.project.project import Project, write_project
from discviz.project.revision import Revision, State
from discviz.project.sources import Stamps, read_layers, reread
from discviz.project.sqlite import SUFFIX, is_project

__all__ = [
    "SUFFIX",
    "Incoming",
    "Project",
    "Revision",
    "Stamps",
    "State",
    "has_work",
    "incoming",
    "is_project",
    "open_project",
    "read_corpus",
    "read_layers",
    "reread",
    "update_project",
    "write_project",
]
