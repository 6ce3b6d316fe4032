"""Another parser's scores, in a dialogue of a JSON file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from discviz.base.errors import logged
from discviz.base.limits import MAX_LABELS, MAX_VALUES
from discviz.discourse.scores import ScoreTable
from discviz.formats.fields import Fields, Json, as_text
from discviz.formats.reading import Fault, check_count, shown

KEYS = ("scores", "root_scores", "score_scale")
_SCALES = ("probability", "logit", "softmax", "log")
Floats = NDArray[np.float64]


def read(entry: Mapping[str, Any], size: int) -> ScoreTable | None:
    """The table that a dialogue's fields describe, as probabilities; None if it has none."""
    scores = entry.get("scores")
    if scores is None:
        return None
    scale = as_text(entry.get("score_scale"), '"score_scale"').lower() or _SCALES[0]
    if scale not in _SCALES:
        raise Fault(f'"score_scale" is {shown(scale)}, not one of {", ".join(_SCALES)}')
    if isinstance(scores, list) and scores and isinstance(scores[0], list):
        scores = {"attach": scores}
    if isinstance(scores, list):
        pairs, attach, labels, by_label = _sparse(scores, size, scale)
    else:
        pairs, attach, labels, by_label = _dense(Fields(scores, '"scores"').left, size, scale)
    root = None
    if entry.get("root_scores") is not None:
        root = _numbers(entry["root_scores"], (size,), '"root_scores"', scale)
    sources, targets = pairs.T
    if scale == "softmax":
        # Each EDU chooses among its scored parents and the root.
        total = np.full(size, -np.inf) if root is None else root.copy()
        np.logaddexp.at(total, targets, attach)
        total[np.isneginf(total)] = 0
        attach, root = attach - total[targets], None if root is None else root - total
    if scale in ("logit", "softmax") and labels:
        totals = np.logaddexp.reduce(by_label, axis=1, keepdims=True)
        by_label = by_label - np.where(np.isneginf(totals), 0, totals)
    keep = sources != targets
    return ScoreTable(
        size,
        sources[keep],
        targets[keep],
        _probabilities(attach[keep], scale),
        labels,
        _probabilities(by_label[keep], "log" if scale == "logit" else scale).astype(np.float32),
        None if root is None else _probabilities(root, scale),
        origin="Scores of another parser, read from the file",
    )


def _probabilities(values: Floats, scale: str) -> Floats:
    if scale == "probability":
        return np.nan_to_num(values).clip(0, 1)
    logs = -np.logaddexp(0, -values) if scale == "logit" else np.minimum(values, 0)
    return np.asarray(np.exp(logs))


def _numbers(data: Any, shape: tuple[int, ...], what: str, scale: str) -> Floats:
    """An array of scores. `null`, for a pair that is not scored, becomes minus infinity."""
    try:
        cells = np.array(data, dtype=object)
        if cells.shape != shape and (cells.size or 0 not in shape):
            raise Fault(f"{what} must be {' by '.join(map(str, shape))}, one for each EDU")
        unscored = np.equal(cells, np.array(None))
        if cells.ndim == 2:
            np.fill_diagonal(unscored, True)
        values = np.where(unscored, -np.inf, cells).astype(np.float64).reshape(shape)
    except (TypeError, ValueError, OverflowError) as error:
        raise Fault(f"{what} holds something that is not a number") from error
    # Float32 sums overshoot a little.
    low, high = {"probability": (0, 1.0001), "log": (-np.inf, 1e-4)}.get(scale, (-np.inf, 1e300))
    wrong = ~(((values >= low) & (values <= high)) | unscored.reshape(shape))
    if wrong.any():
        index = tuple(np.argwhere(wrong)[0].tolist())
        place = f"{what}{''.join(f'[{i}]' for i in index)}"
        if not np.isfinite(values[index]):
            raise Fault(f"{place} is {'NaN' if np.isnan(values[index]) else 'infinite'}")
        raise Fault(f'{place} is {values[index]:g}, not a {scale} score; see "score_scale"')
    return values


def _sparse(
    entries: list[Any], size: int, scale: str
) -> tuple[NDArray[np.intp], Floats, tuple[str, ...], Floats]:
    rows: dict[tuple[int, int], Json] = {}
    attach = []
    for index, entry in enumerate(entries):
        own = Fields(entry, f"scores[{index}]")
        pair = own.index("x", size), own.index("y", size)
        if pair in rows:
            raise Fault(f"{own.place}the pair {pair[0]}, {pair[1]} is scored twice")
        if entry.get("attach") is None:
            raise Fault(f'{own.place}"attach" is missing')
        attach.append(entry["attach"])
        rows[pair] = Fields(entry.get("labels") or {}, f'scores[{index}]: "labels"').left
    names = list(dict.fromkeys(name for row in rows.values() for name in row))
    check_count(len(names), "labels in its scores", MAX_LABELS)
    check_count(len(names) * len(rows), "label scores", MAX_VALUES)
    columns = [
        _numbers([row.get(name) for row in rows.values()], (len(rows),), f"{name} of scores", scale)
        for name in names
    ]
    return (
        np.array(list(rows), dtype=np.intp).reshape(-1, 2),
        _numbers(attach, (len(rows),), '"attach" of scores', scale),
        tuple(as_text(name, "a label") for name in names),
        np.array(columns).reshape(len(names), len(rows)).T,
    )


def _dense(
    scores: Json, size: int, scale: str
) -> tuple[NDArray[np.intp], Floats, tuple[str, ...], Floats]:
    attach = _numbers(scores.get("attach"), (size, size), 'scores "attach"', scale)
    # A probability of 0 says the same as no score.
    scored = attach > (0 if scale == "probability" else -np.inf)
    matrices = Fields(scores.get("labels") or {}, 'scores "labels"').left
    check_count(len(matrices), "labels in its scores", MAX_LABELS)
    columns = [
        _numbers(matrix, (size, size), f"scores for {name}", scale)[scored]
        for name, matrix in matrices.items()
    ]
    by_label = np.array(columns).reshape(len(matrices), int(scored.sum())).T
    return (
        np.argwhere(scored),
        attach[scored],
        tuple(as_text(n, "a label") for n in matrices),
        by_label,
    )


def relabelled(table: ScoreTable, names: Mapping[str, str], commonest: str) -> ScoreTable:
    """The table with one column for each label, where `names` gives each spelling's label."""
    labels = tuple(dict.fromkeys(names[spelling] for spelling in table.labels))
    unlabelled = ~table.label_scores.any(axis=1)
    if unlabelled.any() and commonest not in labels:
        labels += (commonest,)
    scores = np.zeros((len(table.attach), len(labels)), np.float32)
    for column, spelling in enumerate(table.labels):
        scores[:, labels.index(names[spelling])] += table.label_scores[:, column]
    if unlabelled.any():
        scores[unlabelled, labels.index(commonest)] = 1
    return replace(table, labels=labels, label_scores=scores.clip(0, 1))


def write(table: ScoreTable | None, came_as: Json) -> Json:
    """The fields for a table: those it was read from, unless it has changed since."""
    if table is None:
        return {key: value for key, value in came_as.items() if came_as.get("scores") is None}
    # Reading them fails if EDUs have been split or joined.
    with logged(Fault):
        before = read(came_as, table.size)
        if before and np.array_equal(before.matrix(), table.matrix()):
            return came_as
    rows = zip(
        table.sources.tolist(),
        table.targets.tolist(),
        table.attach.tolist(),
        table.label_scores.tolist(),
        strict=True,
    )
    entries = [
        {
            "x": x,
            "y": y,
            "attach": attach,
            "labels": {
                n: float(f"{s:.7g}") for n, s in zip(table.labels, scores, strict=True) if s
            },
        }
        for x, y, attach, scores in rows
    ]
    return {"scores": entries} | (
        {} if table.root is None else {"root_scores": table.root.tolist()}
    )
