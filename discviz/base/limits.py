"""Input past these sizes is refused. Each is far above any known corpus."""

MAX_FILE_BYTES = 256 * 2**20
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_EDUS = 5_000
MAX_CDU_DEPTH = 100
MAX_FILES = 200_000
MAX_LABELS = 500
