"""Polynomial splines of the place in the gland: sums of linear terms, hinges and products of two."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from ..domain.options import Options

Array = Annotated[
    np.ndarray,
    PlainValidator(lambda value: np.asarray_chkfinite(value, dtype=float)),
    PlainSerializer(np.ndarray.tolist),
]
Location = Mapping[str, np.ndarray]  # Coordinates by name, all of one shape.
Factor = tuple[str, float | None]  # A coordinate x, or with a knot k the hinge max(x - k, 0).
Term = tuple[Factor, ...]  # A product. The empty one is the constant.


def design(terms: Sequence[Term], location: Location) -> np.ndarray:
    """The value of each term at each place: (terms, ...)."""
    factors = {
        (name, knot): location[name] if knot is None else np.maximum(location[name] - knot, 0)
        for name, knot in {factor for term in terms for factor in term}
    }
    rows = np.ones((len(terms), *next(iter(location.values())).shape))
    for row, term in zip(rows, terms, strict=True):
        for factor in term:
            row *= factors[factor]
    return rows


def logistic(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(log_odds, -700, 700)))


def logit(probability: np.ndarray) -> np.ndarray:
    bounded = np.clip(probability, 1e-9, 1 - 1e-9)
    return np.log(bounded / (1 - bounded))


class Logistic(Options):
    """A probability whose log-odds are a spline."""

    terms: tuple[Term, ...]
    coefficients: Array

    def log_odds(self, location: Location) -> np.ndarray:
        return np.tensordot(self.coefficients, design(self.terms, location), 1)

    def probability(self, location: Location) -> np.ndarray:
        return logistic(self.log_odds(location))
