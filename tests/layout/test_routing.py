"""Free space, the ways of lines and the places of labels, against plain geometry."""

import random
from itertools import combinations, pairwise

import pytest

from discviz.layout.routing import Space, place_label, route
from discviz.layout.shapes import Area

WIDTH = 600


@pytest.fixture(params=range(20))
def rng(request):
    return random.Random(request.param)


def any_area(rng):
    centre = rng.uniform(0, WIDTH), rng.uniform(0, 600)
    return Area.around(centre, rng.uniform(1, 150), rng.uniform(1, 80))


def overlap(one, two):
    across = min(one.right, two.right) - max(one.left, two.left)
    return across > 0 and min(one.bottom, two.bottom) > max(one.top, two.top)


def test_an_area_is_free_unless_it_comes_near_one_that_is_taken(rng):
    taken = [any_area(rng) for _ in range(15)]
    space = Space(WIDTH, taken)
    for area in (any_area(rng) for _ in range(100)):
        assert space.is_free(area) != any(overlap(area, each.grown(1.5)) for each in taken)


def test_what_a_copy_takes_stays_free_in_the_original():
    space, area = Space(WIDTH, [Area(0, 0, 5, 5)]), Area(10, 10, 20, 20)
    (copy := space.copy()).take(area)
    assert space.is_free(area)
    assert not copy.is_free(area)


def test_labels_that_all_want_one_spot_are_placed_apart_and_inside_the_lane(rng):
    nodes = [any_area(rng) for _ in range(8)]
    space, spot = Space(WIDTH, nodes), (rng.uniform(0, WIDTH), rng.uniform(0, 600))
    labels = [place_label([spot], rng.uniform(20, 90), 14, space) for _ in range(20)]
    assert not any(overlap(*two) for two in combinations(labels, 2))
    assert not any(overlap(label, node) for label in labels for node in nodes)
    assert all(it.left >= 0 and it.top >= 0 and it.right <= WIDTH for it in labels)


def test_a_line_joins_its_ends_and_passes_through_no_other_node(rng):
    grid = [Area.around((x, y), 100, 40) for x in (120, 300, 480) for y in range(60, 600, 90)]
    nodes = rng.sample(grid, 12)
    space = Space(WIDTH, nodes)
    for source, target in (rng.sample(nodes, 2) for _ in range(10)):
        points = route(source, target, space, space).polyline()

        assert source.grown(0.1).holds(points[0])
        assert target.grown(0.1).holds(points[-1])
        # A line is tested at steps, so it may clip a corner.
        others = [node.grown(-4) for node in nodes if node not in (source, target)]
        assert not any(node.holds(point) for node in others for point in along(points))


def along(points):
    for (x0, y0), (x1, y1) in pairwise(points):
        yield from ((x0 + (x1 - x0) * n / 20, y0 + (y1 - y0) * n / 20) for n in range(21))
