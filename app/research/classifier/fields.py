"""Simulated slices: shapes, Gaussian random fields, and equation 23 of Jin et al."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtri

from ....operators.classify.coordinates import coordinates, half_widths
from ....operators.classify.voxels import Voxels
from ....operators.domain.errors import DataError
from ....operators.domain.volume import Grid
from ..cohort import Patient
from .anatomy import Masks
from .examples import Example

SIZE = 64  # Pixels across a slice, which gives it about 3,200 voxels.
SHAPES = 46
CENTRAL_RISK = 0.092
VARYING, NON_STATIONARY = "varying by slice", "non-stationary"
DECAYS = (5, 8, 12)

# The paper's means and covariances are not published. These give Mbase about the AUC of its Table 2.
PARAMETERS = ("adc", "ktrans", "kep", "augc90")
CANCER_SHIFT = np.array([-0.7, 0.5, 0.4, 0.45])
CORRELATION = np.array([[1, -0.1, -0.1, -0.1], [-0.1, 1, 0.6, 0.7], [-0.1, 0.6, 1, 0.4], [-0.1, 0.7, 0.4, 1]])


@dataclass(frozen=True)
class Setting:
    heterogeneity: float  # 0 none, 0.5 small, 1 large.
    variance: float  # σ²
    decay: int | str  # φ, by which correlation falls with distance, or VARYING or NON_STATIONARY.


def drawn_shapes() -> np.ndarray:
    """(SHAPES, SIZE, SIZE) of zone labels: rounded glands with an oval central gland at the front."""
    rng = np.random.default_rng(0)
    b, a = np.meshgrid(*[(np.arange(SIZE) + 0.5) / SIZE * 2 - 1] * 2, indexing="ij")
    power, width, depth = (
        rng.uniform(*ends, (SHAPES, 1, 1)) for ends in ((2, 2.6), (0.6, 0.85), (0.65, 0.9))
    )
    central = np.square(a / width) + np.square((b + 1.1 - depth) / depth) < 1
    return ((np.abs(a) ** power + np.abs(b) ** power <= 1) * (1 + central)).astype(np.uint8)


def atlas_shapes(atlas: Sequence[Patient]) -> np.ndarray:
    """The widest slice of the first patients' zones, stretched to SIZE."""
    shapes = []
    for patient in atlas[:SHAPES]:
        zones = patient.labels("zones", patient.gland()).upright()
        widest = int(np.count_nonzero(zones.array, axis=(1, 2)).argmax())
        zones = zones.cropped((slice(widest, widest + 1), slice(None), slice(None)))
        if set(np.unique(zones.array)) - {0} == {1, 2}:
            tight = zones.cropped(zones.bounding_box()).array[0]
            shapes.append(tight[np.ix_(*((np.arange(SIZE) * 2 + 1) * n // (2 * SIZE) for n in tight.shape))])
    if not shapes:
        raise DataError("An atlas's zones must be labelled 1 (peripheral) and 2 (central).")
    return np.array(shapes)


@cache
def _amplitudes(decay: int) -> np.ndarray:
    """The root of the spectrum of exp(-φ d), on a torus twice a slice's width."""
    steps = np.abs(np.fft.fftfreq(2 * SIZE)) * 4
    return np.sqrt(np.fft.fft2(np.exp(-decay * np.hypot(steps[:, None], steps))).real.clip(0)).astype(
        np.float32
    )


def random_fields(count: int, decay: int | str, rng: np.random.Generator) -> np.ndarray:
    """(count, SIZE, SIZE) of unit variance, by circulant embedding. One transform gives two fields."""
    if decay == VARYING:
        chosen = rng.integers(DECAYS[0], DECAYS[-1] + 1, count)
        return np.concatenate([random_fields(1, int(own), rng) for own in chosen])
    if isinstance(decay, str):  # Long-ranged at the back of the gland, and short-ranged at the front.
        share = np.linspace(0, 1, SIZE)[:, None]
        long, short = (random_fields(count, own, rng) for own in (DECAYS[0], DECAYS[-1]))
        return np.sqrt(share) * long + np.sqrt(1 - share) * short
    noise = rng.standard_normal(((count + 1) // 2, 2 * SIZE, 4 * SIZE), np.float32).view(np.complex64)
    pairs = np.fft.fft2(noise * _amplitudes(decay), norm="ortho")[:, :SIZE, :SIZE]
    return np.concatenate([pairs.real, pairs.imag])[:count]


def simulated_slices(count: int, setting: Setting, shapes: np.ndarray, rng: np.random.Generator) -> Example:
    """Independent slices as one patient. The peripheral zone has more cancer, and looks less like it."""
    labels = shapes[rng.integers(len(shapes), size=count)]
    mask = labels > 0
    risk = CENTRAL_RISK * np.array([1, 1 + 2 * setting.heterogeneity, 1])
    lesions = mask & (
        ndtri(risk)[labels] + np.sqrt(setting.variance) * random_fields(count, setting.decay, rng) > 0
    )
    zones, cancer = labels[mask], lesions[mask]
    noise = np.linalg.cholesky(CORRELATION) @ rng.standard_normal((len(PARAMETERS), zones.size), np.float32)
    values = noise + CANCER_SHIFT[:, None] * (cancer - setting.heterogeneity * (zones == 1))
    location = {k: v[mask] for k, v in coordinates(mask, np.zeros(1)).items() if k.startswith("slice_")}
    voxels = Voxels(
        grid=Grid(mask.shape, np.eye(4)),
        mask=mask,
        values=dict(zip(PARAMETERS, values, strict=True)),
        location=location,
        depth_mm=np.ones(zones.size),
        quartiles={},
        half_widths=half_widths(mask),
        gland_ml=np.nan,
    )
    return Example(
        "simulated", voxels, lesions, zones, Masks(location, cancer, zones), bool(cancer.any()), 1.0
    )
