"""Decodes the chosen series into `Inputs`. Only a fault of the T2w ends the analysis here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..domain.errors import DataError
from ..domain.inputs import Dynamic, HighB, Inputs, ReadyMap, SpoiledImage
from ..domain.volume import Box, Grid, Volume
from .dynamic import MIN_PHASES
from .extras import SPECTROSCOPY_CLASS
from .kinds import MAPS
from .phrases import numbered
from .roles import ROLES
from .selection import Choice, Part, Selection
from .units import unit_factor
from .voxels import decode

DCE_MARGIN_MM = 20.0
LOST_PHASE_RATIO = 1.75
VALUE_PHRASES = {"dwi": " at b = {:g}", "echoes": " at TE {:g} ms"}


def read_inputs(selection: Selection) -> tuple[Inputs, list[str]]:
    """The inputs, and what was left out of them."""
    if selection.refusal:
        raise selection.refusal
    reader = _Reader(selection.choices["t2w"])
    for role, choice in selection.choices.items():
        if role != "t2w":
            with reader.optional(role, choice):
                reader.read(role, choice)
    if not reader.roles & {"adc", "dwi"}:
        raise DataError(reader.warnings[0])
    used = {role: choice.series for role, choice in selection.choices.items() if role in reader.roles}
    firsts = [series.first for chosen in used.values() for series in chosen]
    inputs = Inputs(
        **reader.fields,
        field_strength_t=next((first.field_strength_t for first in firsts if first.field_strength_t), None),
        series={role: tuple(series.uid for series in chosen) for role, chosen in used.items()},
        series_labels={
            one.series_uid: f"{one.series_number or ''} {one.description}".strip() for one in firsts
        },
    )
    return inputs, reader.warnings


class _Reader:
    def __init__(self, t2w: Choice) -> None:
        self.warnings: list[str] = []
        self.roles = {"t2w"}
        try:
            self.fields: dict[str, Any] = _t2w(t2w.parts[0]) | {"ready_maps": {}}
        except DataError as error:
            raise DataError(f"The T2w ({t2w.stack.name}) cannot be used: {error}.") from error

    @contextmanager
    def optional(self, role: str, choice: Choice) -> Iterator[None]:
        try:
            yield
            self.roles.add(role)
        except DataError as error:
            self.warnings.append(f"The {ROLES[role]} in {choice.name} was left out: {error}.")

    def read(self, role: str, choice: Choice) -> None:
        parts = choice.parts
        if role in ("dwi", "echoes"):
            self.fields[role] = dict(
                zip((part.value for part in parts), self._volumes(role, parts), strict=True)
            )
        elif role == "highb":
            self.fields["high_b"] = HighB(self._volumes(role, parts)[0], parts[0].value)
        elif role in MAPS:
            (volume,) = self._volumes(role, parts)
            factors = {unit_factor(role, image.frame.scaling.unit) for image in choice.stack.images}
            factor = factors.pop() if len(factors) == 1 else None
            ready = ReadyMap(volume.with_array(volume.array * np.float32(factor or 1)), factor is not None)
            self.fields["ready_maps"][role] = ready
        elif role == "dce":
            self.fields[role] = self._dynamic(choice)
        elif role == "t1":
            self.fields["t1_images"] = tuple(
                SpoiledImage(self._volumes(role, [part])[0], frame.flip_deg or 0, frame.tr_ms or 0)
                for part in parts
                for frame in [part.stack.frame]
            )
        else:
            objects = [one for series in choice.series for one in series.instances]
            spectra = [one for one in objects if one.sop_class == SPECTROSCOPY_CLASS and not one.damaged]
            if not spectra:
                raise DataError("its files are cut off or damaged")
            self.fields[role] = tuple(one.source.dataset(whole=True) for one in spectra)

    def _volumes(self, role: str, parts: Sequence[Part]) -> list[Volume]:
        stack = parts[0].stack
        voxels = decode(parts, signal=role not in MAPS, repeats=role not in MAPS)
        if len(voxels.faults) == len(parts) * stack.grid.shape[0]:
            raise DataError(f"every slice is {voxels.faults[0, 0]}")
        by_cause = defaultdict(list)
        for (volume, index), cause in sorted(voxels.faults.items()):
            by_cause[volume, cause].append(index + 1)
        for (volume, cause), slices in by_cause.items():
            at = VALUE_PHRASES.get(role, "").format(parts[volume].value)
            self.warnings.append(
                f"The {ROLES[role]} ({stack.name}) has no data{at} in {numbered('slice', slices)} "
                f"of {stack.grid.shape[0]}: the image is {cause}."
            )
        return [Volume(array, stack.grid) for array in voxels.array]

    def _dynamic(self, choice: Choice) -> Dynamic:
        """A phase that lacks a slice is left out whole, unless most phases lack that slice."""
        stack = choice.stack
        box = _box_around(self.fields["t2w"].grid, stack.grid)
        voxels = decode(choice.parts, signal=True, box=box)
        signal, which = voxels.array, f"The DCE ({stack.name})"
        faulty = np.zeros(signal.shape[:2], bool)
        for place in voxels.faults:
            faulty[place] = True
        lost_slices = faulty.mean(axis=0) > 0.5
        dropped = np.count_nonzero(faulty[:, ~lost_slices], axis=1) > 0
        kept = np.flatnonzero(~dropped)
        if lost_slices.all() or len(kept) < MIN_PHASES:
            cause = next((f": images are {cause}" for cause in voxels.faults.values()), "")
            raise DataError(f"fewer than {MIN_PHASES} of its phases are whole{cause}")
        if lost_slices.any():
            signal[:, lost_slices] = np.nan
            slices = numbered("slice", (np.flatnonzero(lost_slices) + box[0].start + 1).tolist())
            self.warnings.append(f"{which} has no data in {slices} of {stack.grid.shape[0]}.")
        if dropped.any():
            phases = numbered("phase", (np.flatnonzero(dropped) + 1).tolist())
            causes = sorted({cause for (phase, _), cause in voxels.faults.items() if dropped[phase]})
            self.warnings.append(
                f"{which} is used without {phases} of {len(dropped)}: a slice is {', or '.join(causes)}."
            )
            for new, old in enumerate(kept):  # In place, since it is the largest array of a study.
                signal[new] = signal[old]
        times_s = np.array([part.value for part in choice.parts])
        gaps = np.diff(times_s)
        around = np.maximum(np.append(gaps[1], gaps[:-1]), np.append(gaps[1:], gaps[-2]))
        if len(after := np.flatnonzero(gaps > LOST_PHASE_RATIO * around) + 1):
            self.warnings.append(
                f"{which} has a pause or a missing phase after {numbered('phase', after.tolist())}."
            )
        times_s = times_s[kept] - times_s[kept[0]]
        return Dynamic(
            signal[: len(kept)], stack.grid.cropped(box), times_s, stack.frame.flip_deg, stack.frame.tr_ms
        )


def _t2w(part: Part) -> dict[str, Any]:
    voxels = decode([part], signal=True)
    for (_, index), cause in voxels.faults.items():
        raise DataError(f"slice {index + 1} of {len(part.slots)} is {cause}")
    if not np.isfinite(voxels.array).all():
        raise DataError("some of its values are not numbers")
    images = [min(slot, key=lambda image: image.instance.uid) for slot in part.slots]
    places = {instance: place for place, instance in enumerate(dict.fromkeys(one.instance for one in images))}
    try:
        headers = tuple(instance.source.dataset() for instance in places)
    except DataError as error:
        raise DataError(f"a file is {error}") from error
    if not all(header.SOPClassUID and header.SOPInstanceUID for header in headers):
        raise DataError("a file lacks the SOPClassUID or SOPInstanceUID by which results refer to it")
    return {
        "t2w": Volume(voxels.array[0], part.stack.grid),
        "t2w_images": headers,
        "t2w_frames": tuple((places[image.instance], image.index) for image in images),
    }


def _box_around(t2w: Grid, grid: Grid) -> Box:
    """The part of `grid` that the T2w shows, with a margin. A DCE is often several times as large."""
    low, high = t2w.span_on(grid)
    margin = DCE_MARGIN_MM / grid.spacing_mm
    starts = np.clip(np.floor(low - margin), 0, np.array(grid.shape) - 1)
    ends = np.clip(np.ceil(high + margin) + 1, starts + 1, grid.shape)
    return tuple(slice(int(start), int(end)) for start, end in zip(starts, ends, strict=True))
