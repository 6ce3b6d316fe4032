"""Constraints on how many links there are."""

from fractions import Fraction

from discviz.decoding.effects import Budget, Cap
from discviz.decoding.records import Constraint


def _density(density: float) -> list[Budget]:
    # In floats 1.4 × 45 falls short of 63. Rounding also absorbs a slider's 1.1500000000000001.
    numerator, denominator = Fraction(f"{density:.12f}").as_integer_ratio()
    return [Budget(lambda tree: numerator * tree // denominator)]


DENSITY = Constraint(
    "density",
    "Density δ",
    "The most links, as a multiple of those in a tree. 1 allows only a tree.",
    "float",
    minimum=1,
    maximum=3,
    step=0.05,
    may_be_none=True,
    usual=(1.0,),
    effects=_density,
)
EXTRA_LINKS = Constraint(
    "extra_links",
    "Extra links η",
    "The most links beyond those in a tree, however long the dialogue.",
    "int",
    maximum=20,
    may_be_none=True,
    usual=(4,),
    effects=lambda extra: [Budget(lambda tree: tree + extra)],
)
MAX_OUT = Constraint(
    "max_out",
    "Links out eₒ",
    "The most links that may leave one EDU.",
    "int",
    minimum=1,
    maximum=12,
    may_be_none=True,
    usual=(6,),
    effects=lambda most: [Cap("source", most)],
)
MAX_IN = Constraint(
    "max_in",
    "Links in",
    "The most links that may enter one EDU.",
    "int",
    minimum=1,
    maximum=6,
    may_be_none=True,
    usual=(1,),
    effects=lambda most: [Cap("target", most)],
)
