"""Tables II to VII, IX and X of the 2008 paper, from the panels of the protocols that were run."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from face3dx.arrays import Array
from face3dx.evaluation.ensembles import Selection, selection_of
from face3dx.evaluation.studies import published
from face3dx.evaluation.studies.panel import COMPARISON_COLUMNS, Hits, Panel
from face3dx.evaluation.studies.tables import Cell, Study, Table
from face3dx.fusion import Fusion
from face3dx.progress import track
from face3dx.selection import best_n, best_of_clusters, floating_backward_search

Panels = Mapping[str, Panel]
FOLDED = list(published.CONFIGURATIONS)
UNPUBLISHED = (None,) * 7
SUM = Fusion("SUM")
OPTIMISTIC = "selected on these probes"
HELD_OUT = "selected on other people"


def fill(result: Study, panels: Panels) -> None:
    folded = {name: panel for name, panel in panels.items() if name in FOLDED}
    single = {name: panel for name, panel in panels.items() if name in published.CLUSTERS}
    steps = []
    if folded:
        steps += [
            partial(table, folded) for table in (_configurations, _experts, _rules, _selected)
        ]
    if "E1'" in panels:
        steps += [partial(table, panels) for table in (_trained_experts, _trained_rules)]
    steps += [partial(table, single) for table in (_clusters, _shape_and_texture, _paired_tests)]
    tables = [step() for step in track(steps, len(steps), "Fusing and selecting")]
    order = ["II", "III", "IV", "V", "VI", "VII", "IX", "X", "t-tests"]
    result.tables.extend(sorted((t for t in tables if t.rows), key=lambda t: order.index(t.name)))
    result.skipped.extend(f"Table {t.name} needs scans with colour" for t in tables if not t.rows)
    result.selection.update({name: _selection(panel, name) for name, panel in single.items()})
    result.trials.update({name: panel.trials for name, panel in single.items()})


def _configurations(panels: Panels) -> Table:
    rows = {}
    for name, panel in panels.items():
        split, subjects = panel.trials[0].split, set(panel.subjects[0])
        counts = len(subjects), len(split.gallery), len(split.probes), len(panel.trials)
        rows[name] = list(map(Cell, counts, published.CONFIGURATIONS[name], strict=False))
    return Table("II", "Configurations", ["People", "Gallery scans", "Probes", "Folds"], rows)


def _experts(panels: Panels) -> Table:
    rows = {}
    for name in panels["E1"].names:
        size, *rates = published.EXPERTS_2008.get(name, UNPUBLISHED)
        rows[name] = [Cell(panels["E1"].trials[0].sizes[name], size)] + [
            Cell.rank1(panel.alone.get(name, []), rate)
            for panel, rate in zip(panels.values(), rates, strict=False)
        ]
    return Table("III", "Experts, with raw features", ["Size in E1", *panels], rows)


def _trained_experts(panels: Panels) -> Table:
    panel, rows = panels["E1'"], {}
    for name, hits in panel.alone.items():
        *_, size, rate = published.EXPERTS_2008.get(name, UNPUBLISHED)
        rows[name] = [Cell(panel.trials[0].sizes[name], size), Cell.rank1(hits, rate)]
    return Table("IV", "Experts, trained on other people", ["Size", "E1'"], rows)


def _by_rule(panel: Panel, rule: str) -> Hits:
    if rule == "Best expert":
        return panel.alone[panel.best()]
    return panel.hits(Fusion("BORDA", top=3) if rule == "BORDA, top 3" else Fusion(rule))


def _rules(panels: Panels) -> Table:
    rows = {
        rule: [
            Cell.rank1(_by_rule(p, rule), rate)
            for p, rate in zip(panels.values(), rates, strict=False)
        ]
        for rule, rates in published.RULES.items()
    }
    return Table("V", "Fusion of all experts, with raw features", list(panels), rows)


def _search(panel: Panel, fusion: Fusion, probes: Array | slice = slice(None)) -> list[str]:
    def accuracy(subset: tuple[int, ...]) -> float:
        return np.concatenate(panel.hits(fusion, panel.named(subset)))[probes].mean()

    return panel.named(floating_backward_search(accuracy, len(panel.names)))


def _trained_rules(panels: Panels) -> Table:
    panel = panels["E1'"]
    rows = {
        rule: [
            Cell(panel.best() if rule == "Best expert" else "all"),
            Cell.rank1(_by_rule(panel, rule), rate),
        ]
        for rule, rate in published.TRAINED_RULES.items()
    }
    searches = {OPTIMISTIC: (panel, published.SELECTED_ON_PROBES)}
    if "E1" in panels:
        searches["selected on the training set"] = panels["E1"], published.SELECTED_ON_TRAINING
    for where, (searched, rate) in searches.items():
        chosen = _search(searched, SUM)
        rows[f"SUM, SFBS {where}"] = [
            Cell(", ".join(chosen)),
            Cell.rank1(panel.hits(SUM, chosen), rate),
        ]
    return Table("VI", "Fusion of the trained experts", ["Experts", "E1'"], rows)


def _selected(panels: Panels) -> Table:
    rows = {}
    for rule, rates in published.SELECTED.items():
        fusion, first = Fusion(rule), panels["E1"]
        chosen = _search(first, fusion)
        rows[rule] = [
            Cell(", ".join(chosen)),
            *(
                Cell.rank1(p.hits(fusion, chosen), r)
                for p, r in zip(panels.values(), rates, strict=False)
            ),
            Cell.rank1(first.held_out(fusion, partial(_search, first, fusion))),
        ]
    note = f"As in the paper, the experts are {OPTIMISTIC} (E1's), except in the last column."
    return Table("VII", "Floating search", ["Experts", *panels, f"E1, {HELD_OUT}"], rows, note)


def _best_of_clusters(panel: Panel, probes: Array | slice = slice(None)) -> list[str]:
    return panel.named(best_of_clusters(panel.hits_alone[:, probes]))


def _clusters(panels: Panels) -> Table:
    rows: dict[str, list[Cell]] = {}
    for name, panel in panels.items():
        for rule, of_all, of_best in zip(
            published.SELECTED, *published.CLUSTERS[name], strict=True
        ):
            fusion = Fusion(rule)
            for label, hits, rate in (
                ("all experts", panel.hits(fusion), of_all),
                (OPTIMISTIC, panel.hits(fusion, _best_of_clusters(panel)), of_best),
                (HELD_OUT, panel.held_out(fusion, partial(_best_of_clusters, panel)), None),
            ):
                rows.setdefault(f"{name}, {label}", []).append(Cell.rank1(hits, rate))
    note = " ".join(f"{name}: {', '.join(_best_of_clusters(p))}." for name, p in panels.items())
    return Table("IX", "The best expert of each cluster", list(published.SELECTED), rows, note)


def _shape_and_texture(panels: Panels) -> Table:
    rows = {}
    for name, panel in panels.items():
        texture = [expert for expert in panel.names if expert.startswith("TEX-")]
        shape = [e for e in panel.names if e in published.EXPERTS_2008 and e not in texture]
        if texture:
            pair = [panel.best(shape), panel.best(texture)]
            hits = [*(panel.alone[expert] for expert in pair), panel.hits(SUM, pair)]
            rows[name] = [Cell(", ".join(pair)), *map(Cell.rank1, hits)]
    columns, note = ["Experts", "Shape", "Texture", "SUM"], f"The two are {OPTIMISTIC}."
    return Table("X", "The best shape expert with the best texture expert", columns, rows, note)


def _paired_tests(panels: Panels) -> Table:
    rows = {
        f"{name}, {expert}": panel.compared(panel.hits(SUM), hits)
        for name, panel in panels.items()
        for expert, hits in panel.alone.items()
    }
    return Table("t-tests", "SUM of all against each expert", COMPARISON_COLUMNS, rows)


def _selection(panel: Panel, protocol: str) -> Selection:
    hits, fusion = panel.hits_alone, Fusion("MOD-PLUR") if protocol == "E1" else SUM
    subsets = (panel.named(best_n(hits.mean(axis=1), n + 1)) for n in range(len(hits)))
    rates = [float(np.mean([f.mean() for f in panel.hits(fusion, some)])) for some in subsets]
    return selection_of(panel.names, hits, fusion.rule, rates)
