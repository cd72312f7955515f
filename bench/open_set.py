"""Measure a gallery's decisions, with a share of the people left out in turn as strangers.

usage: python bench/open_set.py [--parts 4] [--shape-only] MANIFEST...

Scans with the role "train" give the gallery a model. Each probe is searched for in every fold,
and each stranger's also claims to be five enrolled people.
"""

import argparse
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np

import face3dx as fx
from face3dx.fusion.calibration import threshold
from face3dx.gallery import arguments
from face3dx.threads import in_threads

RATES = (0.01, 0.001)


def passes(result, rate, comparisons):
    """Whether the result would be a match at a rate no looser than its own."""
    supported = result.subject is not None and rate >= result.lowest_rate
    return supported and result.score >= threshold(rate, comparisons)


def main(manifest, parts, color):
    data = fx.load_dataset(manifest, landmarks=False, color=color)
    training, enrolled, probes = map(data.with_role, ("train", "gallery", "probe"))
    model = fx.train(training.scans, training.subjects) if training else None
    scans, counts = list(probes.scans), defaultdict(list)
    for part in range(parts):
        kept = enrolled[np.arange(len(enrolled)) % parts != part]
        with (
            tempfile.TemporaryDirectory() as folder,
            fx.Gallery(Path(folder, "g.db"), model) as gallery,
        ):
            gallery.enroll_all(kept.scans, kept.subjects)
            names = gallery.subjects()

            def attempt(probe, gallery=gallery, names=names):
                try:
                    found = gallery.identify(scans[probe])
                except fx.NoFaceError:
                    return None, []
                claims = np.random.default_rng(probe).permutation(names)[:5]
                stranger = probes.subjects[probe] not in names
                return found, [gallery.verify(name, scans[probe]) for name in claims if stranger]

            for subject, (found, claims) in zip(
                probes.subjects, in_threads(attempt, range(len(scans)), -1), strict=True
            ):
                for rate in RATES:
                    named = found is not None and passes(found, rate, len(names))
                    if subject in names:
                        counts[rate, "enrolled people named rightly"].append(
                            named and found.subject == subject
                        )
                        counts[rate, "named wrongly"].append(named and found.subject != subject)
                    elif found is not None:
                        counts[rate, "strangers named"].append(named)
                        counts[rate, "false claims accepted"] += [
                            passes(c, rate, 1) for c in claims
                        ]
    print(f"{manifest}, {len(names)} enrolled at a time; the data support {found.lowest_rate:.2%}")
    for (rate, what), hits in sorted(counts.items(), reverse=True):
        print(
            f"  at {rate:.1%}, {what}: {np.mean(hits):.1%} ({sum(hits)} of {len(hits)})", flush=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument("--parts", type=int, default=4)
    parser.add_argument("--shape-only", action="store_true")
    given = parser.parse_args()
    arguments.cut_out = cache(arguments.cut_out)  # each probe's face is searched for only once
    for path in given.manifests:
        main(path, given.parts, False if given.shape_only else None)
