"""Each command parses its arguments, calls the library and prints."""

import shlex
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import argument, command, option

import face3dx as fx
from face3dx.cli import options as o
from face3dx.cli.network import suggest_network

if TYPE_CHECKING:
    from face3dx.evaluation import Evaluation, Study

SYNTHETIC = "These people are synthetic, so the figures say nothing about real faces."


@command
@option("--out", type=Path, metavar="FOLDER", help="Keep the scans here.")
@o.report
@o.json_file
def demo(out: Path | None, report: Path | None, json_file: str | None) -> None:
    """Make synthetic people and recognise them. One walks up to a camera."""
    from face3dx.cli import terminal, watching
    from face3dx.demo import watch_walk_up, write_dataset

    terminal.check_json_output(json_file, report, out)
    _check_report(report, faces=False)
    with tempfile.TemporaryDirectory() as scratch:
        with terminal.working():
            write_dataset(out or scratch)
            result = fx.evaluate(out or scratch)
            walker, events = watch_walk_up()
        result.notes.append(SYNTHETIC)
        _write_report(result, report, faces=True)
    walk_up = {"walk_up": [event.as_dict() for event in events]}
    if terminal.deliver({"synthetic": True} | result.as_dict() | walk_up, json_file):
        terminal.show(result.summary())
        terminal.say()
        terminal.say(f"{walker} walks up to a depth camera, as `face3dx watch` shows it:", "bold")
        for event in events:
            watching.show(event)
        terminal.say()
        terminal.say("For your own scans, put each person's in a folder of their own and run:")
        terminal.say("    face3dx evaluate my_scans/")


@command
@o.dataset
@o.training_set
@o.model
@o.preset
@option(
    "--protocol",
    default="roles",
    metavar="NAME",
    help="roles, E1 to E4, E1', S1 to S5, sessions, all-vs-all or neutral-vs-non-neutral.",
)
@option("--pairs", type=Path, metavar="FILE", help="Score these pairs: a table or a .npy mask.")
@option("--all-pairs", is_flag=True, help="Use no shortlist.")
@option("--by", multiple=True, metavar="COLUMN", help="Print rank-1 by this manifest column.")
@o.embeddings
@option(
    "--scores", type=Path, metavar="FOLDER", help="Write every score, as CSV and for bob.measure."
)
@o.report
@o.faces
@o.jobs
@o.scheduler
@o.json_file
@o.reads_scans
def evaluate(
    reading: dict[str, Any],
    dataset: Path,
    train: Path | None,
    model: Path | None,
    preset: str | None,
    protocol: str,
    pairs: Path | None,
    all_pairs: bool,
    by: Sequence[str],
    embeddings: Sequence[str],
    scores: Path | None,
    report: Path | None,
    faces: bool,
    jobs: int,
    scheduler: str | None,
    json_file: str | None,
) -> None:
    """Measure rank-1 and error rates on labelled scans."""
    from face3dx.cli import terminal
    from face3dx.evaluation.scores import check_scores_output

    terminal.check_json_output(json_file, scores, report)
    _check_report(report, faces)
    if scores:
        check_scores_output(scores)
    with terminal.working(scheduler):
        result = fx.evaluate(
            fx.load_dataset(dataset, **reading),
            preset=preset,
            model=model,
            train=fx.load_dataset(train, **reading) if train else None,
            n_jobs=jobs,
            protocol=protocol,
            pairs=pairs,
            embeddings=o.embedding_files(embeddings),
            all_pairs=all_pairs,
            by=by,
        )
    if scores:
        result.scores.save(scores)
    if terminal.deliver(result.as_dict(), json_file):
        terminal.show(result.summary(by))
    suggest_network(result.scores.trials[0].experts)
    _write_report(result, report, faces)


@command
@o.dataset
@option("--paper", required=True, metavar="{2005,2008}", help="Whose tables to make.")
@o.training_set
@o.embeddings
@o.report
@o.faces
@o.jobs
@o.scheduler
@o.json_file
@o.reads_scans
def study(
    reading: dict[str, Any],
    dataset: Path,
    paper: str,
    train: Path | None,
    embeddings: Sequence[str],
    report: Path | None,
    faces: bool,
    jobs: int,
    scheduler: str | None,
    json_file: str | None,
) -> None:
    """Make a paper's tables, beside the published figures."""
    from face3dx.cli import terminal

    terminal.check_json_output(json_file, report)
    _check_report(report, faces)
    with terminal.working(scheduler):
        result = fx.study(
            fx.load_dataset(dataset, **reading),
            paper,
            train=fx.load_dataset(train, **reading) if train else None,
            embeddings=o.embedding_files(embeddings),
            n_jobs=jobs,
        )
    if terminal.deliver(result.as_dict(), json_file):
        terminal.show(result.summary())
    _write_report(result, report, faces)


def _check_report(report: Path | None, faces: bool) -> None:
    if report:
        from face3dx.reporting import check_report_output

        check_report_output(report)
    elif faces:
        raise fx.InputError("--faces adds pictures to a report. Pass --report FILE.html too.")


def _write_report(result: Evaluation | Study, report: Path | None, faces: bool) -> None:
    from face3dx.cli import terminal

    if report:
        fx.save_report(result, report, faces, command=shlex.join(["face3dx", *sys.argv[1:]]))
        terminal.tell(f"Report: {report}")


@command
@o.dataset
@argument("model", type=Path, help="The model file to write.")
@o.preset
@o.jobs
@o.scheduler
@o.json_file
@o.reads_scans
def train(
    reading: dict[str, Any],
    dataset: Path,
    model: Path,
    preset: str | None,
    jobs: int,
    scheduler: str | None,
    json_file: str | None,
) -> None:
    """Learn a model. It takes the scans with the role train or, if there are none, all."""
    from face3dx.cli import terminal
    from face3dx.matching.model_file import check_model_output

    terminal.check_json_output(json_file, model)
    check_model_output(model)
    with terminal.working(scheduler):
        data = fx.load_dataset(dataset, **reading).for_training()
        learned = fx.train(data.scans, data.subjects, preset or "default", jobs)
    learned.save(model)
    result = {
        "model": str(model),
        "preset": learned.preset.name,
        "subjects": len(learned.subjects),
        "experts": [expert.name for expert in learned.experts],
        "notes": list(learned.notes),
    }
    if terminal.deliver(result, json_file):
        for line in (*learned.notes, f"Learned from {len(learned.subjects)} people: {model}"):
            terminal.say(line)
    suggest_network([expert.name for expert in learned.experts if reading["color"] is not False])


@command
@argument("scan", type=Path, help="A mesh, point cloud or depth image.")
@option("--out", type=Path, metavar="PICTURE.png", help="By default, SCAN.inspect.png here.")
@option("--ply", type=Path, metavar="FACE.ply", help="Also write the registered face as a mesh.")
@o.model
@o.json_file
@o.reads_scans
def inspect(
    reading: dict[str, Any],
    scan: Path,
    out: Path | None,
    ply: Path | None,
    model: Path | None,
    json_file: str | None,
) -> None:
    """Draw a scan, its landmarks and each representation."""
    from face3dx.cli import terminal
    from face3dx.reporting import (
        check_face_output,
        check_picture_output,
        inspection_figure,
        save_picture,
    )

    picture = out or Path(f"{scan.stem}.inspect.png")
    terminal.check_json_output(json_file, picture, ply)
    check_picture_output(picture)
    if ply:
        check_face_output(ply, scan)
    try:
        with terminal.working():
            read = fx.read_scan(scan, **reading)
            face = fx.register(read, model)
    except fx.NoFaceError as error:
        save_picture(inspection_figure(read, error), picture)
        raise fx.NoFaceError(f"{error}. The scan is drawn in {picture}") from error
    save_picture(inspection_figure(read, face), picture)
    if ply:
        fx.save_face(face, ply)
    places = {name: place.tolist() for name, place in face.landmarks.items()}
    result = {"path": str(scan), "points": len(read.points), "picture": str(picture)}
    if terminal.deliver(result | {"quality": vars(face.quality), "landmarks": places}, json_file):
        terminal.say(f"{scan}: {len(read.points):,} points; {face.quality}")
        rows = [(name, *(f"{value:.6g}" for value in place)) for name, place in places.items()]
        terminal.show_table(["Landmark", "x", "y", "z"], rows)
        terminal.say(f"Picture: {picture}")
