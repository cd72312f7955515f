"""Results, for people to read."""

from typing import TYPE_CHECKING

from face3dx.cli.terminal import say, show_table

if TYPE_CHECKING:
    from face3dx.evaluation import Evaluation


def print_evaluation(result: "Evaluation") -> None:
    failed = sum(probe.error is not None for probe in result.probes)
    say(f"{len(result.probes)} probes, {result.subjects} people, preset {result.preset}")
    rates = [*result.experts.items(), ("Fused", result.rank1)]
    show_table(["Expert", "Rank-1"], [(name, f"{rate:.1%}") for name, rate in rates])
    if failed:
        say(f"Failed probes, which count as wrong: {failed}")
    for note in result.notes:
        say(note)
    for warning in result.warnings:
        say(f"WARNING: {warning}", style="bold red")
