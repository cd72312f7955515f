"""Print the gain of a second core: on a batch of calls, as scans are worked on, and in one call.

usage: python bench/two_cores.py

A virtual machine's two processors may share a core for seconds on end. So all cases take turns
for some minutes, and each one's best time counts.
"""

from functools import partial
from math import ceil

from face3dx.threads import in_threads
from ratios import best_times
from scaling import kernels

SECONDS, BATCH_SECONDS = 240.0, 0.1
COLUMNS = ("A batch of calls", "One call", "One call, ten times the size")


def in_a_batch(call, count, n_jobs):
    for _ in in_threads(lambda _: call(n_jobs=1), range(count), n_jobs):
        pass


def runs_of(make, variants):
    """One for each of COLUMNS."""
    usual, large = (make(*rest[1:]) for name, *rest in variants if name in ("usual", "ten times"))
    once = best_times({"once": partial(usual, n_jobs=1)}, 0.1)["once"]
    return partial(in_a_batch, usual, 2 * ceil(BATCH_SECONDS / once / 2)), usual, large


def main():
    runs = {name: runs_of(make, variants) for name, make, variants in kernels()}
    contenders = {
        (name, column, n_jobs): partial(run, n_jobs=n_jobs)
        for name in runs
        for column, run in zip(COLUMNS, runs[name], strict=True)
        for n_jobs in (1, 2)
    }
    times = best_times(contenders, SECONDS)
    print(f"| Kernel | {' | '.join(COLUMNS)} |\n|---|--:|--:|--:|")
    for name in runs:
        gains = (f"{times[name, column, 1] / times[name, column, 2]:.2f}×" for column in COLUMNS)
        print(f"| {name} | {' | '.join(gains)} |")


if __name__ == "__main__":
    main()
