"""The slices as radiologists read them: about the gland, front up, the patient's left on the right."""

from functools import cached_property

import numpy as np
from PIL import Image

from ..domain.case import Measured
from ..domain.image_number import image_number
from ..domain.volume import Grid, Volume
from .segments import COLOURS, Kind, Segment

MIN_FIELD_MM = 100.0
MARGIN_MM = 20.0
CLOSE_MARGIN_MM = 7.0
MAX_PIXELS = 384
HEAT = {
    0.0: (60, 30, 170),
    0.25: (170, 40, 160),
    0.5: (245, 85, 60),
    0.75: (255, 175, 30),
    1.0: (255, 255, 130),
}
OPACITY = 0.6
HATCH_MM = 3.0
LABEL_GAP_MM = 2.5
HEADROOM = 1.2
LEAST_WINDOW_MEDIANS = 2.4  # So that an even gland is not stretched until it seems to hold a bright spot.
ADC_WINDOW_UM2_S = (300.0, 2300.0)  # Fixed, so that a shade means the same in every study.
TITLES = {"t2w": "T2w", "adc": "ADC", "highb": "b = 1400"}


def heat(probability: np.ndarray) -> np.ndarray:
    """Colours (..., 3). They brighten as they rise, so that they read in grey too."""
    channels = [np.interp(probability, list(HEAT), values) for values in zip(*HEAT.values(), strict=True)]
    return np.stack(channels, axis=-1).round().astype(np.uint8)


class View:
    """Its slices are the T2w's own planes, from the feet up. Places in it are (x, y), from 0 to 1."""

    def __init__(self, case: Measured, segments: list[Segment], threshold: float) -> None:
        self.case, self.threshold = case, threshold
        self.outlined = [segment for segment in segments if segment.kind in ("gland", "lesion")]
        self.grid = _square_about(case.gland.upright())
        self.field_mm = float(self.grid.shape[1] * self.grid.spacing_mm[1])
        centres = self.grid.to_lps_mm([[index, 0, 0] for index in range(self.grid.shape[0])])
        self.t2w_slices: list[int] = np.rint(case.gland.grid.to_index(centres)[:, 0]).astype(int).tolist()
        self.image_numbers = [image_number(case.inputs, at) for at in self.t2w_slices]
        self.gland_slices = sorted(self.t2w_slices.index(at) for at in segments[0].contours)
        self.middle = self.gland_slices[len(self.gland_slices) // 2]
        self.names = ["t2w", *(name for name in ("adc", "highb") if name in case.maps)]
        self._greys: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        ticks = [threshold, *(tick for tick in (0.25, 0.5, 0.75) if tick > threshold + 0.1), 1]
        self.ticks = {tick: (tick - threshold) / (1 - threshold) for tick in ticks}  # Along the colour bar.
        self.keys: dict[Kind, str] = {
            s.kind: s.kind.capitalize() for s in segments if s.kind not in ("peripheral", "central")
        }

    def places(self, lps_mm: np.ndarray) -> np.ndarray:
        return (self.grid.to_index(lps_mm)[..., :0:-1] + 0.5) / self.grid.shape[1]

    def outlines(self, index: int) -> list[tuple[Segment, list[np.ndarray]]]:
        """Of the gland and the lesions that this slice cuts."""
        at = self.t2w_slices[index]
        return [
            (s, [self.places(ring) for ring in s.contours[at]]) for s in self.outlined if at in s.contours
        ]

    def label_place(self, rings: list[np.ndarray]) -> np.ndarray:
        """For a lesion's number: just beyond its outline, away from the middle, where it hides no gland."""
        corners = max(rings, key=len)
        centre = (corners.min(axis=0) + corners.max(axis=0)) / 2
        angle = np.arctan2(*(centre - 0.5)[::-1])
        outward = np.array([np.cos(angle), np.sin(angle)])
        return centre + outward * (((corners - centre) @ outward).max() + LABEL_GAP_MM / self.field_mm)

    def grey(self, name: str, index: int) -> Image.Image:
        """One of `names`. Gland that it lacks is hatched, since black would look like a low value."""
        shades, hatched = (array[index] for array in self._shades(name))
        picture = Image.fromarray(shades)
        if hatched.any():
            picture = picture.convert("RGB")
            picture.paste(COLOURS["not assessed"], mask=Image.fromarray(hatched))
        return picture

    def colour(self, index: int) -> Image.Image:
        """To lay over a grey image: the probability, and hatching on gland that was not assessed."""
        picture = Image.fromarray(self._colour_numbers[index])
        picture.putpalette(self._palette, "RGBA")
        return picture

    def fused(self, index: int) -> Image.Image:
        grey = self.grey("t2w", index).convert("RGBA")
        return Image.alpha_composite(grey, self.colour(index).convert("RGBA")).convert("RGB")

    def colour_bar(self, length_px: int) -> Image.Image:
        """One pixel high, and rising to the right."""
        return Image.fromarray(heat(np.linspace(self.threshold, 1, length_px))[None])

    @cached_property
    def close_up(self) -> tuple[float, float]:
        """Where a smaller square about the same centre starts, and its span. It holds every outline."""
        corners = np.vstack([ring for s in self.outlined for rings in s.contours.values() for ring in rings])
        half = min(float(np.abs(self.places(corners) - 0.5).max()) + CLOSE_MARGIN_MM / self.field_mm, 0.5)
        return 0.5 - half, 2 * half

    @property
    def keys_with_maps(self) -> dict[Kind, str]:
        """`keys` for pictures that show the maps too, one of which may lack gland that was assessed."""
        lacking = any(self._shades(name)[1].any() for name in self.names)
        return {**self.keys, "not assessed": "No data"} if lacking else self.keys

    def _shades(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Grey levels, and where they are hatched."""
        if name not in self._greys:
            volume = self.case.inputs.t2w if name == "t2w" else self.case.maps[name].volume
            values = volume.resampled(self.grid).array
            low, high = _window(name, values[self._hatching])
            shades = np.fmax((values - low) * (255 / (high - low)), 0).clip(max=255).astype(np.uint8)
            self._greys[name] = shades, np.isnan(values) & self._hatching
        return self._greys[name]

    @cached_property
    def _palette(self) -> bytes:
        """0 is clear, 1 the hatching, and 2 to 255 the probabilities."""
        shades = np.column_stack([heat(np.linspace(0, 1, 254)), np.full(254, round(255 * OPACITY))])
        return np.vstack([(0, 0, 0, 0), (*COLOURS["not assessed"], 220), shades]).astype(np.uint8).tobytes()

    @cached_property
    def _colour_numbers(self) -> np.ndarray:
        case = self.case
        box = case.gland.with_array(case.gland.array | np.isfinite(case.probability.array)).bounding_box()
        probability = case.probability.cropped(box)
        numbers = np.where(probability.array >= self.threshold, 2.5 + 253 * probability.array.clip(0, 1), 0)
        numbers[case.gland.array[box] & np.isnan(probability.array)] = 1
        shown = probability.with_array(numbers.astype(np.uint8)).resampled(self.grid).array
        return np.where((shown == 1) & ~self._hatching, 0, shown)

    @cached_property
    def _hatching(self) -> np.ndarray:
        """Stripes across the gland."""
        gland = self.case.gland
        diagonal_mm = np.indices(self.grid.shape[1:]).sum(axis=0) * self.grid.spacing_mm[1]
        stripes = diagonal_mm % HATCH_MM < HATCH_MM / 3
        return gland.cropped(gland.bounding_box()).resampled(self.grid).array & stripes


def _square_about(gland: Volume) -> Grid:
    """With square pixels, which are the T2w's own where those are square and not too many."""
    box, spacing_mm = gland.bounding_box(), gland.grid.spacing_mm[1:]
    first, end = np.array([(part.start, part.stop) for part in box[1:]]).T
    field_mm = max(MIN_FIELD_MM, ((end - first) * spacing_mm).max() + 2 * MARGIN_MM)
    pixel_mm = max(spacing_mm.min(), field_mm / MAX_PIXELS)
    count, step = round(field_mm / pixel_mm), pixel_mm / spacing_mm
    start = np.floor((first + end - count * step) / 2 + 0.01)
    return gland.grid.remapped((gland.grid.shape[0], count, count), [0, *start], [1, *step])


def _window(name: str, in_gland: np.ndarray) -> tuple[float, float]:
    """Set by the gland, so that a bright bladder or a coil's flare does not darken it."""
    known = in_gland[np.isfinite(in_gland)]
    if name == "adc" or not known.any():
        return ADC_WINDOW_UM2_S
    median, bright = np.percentile(np.abs(known), [50, 99.8])
    return 0, float(max(bright * HEADROOM, median * LEAST_WINDOW_MEDIANS)) or 1
