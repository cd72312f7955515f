"""The 2008 paper's proposals, each beside what it sets out to improve on."""

from collections.abc import Mapping

from face3dx.evaluation.studies.panel import COMPARISON_COLUMNS, Panel
from face3dx.evaluation.studies.tables import Cell, Table
from face3dx.fusion import Fusion
from face3dx.recognition.future_work import RIVALS


def future_work_table(panels: Mapping[str, Panel]) -> Table:
    rows = {}
    for protocol, panel in panels.items():
        for name, hits in panel.aside.items():
            theirs = panel.hits(Fusion("SUM"), RIVALS[name])
            rows[f"{protocol}, {name}"] = [
                Cell.rank1(hits),
                Cell(" + ".join(RIVALS[name])),
                Cell.rank1(theirs),
                *panel.compared(hits, theirs),
            ]
    columns = ["Rank-1", "Against", "Its rank-1", *COMPARISON_COLUMNS]
    return Table("Future work", "Patches, a window, and fusion of features", columns, rows)
