"""Results, for people to read."""

from collections.abc import Sequence

from face3dx.cli.terminal import say, show_table
from face3dx.evaluation import Evaluation, Study
from face3dx.evaluation.statistics import Estimate
from face3dx.evaluation.studies import Cell
from face3dx.evaluation.verification import Rates
from face3dx.scans.tables import as_key


def print_evaluation(result: Evaluation, by: Sequence[str] = ()) -> None:
    folds = f" in {len(result.folds)} folds" if len(result.folds) > 1 else ""
    say(f"{len(result.probes)} probes{folds}, {result.subjects} people, preset {result.preset}")
    tests = {name: _number(test.p_over_subjects) for name, test in result.fused_against.items()}
    rows = [(name, f"{rate:.1%}", tests[name]) for name, rate in result.experts.items()]
    show_table(
        ["Expert", "Rank-1", "p against fused"], [*rows, ("Fused", f"{result.rank1:.1%}", "")]
    )

    rows_of_figures = [("Rank-1", *_interval(Estimate(result.rank1, *result.rank1_interval)))]
    if result.rank1_deviation is not None:
        rows_of_figures.append(("Deviation over folds", f"{result.rank1_deviation:.1%}", ""))
    rows_of_figures += [
        (f"Rank-{k}", f"{result.cmc[k - 1]:.1%}", "") for k in (5, 10) if k < len(result.cmc)
    ]
    if result.verification:
        rows_of_figures.append(
            ("Equal error rate", *_interval(result.verification.equal_error_rate))
        )
    rows_of_figures += _operating_points("Verified at {} false accepts", result.verification)
    rows_of_figures += _operating_points("Identified at {} false alarms", result.open_set)
    show_table(["Fused", "Rate", "95% interval"], rows_of_figures)

    for column in map(as_key, by):
        groups = result.conditions[column].items()
        header = [column, "Probes", "Rank-1", "95% interval"]
        show_table(
            header, [(name, group.probes, *_interval(group.rank1)) for name, group in groups]
        )
    if failed := {probe.path for probe in result.probes if probe.error}:
        say(f"Failed probes, which count as wrong: {len(failed)}")
    _print_remarks(result.notes, result.warnings)


def print_study(result: Study) -> None:
    say("Rank-1 is in per cent, ± the deviation over folds.")
    say(f"In [brackets] is the paper's figure, from another database: {result.published_on}.")
    for table in result.tables:
        say()
        say(
            table.title if table.name == "t-tests" else f"Table {table.name}. {table.title}", "bold"
        )
        show_table(
            ["", *table.columns], [(row, *map(_cell, cells)) for row, cells in table.rows.items()]
        )
        if table.note:
            say(table.note)
    if result.failures:
        say(f"Failed scans, which count as wrong where they are probes: {len(result.failures)}")
    _print_remarks(
        [*(f"Skipped: {reason}" for reason in result.skipped), *result.notes], result.warnings
    )


def _print_remarks(notes: Sequence[str], warnings: Sequence[str]) -> None:
    for note in notes:
        say(note)
    for warning in warnings:
        say(f"WARNING: {warning}", style="bold red")


def _operating_points(title: str, rates: Rates | None) -> list[tuple[str, str, str]]:
    points = rates.true_accept_at.items() if rates else ()
    return [(title.format(f"{100 * float(at):g}%"), *_interval(rate)) for at, rate in points]


def _interval(estimate: Estimate) -> tuple[str, str]:
    return f"{estimate.value:.1%}", f"{100 * estimate.low:.1f} to {100 * estimate.high:.1f}"


def _number(value: float | str | None, is_rate: bool = False) -> str:
    if value is None:
        return "-"
    if is_rate:
        return f"{100 * float(value):.1f}"
    return f"{value:.2g}" if isinstance(value, float) else str(value)


def _cell(cell: Cell) -> str:
    text = _number(cell.value, cell.is_rate)
    if cell.deviation is not None:
        text += f" ±{_number(cell.deviation, cell.is_rate)}"
    return text if cell.published is None else f"{text} [{_number(cell.published, cell.is_rate)}]"
