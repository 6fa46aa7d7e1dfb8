"""OSIPI's reference tables."""

import csv

import numpy as np


def references(data, name):
    """A dict a row. Each cell but the label is a number or an array."""
    with (data / "osipi" / f"{name}.csv").open(encoding="utf-8-sig") as file:
        return [
            {key.strip(): cell if key == "label" else _numbers(cell) for key, cell in row.items()}
            for row in csv.DictReader(file)
        ]


def _numbers(cell):
    return np.array(cell.split(), float).squeeze()[()]
