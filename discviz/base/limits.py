"""Input past these sizes is refused. Each is far above any known corpus."""

# In one dialogue.
MAX_EDUS = 5_000
MAX_CDUS = 5_000
MAX_CDU_DEPTH = 100
MAX_LINKS = 1_000_000
"""Counted with CDUs distributed in full."""
MAX_LABELS = 500

# In one file.
MAX_FILE_BYTES = 256 * 2**20
MAX_OBJECTS = 5_000_000
"""JSON objects and lists, or XML tags. Each takes far more memory than its few bytes."""
MAX_VALUES = 30_000_000
"""JSON values, a table's cells, or scores."""

# In one corpus.
MAX_FILES = 200_000
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_TEXT_BYTES = 2**30
"""The total size of the files that are read, apart from Glozz's."""
MAX_DIALOGUES = 200_000
MAX_LINES = 2_000_000
MAX_PARTS = 2_000_000
"""EDUs, CDUs and links."""

# In one picture.
MAX_DRAWN_LINKS = 3_000
"""The links that distributing CDUs may add to a picture. Scores count those past it too."""
