"""Another parser's scores, in a dialogue of a JSON file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from discviz.base.arrays import Floats
from discviz.base.errors import logged
from discviz.base.limits import MAX_LABELS, MAX_VALUES
from discviz.discourse.scores import ScoreTable
from discviz.formats.fields import Fields, Json, as_string
from discviz.formats.reading import Fault, check_count, shown

KEYS = ("scores", "root_scores", "score_scale", "label_order")
_SCALES = ("probability", "logit", "softmax", "log")

_Scores = tuple[NDArray[np.intp], Floats, dict[str, Floats]]
"""The scored pairs of EDUs, each pair's score for being linked, and its score for each label."""


def read(entry: Mapping[str, Any], size: int) -> ScoreTable | None:
    """The table that a dialogue's fields describe, as probabilities; None if it has none."""
    scores = entry.get("scores")
    if scores is None:
        return None
    if isinstance(scores, ScoreTable):
        if scores.size != size:
            raise Fault(f"the scores are for {scores.size} EDUs, not {size}")
        return scores
    scale = as_string(entry.get("score_scale"), '"score_scale"').lower() or _SCALES[0]
    if scale not in _SCALES:
        raise Fault(f'"score_scale" is {shown(scale)}, not one of {", ".join(_SCALES)}')
    scores = _as_matrices(scores, entry.get("label_order"), size, scale)
    if isinstance(scores, list):
        pairs, attach, columns = _sparse(scores, size, scale)
    else:
        pairs, attach, columns = _dense(Fields(scores, '"scores"').rest, size, scale)
    labels = tuple(as_string(name, "a label") for name in columns)
    by_label = np.array(list(columns.values())).reshape(len(columns), len(attach)).T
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


def _as_matrices(scores: Any, order: Any, size: int, scale: str) -> Any:
    """Arrays as `{"attach": matrix, "labels": {name: matrix}}`. Other forms stay as they are."""
    if _axes(scores) == 3 and size:
        return _joint(scores, order, size, scale)
    if _axes(scores) > 1 or isinstance(scores, np.ndarray):
        return {"attach": scores}
    if isinstance(scores, dict) and _axes(scores.get("labels")) == 3 and size:
        matrices = _matrices(scores["labels"], order, size, scale)
        return scores | {"labels": {name: it for name, it in matrices.items() if name}}
    return scores


def _axes(data: Any) -> int:
    """The number of axes of an array, or of nested lists."""
    if isinstance(data, list):
        return 1 + _axes(data[0]) if data else 1
    return data.ndim if isinstance(data, np.ndarray) else 0


def _matrices(data: Any, order: Any, size: int, scale: str) -> dict[str, Floats]:
    """A matrix for each label, from sources by targets by labels. "" is the name for no link."""
    count = len(data[0][0]) if len(data) and len(data[0]) else 0
    if not isinstance(order, list | tuple) or len(order) != count:
        raise Fault(
            f"the last axis of the scores has {count} labels; list their names in "
            '"label_order" (in Python, labels=), with null (None) for no link'
        )
    names = [as_string(name, "a label") for name in order]
    if len(set(names)) < len(names):
        raise Fault('"label_order" has a label twice')
    values = _numbers(data, (size, size, len(names)), '"scores"', scale)
    return dict(zip(names, np.moveaxis(values, 2, 0), strict=True))


def _joint(data: Any, order: Any, size: int, scale: str) -> Json:
    """Split joint scores of a link and its label into `attach`, and `labels` given the link."""
    matrices = _matrices(data, order, size, scale)
    no_link = matrices.pop("", None)
    joint = np.array(list(matrices.values())).reshape(-1, size, size)
    if scale == "probability":
        joint = joint.clip(0)
        total = joint.sum(axis=0)
        given, attach = joint / np.where(total, total, 1), total.clip(0, 1)
    else:
        total = np.logaddexp.reduce(joint, axis=0)
        given = joint - np.where(np.isneginf(total), 0, total)
        attach = total.clip(None, 0) if scale == "log" else total
        if scale == "logit" and no_link is not None:
            attach = total - np.where(np.isneginf(total), 0, no_link.clip(-1e30))
    certain = np.isclose(total, 0 if scale == "log" else 1, atol=1e-3)
    if scale in ("probability", "log") and size > 2 and certain.sum() == size * (size - 1):
        raise Fault(
            "the labels of every pair sum to 1, which says nothing of which pairs are linked; "
            'give {"attach": matrix, "labels": array}'
        )
    return {"attach": attach, "labels": dict(zip(matrices, given, strict=True))}


def _probabilities(values: Floats, scale: str) -> Floats:
    if scale == "probability":
        return np.nan_to_num(values).clip(0, 1)
    logs = -np.logaddexp(0, -values) if scale == "logit" else np.minimum(values, 0)
    return np.asarray(np.exp(logs))


def _numbers(data: Any, shape: tuple[int, ...], what: str, scale: str) -> Floats:
    """An array of scores. `null`, for a pair that is not scored, becomes minus infinity."""
    try:
        cells = data if isinstance(data, np.ndarray) else np.array(data, dtype=object)
        if cells.shape != shape and (cells.size or 0 not in shape):
            raise Fault(f"{what} must be {' by '.join(map(str, shape))}, one for each EDU")
        unscored = np.zeros(cells.shape, bool)
        if cells.dtype == object:
            unscored = np.equal(cells, np.array(None))
        if cells.ndim > 1 and cells.size:
            unscored[range(len(cells)), range(len(cells))] = True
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


def _sparse(entries: list[Any], size: int, scale: str) -> _Scores:
    """Read a list with an object for each scored pair."""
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
        rows[pair] = Fields(entry.get("labels") or {}, f'scores[{index}]: "labels"').rest
    names = list(dict.fromkeys(name for row in rows.values() for name in row))
    check_count(len(names), "labels in its scores", MAX_LABELS)
    check_count(len(names) * len(rows), "label scores", MAX_VALUES)
    pairs, shape = np.array(list(rows), dtype=np.intp).reshape(-1, 2), (len(rows),)
    columns = {
        name: _numbers([row.get(name) for row in rows.values()], shape, f"{name} of scores", scale)
        for name in names
    }
    return pairs, _numbers(attach, shape, '"attach" of scores', scale), columns


def _dense(scores: Json, size: int, scale: str) -> _Scores:
    """Read `{"attach": matrix, "labels": {name: matrix}}`."""
    attach = _numbers(scores.get("attach"), (size, size), 'scores "attach"', scale)
    # A probability of 0 says the same as no score.
    scored = attach > (0 if scale == "probability" else -np.inf)
    if isinstance(scores.get("labels"), np.ndarray):
        raise Fault('"labels" must be a dict of matrices, or sources by targets by labels')
    matrices = Fields(scores.get("labels") or {}, 'scores "labels"').rest
    check_count(len(matrices), "labels in its scores", MAX_LABELS)
    columns = {
        name: _numbers(matrix, (size, size), f"scores for {name}", scale)[scored]
        for name, matrix in matrices.items()
    }
    return np.argwhere(scored), attach[scored], columns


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
    stated = table.stated and {
        link._replace(label=names[link.label]): extra for link, extra in table.stated.items()
    }
    return replace(table, labels=labels, label_scores=scores.clip(0, 1), stated=stated)


def write(table: ScoreTable | None, as_read: Json) -> Json:
    """The JSON fields for a table: those that it was read from, unless it has changed since."""
    if table is None:
        return {key: value for key, value in as_read.items() if as_read.get("scores") is None}
    # Reading them fails if EDUs have been split or joined.
    with logged(Fault):
        before = read(as_read, table.size)
        if before and np.array_equal(before.matrix(), table.matrix()):
            return as_read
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
    root = {} if table.root is None else {"root_scores": table.root.tolist()}
    return {"scores": entries, **root}
