"""The user's saved work: a corpus as it was opened, and every edit, in one SQLite file."""

from discviz.project.database import SUFFIX, is_project
from discviz.project.project import Project, State, read_corpus, write_project

__all__ = ["SUFFIX", "Project", "State", "is_project", "read_corpus", "write_project"]
