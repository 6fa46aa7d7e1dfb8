"""The process of `Bench.call`. It reads its job from a file, and writes the wall and CPU seconds over it."""

import pickle
import sys
import time
from pathlib import Path
from statistics import median_low

MOST_REPEATS = 5
ENOUGH_S = 1.5

if __name__ == "__main__":
    job = Path(sys.argv[1])
    setup, arguments = pickle.loads(job.read_bytes())
    function = setup(*arguments)
    times: list[tuple[float, float]] = []
    while len(times) < MOST_REPEATS and sum(wall for wall, _ in times) < ENOUGH_S:
        wall, cpu = time.perf_counter(), time.process_time()
        function()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    job.write_text(" ".join(map(str, median_low(times))))
