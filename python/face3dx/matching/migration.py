"""Bringing the contents of an older model file up to date."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from face3dx.fusion import Calibration
from face3dx.fusion.calibration import Impostors
from face3dx.matching.template import FINEST_SENSOR
from face3dx.presets.default import DEFAULT, NETWORK
from face3dx.presets.default.chart import ON_FACE, SAMPLES
from face3dx.presets.default.variation import MODES

# Raise it when an expert describes faces differently, and list that expert with the new version.
# A model then forgets what that expert learned, and a gallery rebuilds itself.
FEATURES = 3
CHANGED_IN: dict[str, int] = {}

DEFAULT_OF_FORMAT_1 = {"FACE-LDA", "NOSE-LDA", "FACE-DETAIL", "TEX-LDA", "Realignment", "Edges"}
IN_SAMPLE = 2.5  # how much more a probe's distances vary than those between training scans


def up_to_date(content: dict[str, Any]) -> list[str]:
    """Changes it in place, and gives the experts whose learning had gone stale."""
    retired = _from_format_1(content) if content["format"] == 1 else []
    changed = [name for name, version in CHANGED_IN.items() if version > content["features"]]
    if any(entry["name"] in changed for entry in content["preset"]["experts"]):
        content["calibration"] = None
    stale = [n for n in (*retired, *changed) if content["fitted"].get(n) or n in content["learned"]]
    for part in ("fitted", "ranges", "learned"):
        content[part] = {n: kept for n, kept in content[part].items() if n not in retired + changed}
    return stale


def _from_format_1(content: dict[str, Any]) -> list[str]:
    preset, entries = content["preset"], content["preset"]["experts"]
    retired = [e["name"] for e in entries if _is_retired(e, {entry["name"] for entry in entries})]
    kept = [entry for entry in entries if entry["name"] not in retired]
    calibration = Calibration()
    if retired:
        ours = DEFAULT.without(NETWORK.name).experts
        preset["experts"] = [{"name": expert.name, "default": True} for expert in ours] + kept
        if modes := content["learned"].pop("Realignment", None):
            samples = np.isin(np.flatnonzero(ON_FACE), SAMPLES)
            content["learned"]["ProjectiveIcp"] = {"modes": modes["modes"][:MODES, samples]}
        content["ranges"] = {
            n: r for n, r in content["ranges"].items() if any(e["name"] == n for e in kept)
        }
        if preset["fusion"]["rule"] == "EVIDENCE":
            preset["fusion"], calibration = None, DEFAULT.calibration

    content["learned"] = {name: arrays for name, arrays in content["learned"].items() if arrays}
    content.update(features=1, calibration=None, sensors=None)
    pairs, sensors = content.pop("stranger_pairs"), [s["sensor"] for s in content.pop("strangers")]
    if pairs is not None and sensors and kept:
        # The rows are the first stage's experts, and then the pairwise ones' distances.
        names = [e["name"] for e in entries if "metric" in e] + ["ICP"] * (
            not retired and "settings" in entries[-1]
        )
        rows = {n: row for n, row in zip(names, pairs, strict=False) if n not in retired}
        impostors = Impostors.among(rows, pairs.shape[1])
        impostors.covariance[:] *= IN_SAMPLE
        content["calibration"] = asdict(calibration) | {"impostors": asdict(impostors)}
        content["sensors"] = np.maximum(np.quantile(sensors, (0, 1), axis=0), FINEST_SENSOR)
    return retired


def _is_retired(entry: dict[str, Any], names: Iterable[str]) -> bool:
    steps = {step["step"] for step in entry.get("steps", ())}
    ours = entry["name"] in DEFAULT_OF_FORMAT_1 and entry.keys() & {"steps", "settings"}
    return bool(steps & {"SlopeLDA", "Detail"} or (ours and {*names} & {"Realignment", "Edges"}))
