"""The commands that work on many scans with no gallery."""

import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import argument, command, option

import face3dx as fx
from face3dx.cli import options as o
from face3dx.cli.network import suggest_network

if TYPE_CHECKING:
    from face3dx.scans import Dataset

NO_TEXT = re.compile(r"[\x00-\x1f\ud800-\udfff]")  # which no table or archive can hold
folder_of_scans = argument("folder", type=Path, help="A flat folder of scans, or a dataset.")


@command
@folder_of_scans
@argument("out", type=Path, metavar="OUT.npz", help="A vector for each scan's path.")
@o.model
@o.jobs
@o.scheduler
@o.json_file
@o.reads_scans
def embed(
    reading: dict[str, Any],
    folder: Path,
    out: Path,
    model: Path | None,
    jobs: int,
    scheduler: str | None,
    json_file: str | None,
) -> None:
    """Write one vector for each scan. --embeddings reads the file."""
    import numpy as np

    from face3dx.cli import terminal
    from face3dx.experts.embeddings import check_vectors_output, save_vectors
    from face3dx.matching import Model, as_model

    terminal.check_json_output(json_file, out)
    check_vectors_output(out)
    with terminal.working(scheduler):
        data, given = _scans_in(folder, reading), as_model(model)
        vectors = fx.embed(data.scans, given, jobs)
    if not (found := np.isfinite(vectors[:, 0])).any():
        raise fx.InputError("none of its scans can be used").about(folder)
    save_vectors(dict(zip(data.paths[found], vectors[found], strict=True)), out)
    experts = [expert.name for expert in (given or Model.blank()).experts]
    result = {"out": str(out), "vectors": int(found.sum()), "length": vectors.shape[1]}
    if terminal.deliver(result | {"experts": experts, "failed": [*data.paths[~found]]}, json_file):
        terminal.say(f"{found.sum()} vectors of {vectors.shape[1]:,} numbers, in {out}")
    suggest_network(experts if reading["color"] is not False else [])


@command
@folder_of_scans
@option("--out", type=Path, metavar="MANIFEST.csv", help="Write the groups to this new file.")
@o.model
@o.rate_option("Of joining two people; by default 0.05.")
@o.jobs
@o.scheduler
@o.json_file
@o.reads_scans
def cluster(
    reading: dict[str, Any],
    folder: Path,
    out: Path | None,
    model: Path | None,
    rate: float | None,
    jobs: int,
    scheduler: str | None,
    json_file: str | None,
) -> None:
    """Group scans by person. If they have labels, list the doubtful ones."""
    from face3dx.cli import terminal
    from face3dx.recognition.audit import audit
    from face3dx.recognition.clustering import JOINING_RATE, Collection
    from face3dx.scans.manifests import check_manifest_output, write_manifest

    terminal.check_json_output(json_file, out)
    if out:
        check_manifest_output(out)
    with terminal.working(scheduler):
        data = _scans_in(folder, reading)
        collection = Collection(data.scans, model, jobs)
        labels = collection.labels(rate or JOINING_RATE)
        doubts, twice = audit(collection, labels, data.subjects) if all(data.subjects) else ([], [])
    if labels.max() < 0:
        raise fx.InputError("none of its scans can be used").about(folder)
    found, digits = labels >= 0, len(str(labels.max() + 1))
    names = [f"person-{label + 1:0{digits}d}" for label in labels[found]]
    if out:
        write_manifest(out, data.scans[found].files, names)
        if reading["depth_scale"] or reading["unit"]:
            terminal.tell("note: a manifest holds no --depth-scale or --unit. Pass it again.")
    experts = collection.templates.experts(collection.matcher.model.preset)
    result = {
        "people": len(set(names)),
        "groups": dict(zip(data.paths[found], names, strict=True)),
        "failed": [*data.paths[~found]],
        "doubtful": [
            {"path": data.paths[d.scan], "subject": d.subject, "looks_like": d.looks_like}
            for d in doubts
        ],
        "twice": twice,
        "experts": experts,
    }
    if terminal.deliver(result, json_file):
        _show_groups(result, all(data.subjects), out)
    suggest_network(experts)


def _scans_in(path: Path, reading: dict[str, Any]) -> Dataset:
    data = fx.load_dataset(path, labelled=False, **reading)
    if odd := next(filter(NO_TEXT.search, data.paths), None):
        raise fx.InputError(f"rename {odd!a}: its name is not plain text in UTF-8").about(path)
    return data


def _show_groups(result: dict[str, Any], labelled: bool, out: Path | None) -> None:
    from face3dx.cli import terminal

    groups = result["groups"]
    alone = sum(count == 1 for count in Counter(groups.values()).values())
    terminal.say(f"{len(groups)} scans in {result['people']} groups, {alone} of them single scans.")
    if out:
        terminal.say(f"Manifest: {out}")
    elif not labelled:
        terminal.show_table(["Group", "Scan"], sorted((n, path) for path, n in groups.items()))
        terminal.say("--out FILE.csv writes this as a manifest.")
    if rows := [(d["path"], d["subject"], d["looks_like"] or "") for d in result["doubtful"]]:
        terminal.show_table(["Doubtful scan", "Labelled", "Looks like"], rows)
    for one, other in result["twice"]:
        terminal.say(f"{one} and {other} look like one person.")
    if labelled and not rows and not result["twice"]:
        terminal.say("No label is doubtful.")
