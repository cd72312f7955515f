"""Print each kernel's speed against its fastest peer, on one core, with the errors of both.

usage: python bench/ratios.py [part of a row's name ...]
"""

import os
import sys
from time import perf_counter, process_time

SECONDS, FEWEST_ROUNDS = 2.0, 3


def best_times(contenders, seconds=SECONDS, clock=perf_counter):
    """The contenders take turns, so that all meet the same machine."""
    times = {name: [] for name in contenders}
    start = perf_counter()
    while perf_counter() - start < seconds or min(map(len, times.values())) < FEWEST_ROUNDS:
        for name, run in contenders.items():
            turn = perf_counter()
            while not times[name] or perf_counter() - turn < 0.05:
                before = clock()
                run()
                times[name].append(clock() - before)
    return {name: min(values) for name, values in times.items()}


def use_one_core():
    """Call this before any library starts its threads."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def main(wanted):
    use_one_core()
    from cases import CASES, OURS
    from face3dx.geometry import instruction_set

    print(f"Instruction set: {instruction_set()}\n")
    print("| Kernel | Ours, ms | Fastest peer | Peer, ms | Ratio | Aim | Error: ours, peer |")
    print("|---|--:|---|--:|--:|--:|---|")
    for name, (make, aim) in CASES.items():
        if wanted and not any(part in name for part in wanted):
            continue
        case = make()
        times = best_times(case.contenders, clock=process_time)
        ours = times.pop(OURS)
        peer = min(times, key=times.get)
        errors = ", ".join(f"{case.error(case.contenders[who]()):.4g}" for who in (OURS, peer))
        errors = f"{errors.replace('nan', 'none')} ({case.measure})" if case.measure else ""
        print(
            f"| {name} | {1e3 * ours:.3g} | {peer} | {1e3 * times[peer]:.4g} "
            f"| {times[peer] / ours:.2f}× | {aim}× | {errors} |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
