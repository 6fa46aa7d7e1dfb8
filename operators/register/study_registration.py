"""Moves each acquisition's maps to where the T2w shows the gland."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ..domain.case import Mapped
from ..domain.errors import DataError
from ..domain.parameters import ACQUISITIONS
from ..domain.volume import Volume
from .options import RegisterOptions
from .rigid import Alignment, Target

NEAR, FAR = (12.0, 2), (30.0, 5)  # The search's reach (mm) and starts: at first, and if nothing matches.
MATCH = 0.055  # Mutual information. A patient's own scans reach 0.07 or more, and another's stay below this.
AGREEMENT_MM = 2.0  # Even half a match confirms the header if it lies this near.


def register(case: Mapped, options: RegisterOptions) -> Mapped:
    """Changes only grids, so that each map is interpolated once, by whoever reads it."""
    if not options.enabled:
        return case
    target = Target(case.inputs.t2w, case.gland)
    with ThreadPoolExecutor() as pool:
        alignments = list(pool.map(lambda image: _search(target, image), case.anatomy.values()))
    for acquisition, found in zip(case.anatomy, alignments, strict=True):
        case = _judged(case, acquisition, found, options)
    return case


def _search(target: Target, image: Volume) -> Alignment:
    near = target.align(image, *NEAR)
    if near.information >= MATCH:
        return near
    far = target.align(image, *FAR)
    return far if far.information >= MATCH else near


def _judged(case: Mapped, acquisition: str, found: Alignment, options: RegisterOptions) -> Mapped:
    """With the acquisition moved, left where its header puts it, or left out."""
    what = ACQUISITIONS[acquisition]
    case = case.noted(**{f"{acquisition}_t2w_match": found.information})
    shift, turn = f"{acquisition}_shift_mm", f"{acquisition}_turn_deg"
    plausible = found.shift_mm <= options.max_shift_mm and found.turn_deg <= options.max_turn_deg
    if plausible and found.information > max(MATCH, found.header_information):
        maps = {
            name: replace(made, volume=made.volume.moved(found.motion))
            for name, made in case.maps.items()
            if made.acquisition == acquisition
        }
        anatomy = {**case.anatomy, acquisition: case.anatomy[acquisition].moved(found.motion)}
        return replace(case, maps={**case.maps, **maps}, anatomy=anatomy).noted(
            **{shift: found.shift_mm, turn: found.turn_deg}
        )
    if found.information < MATCH or found.header_information >= MATCH:
        doubt = f"Registration could not confirm where {what} lies, so its header is trusted."
        agrees = found.shift_mm <= AGREEMENT_MM and found.information >= MATCH / 2
        return case.noted(*([] if agrees else [doubt]), **{shift: 0.0, turn: 0.0})

    fault = (
        f"The gland in {what} lies {found.shift_mm:.0f} mm and {found.turn_deg:.0f} degrees from where the "
        "T2w shows it, too far to correct."
    )
    if acquisition == "diffusion":
        raise DataError(fault)
    return replace(
        case,
        maps={name: made for name, made in case.maps.items() if made.acquisition != acquisition},
        anatomy={name: image for name, image in case.anatomy.items() if name != acquisition},
    ).noted(f"{fault} The analysis goes on without it.")
