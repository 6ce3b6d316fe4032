"""Scores on disk, shared by every process, so that no text is scored twice by one scorer.

It is only a cache: when it cannot be used, that is logged and the scores are computed.
"""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import numpy as np

from discviz.base.errors import logged
from discviz.base.paths import cache_dir
from discviz.discourse.scores import ScoreTable

MAX_BYTES = 512 * 2**20
"""Past this, the scores that were used longest ago are dropped."""

_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, day INTEGER, body BLOB);
"""
_lock = threading.Lock()


@lru_cache(maxsize=1)
def _connection(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(path, timeout=1, check_same_thread=False)
    connection.executescript(_SCHEMA)
    return connection


@contextmanager
def _transaction() -> Iterator[sqlite3.Connection]:
    path = cache_dir() / "scores.sqlite"
    with _lock:
        try:
            with _connection(path) as connection:
                yield connection
        except sqlite3.Error as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                _connection.cache_clear()
                path.unlink()
            raise


def _today() -> int:
    return int(time.time() // 86_400)


def recall(keys: Sequence[bytes]) -> dict[bytes, ScoreTable]:
    found = {}
    with logged(sqlite3.Error, OSError, ValueError), _transaction() as connection:
        for key in keys:
            rows = connection.execute("SELECT day, body FROM scores WHERE key = ?", (key,))
            for day, body in rows.fetchall():
                found[key] = _unpacked(body)
                if day != _today():
                    connection.execute("UPDATE scores SET day = ? WHERE key = ?", (_today(), key))
    return found


def store(tables: Mapping[bytes, ScoreTable]) -> None:
    with logged(sqlite3.Error, OSError), _transaction() as connection:
        rows = ((key, _today(), _packed(table)) for key, table in tables.items())
        connection.executemany("REPLACE INTO scores VALUES (?, ?, ?)", rows)
        size = """SELECT (page_count - freelist_count) * page_size
            FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        oldest = """DELETE FROM scores WHERE rowid IN (SELECT rowid FROM scores
            ORDER BY day, rowid LIMIT (SELECT count(*) / 4 + 1 FROM scores))"""
        while connection.execute(size).fetchone()[0] > MAX_BYTES:
            if not connection.execute(oldest).rowcount:
                break


def _packed(table: ScoreTable) -> bytes:
    """A line of JSON, and then the arrays' bytes end to end."""
    root = np.zeros(0) if table.root is None else table.root
    header = json.dumps([table.size, len(table.attach), len(root), table.labels, table.origin])
    arrays = table.sources, table.targets, table.attach, root, table.label_scores
    kinds = zip(arrays, ("<i2", "<i2", "<f8", "<f8", "<f4"), strict=True)
    return b"".join(
        [header.encode(), b"\n", *(np.asarray(array, k).tobytes() for array, k in kinds)]
    )


def _unpacked(body: bytes) -> ScoreTable:
    header, _, data = body.partition(b"\n")
    size, rows, roots, labels, origin = json.loads(header)
    ends = np.frombuffer(data, "<i2", 2 * rows).astype(np.intp)
    chances = np.frombuffer(data, "<f8", rows + roots, 4 * rows).copy()
    by_label = np.frombuffer(data, "<f4", offset=12 * rows + 8 * roots).reshape(rows, len(labels))
    root = chances[rows:] if roots else None
    return ScoreTable(
        size, ends[:rows], ends[rows:], chances[:rows], tuple(labels), by_label.copy(), root, origin
    )
