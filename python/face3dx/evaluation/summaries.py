"""An evaluation's figures as tables, the same in a terminal, a notebook and a report."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from face3dx.display import Block, Line, Listing
from face3dx.evaluation.statistics import Estimate
from face3dx.evaluation.verification import Rates
from face3dx.scans.tables import as_key

if TYPE_CHECKING:
    from face3dx.evaluation.results import Evaluation

SHORTLISTED = "Only a shortlist was scored in full. For error rates, pass --all-pairs."
UNDECIDED = "A gallery would name nobody: it takes 25 people to calibrate these experts."


def summary_of(result: Evaluation, by: Sequence[str]) -> list[Block]:
    failed = {probe.path for probe in result.probes if probe.error}
    failures = [f"Failed probes, which count as wrong: {len(failed)}"] if failed else []
    return [
        Line(headline(result)),
        *([decision_table(result)] if result.decisions.decided else []),
        expert_table(result),
        figure_table(result),
        *(condition_table(result, as_key(column)) for column in by),
        *remarks([*failures, *result.notes], result.warnings),
    ]


def headline(result: Evaluation) -> str:
    folds = f" in {len(result.folds)} folds" if len(result.folds) > 1 else ""
    return f"{len(result.probes)} probes{folds}, {result.subjects} people, preset {result.preset}"


def decision_table(result: Evaluation) -> Listing:
    found = result.decisions
    rows = [
        (name.replace("_", " ").capitalize(), *interval(Estimate(getattr(found, name), *ends)))
        for name, ends in found.intervals.items()
    ]
    return Listing(
        [f"A gallery at {found.false_match_rate:.0%} false matches", "Rate", "95% interval"], rows
    )


def expert_table(result: Evaluation) -> Listing:
    rows = [
        (name, f"{rate:.1%}", number(result.fused_against[name].p_over_subjects))
        for name, rate in result.experts.items()
    ]
    header = ["Expert", "Rank-1", "p against fused"]
    return Listing(header, [*rows, ("Fused", f"{result.rank1:.1%}", "")])


def figure_table(result: Evaluation) -> Listing:
    rows = [("Rank-1", *interval(Estimate(result.rank1, *result.rank1_interval)))]
    if result.rank1_deviation is not None:
        rows.append(("Deviation over folds", f"{result.rank1_deviation:.1%}", ""))
    rows += [(f"Rank-{k}", f"{result.cmc[k - 1]:.1%}", "") for k in (5, 10) if k < len(result.cmc)]
    if result.verification:
        rows.append(("Equal error rate", *interval(result.verification.equal_error_rate)))
    rows += _operating_points("Verified at {} false accepts", result.verification)
    rows += _operating_points("Identified at {} false alarms", result.open_set)
    return Listing(["Fused", "Rate", "95% interval"], rows)


def condition_table(result: Evaluation, column: str) -> Listing:
    groups = result.conditions[column].items()
    rows = [(name, group.probes, *interval(group.rank1)) for name, group in groups]
    return Listing([column, "Probes", "Rank-1", "95% interval"], rows)


def remarks(notes: Iterable[str], warnings: Iterable[str]) -> list[Line]:
    return [*map(Line, notes), *(Line(f"WARNING: {text}", "warning") for text in warnings)]


def interval(estimate: Estimate) -> tuple[str, str]:
    return f"{estimate.value:.1%}", f"{100 * estimate.low:.1f} to {100 * estimate.high:.1f}"


def number(value: float | str | None, is_rate: bool = False) -> str:
    if value is None:
        return "-"
    if is_rate:
        return f"{100 * float(value):.1f}"
    return f"{value:.2g}" if isinstance(value, float) else str(value)


def _operating_points(title: str, rates: Rates | None) -> list[tuple[str, str, str]]:
    points = rates.true_accept_at.items() if rates else ()
    return [(title.format(f"{100 * float(at):g}%"), *interval(rate)) for at, rate in points]
