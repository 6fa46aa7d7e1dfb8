"""`simulate`: the simulation study of Jin et al."""

from typing import Annotated

import typer

from .arguments import Output
from .research_arguments import Atlas


def simulate(
    output: Output,
    repeats: Annotated[int, typer.Option(min=2, max=100_000, help="A setting. The paper ran 1,000.")] = 10,
    atlas: Atlas = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the random numbers.")] = 0,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes. By default, one a core.")] = None,
) -> None:
    """Compares Jin et al.'s models on simulated slices, and draws their Figure 2."""
    from ..research.classifier.fields import atlas_shapes, drawn_shapes
    from ..research.classifier.simulation import simulate_all
    from ..research.cohort import read_cohort
    from ..research.folders import make_folder

    shapes = atlas_shapes(read_cohort(atlas)) if atlas else drawn_shapes()
    print(simulate_all(make_folder(output), shapes, repeats=repeats, seed=seed, jobs=jobs))
