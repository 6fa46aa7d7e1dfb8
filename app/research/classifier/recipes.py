"""The family of models: those of Jin et al., and the one that ships."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ....operators.classify.features import Feature
from ....operators.classify.smoothing import Smoother

SHIPPED = "Mgland"
MARGIN_MM = 2.0
PERFUSION = ("ktrans", "kep", "augc90")
PAPER_SCALES = {"adc": "linear", "t2": "linear", "ve": "linear", "highb": "relative"}  # Others: logarithms.


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """By default, Mbase. Training chooses among `sizes` and `smoothers` by leaving patients out."""

    name: str
    features: tuple[Feature, ...]
    mean_variables: tuple[str, ...] = ()
    sizes: tuple[int, ...] = (1,)  # Limits on the terms of a mean's spline.
    largest_cancer_spline: int = 6
    risk_variables: tuple[str, ...] = ()
    fixed_risk: float | None = None  # Takes the place of the fitted prior.
    zone_variables: tuple[str, ...] = ()  # With any, there are two regions.
    smoothers: tuple[Smoother, ...] = (Smoother(),)
    margin_mm: float = 0.0
    equal_patients: bool = False  # Otherwise every voxel weighs the same.
    shared_tails: float | None = None  # Degrees of freedom of a t whose scale both classes share.
    calibrated: bool = False


def paper_features(parameters: Sequence[str]) -> tuple[Feature, ...]:
    """As in the paper. It has no high-b signal, which means nothing but beside the same gland's."""
    return tuple(
        Feature.model_validate({"parameter": p, "scale": PAPER_SCALES.get(p, "log")}) for p in parameters
    )


def paper_recipes(features: tuple[Feature, ...], *, flat: bool) -> dict[str, Recipe]:
    """`flat` is the paper's own form, in which each slice has its own coordinates from -1 to 1."""
    place = ("slice_a", "slice_b") if flat else ("a", "b", "c")
    mirrored = ("slice_side", "slice_b") if flat else ("side", "b", "c")
    if flat:
        smoothers = [Smoother(bandwidth=width, unit="slice") for width in (0, 0.04, 0.08, 0.14, 0.25, 0.5)]
    else:
        smoothers = [Smoother(bandwidth=width) for width in (1.0, 2.0, 3.0, 5.0, 10.0)]
    base = Recipe(name="Mbase", features=features)
    coord = replace(base, name="Mcoord", mean_variables=place, sizes=(2, 4, 6), risk_variables=mirrored)
    region = replace(base, name="Mregion", zone_variables=mirrored)
    smooth = replace(coord, name="Msmooth", smoothers=tuple(smoothers))
    return {recipe.name: recipe for recipe in (base, region, coord, smooth)}


def shipped_recipe(parameters: Sequence[str]) -> Recipe:
    """Msmooth, changed for accuracy and for safety. docs/methods/classifier.md gives the reasons."""
    return Recipe(
        name=SHIPPED,
        features=tuple(
            Feature(parameter=name, scale="standard" if name in PERFUSION else "relative")
            for name in parameters
        ),
        mean_variables=("peripheral", "depth"),
        sizes=(2, 3, 4, 6),
        largest_cancer_spline=1,
        fixed_risk=0.05,
        smoothers=tuple(Smoother(bandwidth=width, through_plane=0.6) for width in (2.0, 2.5, 3.0)),
        margin_mm=MARGIN_MM,
        equal_patients=True,
        shared_tails=30,
        calibrated=True,
    )


def ablations(shipped: Recipe) -> list[Recipe]:
    """The shipped recipe with each of its choices undone in turn."""
    names = [feature.parameter for feature in shipped.features]
    others = tuple(feature for feature in shipped.features if feature.parameter not in PERFUSION)
    changes = {
        "the paper's scales": {"features": paper_features(names)},
        "no perfusion": {"features": others or shipped.features},
        "constant benign mean": {"mean_variables": (), "sizes": (1,)},
        "spline for the cancer mean": {"largest_cancer_spline": 6},
        "spline for the risk": {"fixed_risk": None, "risk_variables": ("side", "b", "c")},
        "voxels weigh the same": {"equal_patients": False},
        "a covariance a class": {"shared_tails": None, "equal_patients": False},
        "heavier tails": {"shared_tails": 5},
        "no smoothing": {"smoothers": (Smoother(),)},
        "no smoothing between slices": {
            "smoothers": tuple(s.model_copy(update={"through_plane": 0}) for s in shipped.smoothers)
        },
        "no margin": {"margin_mm": 0},
    }
    return [replace(shipped, name=name, **change) for name, change in changes.items()]
