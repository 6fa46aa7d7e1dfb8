"""The probability of cancer in a voxel, by Bayes' rule: equations 11, 13 and 19 of Jin et al."""

import numpy as np

from ..domain.options import Options
from .splines import Location, Logistic, logistic
from .student import StudentT


class Region(Options):
    """Mbase is one region whose splines are constants, and Mcoord one whose splines are not."""

    benign: StudentT
    cancer: StudentT
    risk: Logistic

    def probability(self, values: np.ndarray, location: Location) -> np.ndarray:
        evidence = self.cancer.log_density(values, location) - self.benign.log_density(values, location)
        return logistic(self.risk.log_odds(location) + evidence)


class TwoRegions(Options):
    """Mregion: each zone's probability, weighted by the chance of that zone."""

    peripheral: Region
    central: Region
    zone: Logistic

    def probability(self, values: np.ndarray, location: Location) -> np.ndarray:
        """Where `location` has a `given_zone` of 1 (peripheral) or 2 (central), it overrules the spline."""
        share = self.zone.probability(location)
        if "given_zone" in location:
            share = np.where(location["given_zone"] > 0, location["given_zone"] == 1, share)
        peripheral, central = (part.probability(values, location) for part in (self.peripheral, self.central))
        return share * peripheral + (1 - share) * central


Posterior = Region | TwoRegions
