"""Where in the gland a lesion lies: side, level, zone and PI-RADS sector."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..domain.result import Level, Side, Zone
from ..domain.sectors import LEVELS, SIDES, WEDGES, sector_name
from ..domain.volume import Volume

ZONE_LABELS: dict[Zone, int] = {"peripheral": 1, "central": 2}
REAL_SHARE = 0.1  # A lesion is said to reach a sector, or the other side, when this much of it does,
REAL_VOLUME_ML = 0.3  # or this much, so that a large lesion keeps all its sectors.


@dataclass(frozen=True)
class Location:
    side: Side
    crosses_midline: bool
    zone: Zone
    level: Level
    sector: str
    sectors: tuple[str, ...]


class SectorMap:
    """The sectors of one gland. `zones` is 1 in its peripheral zone, 2 in the rest of it, and 0 outside."""

    def __init__(self, zones: Volume) -> None:
        self.zones = zones.cropped(zones.bounding_box()).upright()
        self.inside = self.zones.array > 0
        self.midline = np.nonzero(self.inside)[2].mean()
        levels = self._level(np.arange(len(self.inside)))
        # Each level has its own centre and size: the apex is narrow, and the gland may lean.
        boxes = [self._extent(levels == level) for level in range(len(LEVELS))]
        self.centre_row, self.half_depth, self.half_width = np.transpose(boxes)

    def locate(self, lps_mm: np.ndarray) -> Location:
        """Of the voxels at these positions (n, 3). One outside the gland counts for its nearest part."""
        voxels = self._nearest_inside(lps_mm)
        side = (voxels[:, 2] > self.midline).astype(int)
        level = self._level(voxels[:, 0])
        zone = self.zones.array[tuple(voxels.T)].astype(int)
        places = np.column_stack([side, zone, level, self._wedge(voxels, zone, level)])

        # Each choice is made among the voxels that the last one left, so that the four always agree.
        main = places
        for column in range(places.shape[1]):
            main = main[main[:, column] == np.bincount(main[:, column]).argmax()]
        enough = min(REAL_SHARE * len(places), REAL_VOLUME_ML / self.zones.grid.voxel_ml)
        reached, counts = np.unique(places, axis=0, return_counts=True)
        others = [reached[at] for at in np.argsort(-counts, kind="stable") if counts[at] >= enough]
        names = [sector_name(SIDES[s], LEVELS[v], WEDGES[w]) for s, _, v, w in [main[0], *others]]
        return Location(
            side=SIDES[main[0, 0]],
            crosses_midline=bool(np.count_nonzero(side != main[0, 0]) >= enough),
            zone=WEDGES[main[0, 3]].zone,
            level=LEVELS[main[0, 2]],
            sector=names[0],
            sectors=tuple(dict.fromkeys(names)),
        )

    def _level(self, slices: np.ndarray) -> np.ndarray:
        return ((slices + 0.5) / len(self.inside) * len(LEVELS)).astype(int)

    def _extent(self, slices: np.ndarray) -> tuple[float, float, float]:
        shadow = self.inside[slices].any(axis=0)
        rows, columns = np.nonzero(shadow if shadow.any() else self.inside.any(axis=0))
        return (rows.min() + rows.max()) / 2, (np.ptp(rows) + 1) / 2, (np.ptp(columns) + 1) / 2

    def _nearest_inside(self, lps_mm: np.ndarray) -> np.ndarray:
        grid = self.zones.grid
        voxels = np.rint(grid.to_index(lps_mm)).astype(int).clip(0, np.array(grid.shape) - 1)
        if self.inside[tuple(voxels.T)].all():
            return voxels
        nearest = ndimage.distance_transform_edt(
            ~self.inside, grid.spacing_mm, return_distances=False, return_indices=True
        )
        return np.asarray(nearest)[:, *voxels.T].T

    def _wedge(self, voxels: np.ndarray, zone: np.ndarray, level: np.ndarray) -> np.ndarray:
        forward = (self.centre_row[level] - voxels[:, 1]) / self.half_depth[level]
        outward = np.abs(voxels[:, 2] - self.midline) / self.half_width[level]
        angle_deg, radius = np.degrees(np.arctan2(outward, forward)), np.hypot(outward, forward)
        found = np.zeros(len(voxels), int)
        for index, wedge in enumerate(WEDGES):
            within = (
                (angle_deg >= wedge.from_deg) & (angle_deg <= wedge.to_deg) & (radius >= wedge.from_radius)
            )
            on_level = np.isin(level, [LEVELS.index(name) for name in wedge.levels])
            found[within & on_level & (zone == ZONE_LABELS[wedge.zone])] = index
        return found
