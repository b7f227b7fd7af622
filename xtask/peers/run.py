"""Times one job with the peers: run.py JOB FOLDER. Prints one line of JSON."""

import json
import re
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from jobs import JOBS, Array, Inputs, Work

LONG = 20.0  # seconds beyond which a job is run once only


def best_time(work: Work) -> tuple[float, Array]:
    """The shortest of up to 200 runs that take about a second together."""
    times: list[float] = []
    while not times or (sum(times) < 1 and len(times) < 200):
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times), answer


def peak_memory() -> float:
    """In bytes, on Linux. getrusage would count the parent's peak too."""
    status = Path("/proc/self/status")
    found = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return 1024.0 * int(found[1]) if found else 0.0


def main(job: str, folder: Path) -> None:
    warnings.simplefilter("ignore")
    inputs = Inputs(folder)
    results = []
    for name, work in JOBS[job](inputs).items():
        # The many small problems of a refit loop run best on one thread.
        for threads in (1, None) if job == "learning" else (None, 1):
            with threadpool_limits(threads):
                seconds, answer = best_time(work)
            results.append((seconds, name, answer))
            if seconds > LONG:
                break
    seconds, name, answer = min(results, key=lambda result: result[0])
    start = time.perf_counter()
    pd.DataFrame(answer).to_csv(folder / "peer-answer.csv")
    files = inputs.reading_seconds + time.perf_counter() - start
    memory = peak_memory()
    first = np.asarray(answer, dtype=float).reshape(len(answer), -1)[:, 0].tolist()
    report = {"name": name, "seconds": seconds, "files": files, "memory": memory, "answer": first}
    print(json.dumps(report))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
