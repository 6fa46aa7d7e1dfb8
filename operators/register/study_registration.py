"""Moves each acquisition's maps to where the T2w shows the gland."""

from dataclasses import replace

import numpy as np

from ..domain.case import Mapped
from .options import RegisterOptions
from .rigid import Target


def register(case: Mapped, options: RegisterOptions) -> Mapped:
    if not options.enabled:
        return case
    target = Target(case.inputs.t2w, case.gland)
    centre = np.append(target.gland_lps_mm.mean(axis=0), 1)
    motions = {}
    for name, image in case.anatomy.items():
        found = target.align(image)
        shift_mm = np.linalg.norm(found.motion @ centre - centre)
        turn_deg = np.degrees(np.arccos(min((np.trace(found.motion) - 2) / 2, 1)))
        sound = shift_mm <= options.max_shift_mm and turn_deg <= options.max_turn_deg
        motions[name] = found.motion if sound and found.information > found.header_information else np.eye(4)
    return replace(
        case,
        maps={
            name: replace(m, volume=m.volume.moved(motions[m.acquisition])) for name, m in case.maps.items()
        },
        anatomy={name: image.moved(motions[name]) for name, image in case.anatomy.items()},
    )
