"""Print the speed of searches against the fastest peer on each dataset's scans, on one core.

usage: python bench/neighbours.py MANIFEST ...

The points of a dataset's first scan are the queries. They are searched for in its second scan,
as the two lie and with their centroids together, and in the first scan itself.
"""

import sys
from time import process_time

from ratios import best_times, use_one_core

NEIGHBOURS = (1, 6, 20)
SECONDS = 0.5


def main(manifests):
    use_one_core()
    import numpy as np

    import face3dx as fx
    from cases import OURS, search

    columns = " | ".join(f"k = {k}" for k in NEIGHBOURS)
    print(f"| Scans | The tree holds | Median distance, mm | {columns} |")
    print("|---|---|--:|" + "--:|" * len(NEIGHBOURS))
    for manifest in manifests:
        scans = fx.load_dataset(manifest).scans
        first, second = (np.array(scans[i].points, float) for i in (0, 1))
        targets = {
            "The second scan, as it lies": second,
            "The same, centred on the first": second - second.mean(axis=0) + first.mean(axis=0),
            "The queries themselves": first,
        }
        for name, target in targets.items():
            cells = []
            for k in NEIGHBOURS:
                case = search(target, first, k)
                assert case.error(case.contenders[OURS]()) < 1e-9
                times = best_times(case.contenders, SECONDS, process_time)
                ours = times.pop(OURS)
                cells.append(f"{min(times.values()) / ours:.1f}×")
            distance = np.median(fx.KDTree(target).query(first)[0])
            print(f"| {manifest} | {name} | {distance:.0f} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
