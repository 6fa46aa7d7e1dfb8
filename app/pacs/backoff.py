"""How long to wait before the next try."""

import time
from dataclasses import dataclass

LONGEST_DELAY_S = 900
MOST_DOUBLINGS = 30


@dataclass(frozen=True)
class Backoff:
    first_delay_s: float = 5
    attempts: int = 3  # Of a study that crashes its process, passes a limit, or is refused by Orthanc.

    def due(self, delays: int) -> float:
        """The time of the next try, for something that has been put off `delays` times before."""
        return time.time() + min(self.first_delay_s * 2 ** min(delays, MOST_DOUBLINGS), LONGEST_DELAY_S)
