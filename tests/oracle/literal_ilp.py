"""The ILP as Perret et al. (2016, section 4) write it, with all a_ij, r_ijk, h_i and c_ki.

It is the tests' oracle and the benchmarks' baseline. Settings that the paper lacks are added in
the plainest way.
"""

from fractions import Fraction
from itertools import product
from math import floor

import highspy
import numpy as np
import pulp

from tests.oracle import checker, rules


def literal_optimum(dialogue, table, settings, inventory, pins=(), roots=1):
    """The best objective; None if no graph is valid."""
    n, labels, turn_of = len(dialogue.edus), inventory.names, dialogue.turns
    edus, kinds = range(n), range(len(labels))
    pairs = list(product(edus, edus))
    s_a, s_r = table.matrix(), np.zeros((n, n, len(labels)))
    for column, label in enumerate(table.labels):
        s_r[table.sources, table.targets, labels.index(label)] = table.label_scores[:, column]
    for i, j in pairs if settings.rules else ():
        s_a[i, j], scores = rules.weighed(settings, dialogue, table, i, j)
        s_r[i, j] = [scores.get(label, 0) for label in labels]

    # Zero scores rule a variable out: as bounds, which cost the baseline less than rows would.
    # What the chain or a pin requires is exempt, and by default takes the commonest label left.
    may_link, may_label, required = s_a > 0, s_r > 0, set()
    for i, j, label in checker.required(dialogue, settings, pins):
        required.add((i, j))
        may_link[i, j] = True
        barred = checker.pinned(dialogue, pins, forbid=True)
        free = [
            k
            for k in kinds
            if (i, j, labels[k]) not in barred
            and not rules.forbids(settings, dialogue, (i, j, labels[k]))
        ]
        if label or not s_r[i, j, free].any():
            may_label[i, j, [labels.index(label)] if label else free[:1]] = True

    model = pulp.LpProblem("paper", pulp.LpMaximize)
    a = {
        (i, j): model.add_variable(f"a_{i}_{j}", 0, int(may_link[i, j]), cat=pulp.LpInteger)
        for i, j in pairs
    }
    r = {
        (i, j, k): model.add_variable(f"r_{i}_{j}_{k}", 0, int(may_label[i, j, k]), pulp.LpInteger)
        for (i, j), k in product(pairs, kinds)
    }
    if settings.objective == "paper":
        model += pulp.lpSum(s_a.item(pair) * a[pair] for pair in a) + pulp.lpSum(
            s_r.item(triple) * r[triple] for triple in r
        )
    elif settings.rules:
        model += pulp.lpSum(
            checker.link_worth(dialogue, table, settings, pins, i, j, labels[k]) * r[i, j, k]
            for i, j, k in r
        )
    else:
        model += pulp.lpSum((s_a.item(pair) - settings.threshold) * a[pair] for pair in a)

    if settings.single_root:
        h = [model.add_variable(f"h_{i}", cat=pulp.LpBinary) for i in edus]
        model += pulp.lpSum(h) == roots
        for j in edus:
            model += n * h[j] + pulp.lpSum(a[i, j] for i in edus) >= 1
            model += n * h[j] + pulp.lpSum(a[i, j] for i in edus) <= n

    # Without the turn constraint a cycle can pass through any EDUs, so all share one order.
    group_of = turn_of if settings.turn else [0] * n
    c = {
        (k, i): model.add_variable(f"c_{k}_{i}", 1, group_of.count(k), cat=pulp.LpInteger)
        for k, i in product(set(group_of), edus)
    }
    for i, j in pairs:
        if i != j and group_of[i] == group_of[j]:
            model += c[group_of[i], j] <= c[group_of[i], i] - 1 + n * (1 - a[i, j])
        if i == j or (settings.turn and i > j and turn_of[i] != turn_of[j]):
            model += a[i, j] == 0
        if settings.window is not None and abs(i - j) > settings.window:
            model += a[i, j] == 0
        model += pulp.lpSum(r[i, j, k] for k in kinds) == a[i, j]

    if settings.density is not None:
        model += pulp.lpSum(a.values()) <= floor(Fraction(str(settings.density)) * (n - 1))
    if settings.extra_links is not None:
        model += pulp.lpSum(a.values()) <= n - 1 + settings.extra_links
    for i in edus:
        if settings.max_out is not None:
            model += pulp.lpSum(a[i, j] for j in edus) <= settings.max_out
        if settings.max_in is not None:
            model += pulp.lpSum(a[j, i] for j in edus) <= settings.max_in

    for rule in settings.rules:
        matching = [(i, j, k) for i, j, k in r if rules.matches(rule, dialogue, (i, j, labels[k]))]
        if rule.kind == "forbid" and rule.value:
            model += pulp.lpSum(r[link] for link in matching) == 0
        if rule.kind in rules.CAPPED_END and rule.value is not None:
            end = rules.CAPPED_END[rule.kind]
            for edu in edus:
                model += pulp.lpSum(r[link] for link in matching if link[end] == edu) <= rule.value

    for pair in required:
        model += a[pair] == 1
    for forbid in (False, True):
        for i, j, label in checker.pinned(dialogue, pins, forbid):
            model += (r[i, j, labels.index(label)] if label else a[i, j]) == int(not forbid)

    if settings.right_frontier != "off":
        coordinating = [k for k in kinds if inventory.labels[k].coordinating]
        for i, j in pairs:
            speaks_again = dialogue.speakers[i] in dialogue.speakers[i + 1 : j]
            if settings.right_frontier == "plain" or speaks_again:
                for between in range(i + 1, j):
                    for earlier in range(i):
                        model += a[i, j] + a[earlier, between] <= 1
                    model += a[i, j] + pulp.lpSum(r[i, between, k] for k in coordinating) <= 1

    model.solve(pulp.HiGHS(msg=False, gapRel=0, gapAbs=1e-7, threads=1))
    status = model.solverModel.getModelStatus()
    if status == highspy.HighsModelStatus.kInfeasible:
        return None
    assert status == highspy.HighsModelStatus.kOptimal
    return pulp.value(model.objective) or 0.0
