"""The studies' tables, against rules that are written out again here, one probe at a time."""

import json
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import rankdata

import face3dx as fx
from face3dx.demo import Person, photograph
from face3dx.evaluation.studies import paper_2005
from face3dx.matching import template
from face3dx.scans.writing import as_ply


def look_alikes(folder, seed, people, scans):
    """They differ by little more than their scans do, so that experts and rules disagree."""
    rng = np.random.default_rng(seed)
    for number in range(people):
        person, home = Person(0), folder / f"{seed}-{number}"
        person.stretch = rng.normal(1, 0.005, 3)
        home.mkdir(parents=True)
        for take in range(scans):
            turn = rng.uniform(-10, 10, 3)
            scan = photograph(person, rng.integers(2**30), turn=turn, noise=1, spacing=2.5).scan()
            (home / f"{take}.ply").write_bytes(as_ply(scan.points, scan.colors))
    return fx.load_dataset(folder)


def tables(study):
    return {table.name: table for table in study.tables}


def rank1(trials, rule, experts):
    return pytest.approx(np.mean(by_fold(trials, rule, experts)))


def by_fold(trials, rule, experts):
    """`rule` takes one probe's (experts, scans) distances and labels, and gives each class's."""
    rates = []
    for trial in trials:
        ranges = [(trial.matches.experts[name], trial.model.ranges[name]) for name in experts]
        scaled = np.stack([(d - r.low) / (r.high - r.low) for d, r in ranges], axis=1, dtype=float)
        fused = np.array([rule(probe, trial.labels) for probe in scaled]).round(9)
        own = fused[trial.genuine][:, None]
        rates.append(np.mean((fused <= own).sum(axis=1) == 1))
    return rates


def by_class(combine, values, labels):
    return np.transpose([combine(values[:, labels == c], axis=1) for c in np.unique(labels)])


def on_classes(rule):
    return lambda distances, labels: rule(by_class(np.min, distances, labels))


def votes(d):
    return d == d.min(axis=1, keepdims=True)


def confidences(d):
    best, second = np.sort(d).T[:2]
    return votes(d) * ((second - best) / (np.median(d, axis=1) - best))[:, None]


RULES_2008 = {
    "MIN": lambda d: d.min(axis=0),
    "MAX": lambda d: d.max(axis=0),
    "MEDIAN": lambda d: np.median(d, axis=0),
    "BORDA": lambda d: rankdata(d, axis=1).sum(axis=0),
    "BORDA, top 3": lambda d: np.minimum(rankdata(d, axis=1), 4).sum(axis=0),
    "SUM": lambda d: d.sum(axis=0),
    "PROD": lambda d: np.log(d.clip(0.001)).sum(axis=0),
    "PLUR": lambda d: -votes(d).sum(axis=0),
    "HC": lambda d: -confidences(d).max(axis=0),
    "MOD-PLUR": lambda d: -100 * votes(d).sum(axis=0) - confidences(d).sum(axis=0),
}
RULES_2008 = {name: on_classes(rule) for name, rule in RULES_2008.items()}
SUM = RULES_2008["SUM"]

# What each rank among the first n earns.
POINTS_2005 = {
    "Consensus voting": lambda rank, n: 1,
    "Rank-sum": lambda rank, n: n + 1 - rank,
    "Nonlinear rank-sum": lambda rank, n: (n + 1) ** 3 - rank**3,
    "Highest-rank majority": lambda rank, n: 100 ** (n - rank).clip(0),
}


def rule_2005(name, top, instances):
    def fuse(distances, labels):
        ranked = distances if instances else by_class(np.min, distances, labels)
        ranks, n = ranked.argsort().argsort() + 1, min(top, ranked.shape[1])
        points = (ranks <= n) * POINTS_2005[name](ranks, n)
        return -(by_class(np.sum, points, labels) if instances else points).sum(axis=0)

    return fuse


def test_2008_registers_each_scan_once_and_makes_every_table(tmp_path, monkeypatch):
    registered, align = [], template.align
    monkeypatch.setattr(
        template,
        "align",
        lambda crop, average: registered.append(crop.name) or align(crop, average),
    )
    people, training = look_alikes(tmp_path / "a", 0, 8, 3), look_alikes(tmp_path / "b", 1, 9, 3)
    rng, files = np.random.default_rng(0), [*people.scans.files, *training.scans.files]
    vectors = {str(file.path): rng.normal(size=8) for file in files}
    study = fx.study(people, 2008, train=training, embeddings={"net": vectors})
    assert sorted(registered) == sorted(vectors)

    made = tables(study)
    assert list(made) == ["II", "III", "IV", "V", "VI", "VII", "IX", "X", "t-tests", "Future work"]
    assert [cell.value for cell in made["II"].rows["E2"]] == [9, 18, 9, 3]
    assert [reason.split()[2] for reason in study.skipped] == ["E3", "E4"]
    assert len(made["III"].rows) == len(made["IV"].rows) == 17
    for name in ("DI-PIXEL", "DI-DCT", "DI-DFT", "VOXEL-DFT", "TEX-PIXEL", "TEX-GABOR"):
        assert made["III"].rows[name][0].value == made["III"].rows[name][0].published
    assert made["III"].rows["PC-XYZ"][0].value == pytest.approx(49_680, rel=0.01)
    assert made["VI"].rows["SUM"][1].published == 0.9356
    assert any("PC-ICA has 26 features, not 300" in note for note in study.notes)
    assert "net" in study.selection["E1'"]["experts"] and "E1', net" in made["t-tests"].rows
    json.dumps(study.as_dict(), allow_nan=False)

    everyone, folds, trained = list(made["III"].rows), study.trials["E1"], study.trials["E1'"]
    for name in everyone:
        assert made["III"].rows[name][1].value == rank1(folds, SUM, [name])
        assert made["IV"].rows[name][1].value == rank1(trained, SUM, [name])
    assert made["V"].rows["Best expert"][0].value == max(
        cells[1].value for cells in made["III"].rows.values()
    )
    for name, rule in RULES_2008.items():
        cell, rates = made["V"].rows[name][0], by_fold(folds, rule, everyone)
        expected = np.mean(rates), np.std(rates, ddof=1)
        assert (cell.value, cell.deviation) == pytest.approx(expected), name
    assert len({made["V"].rows[name][0].value for name in RULES_2008}) >= 5  # not saturated
    for name, (experts, rate) in list(made["VI"].rows.items())[1:]:
        chosen = everyone if experts.value == "all" else experts.value.split(", ")
        assert rate.value == rank1(trained, RULES_2008[name.split(",")[0]], chosen), name
    for name, (experts, rate, *_) in made["VII"].rows.items():
        assert rate.value == rank1(folds, RULES_2008[name], experts.value.split(", ")), name
        assert rate.value >= made["V"].rows[name][0].value
    for name, rate in zip(made["IX"].columns, made["IX"].rows["E1, all experts"], strict=True):
        assert rate.value == rank1(folds, RULES_2008[name], everyone), name
    pair, *_, rate = made["X"].rows["E1"]
    assert rate.value == rank1(folds, SUM, pair.value.split(", "))
    gain = made["t-tests"].rows["E1, net"][0].value
    assert made["III"].rows["net"][1].value + gain == rank1(folds, SUM, everyone)
    joined, rivals, theirs, *_ = made["Future work"].rows["E1, JOINED"]
    assert joined.value == rank1(folds, SUM, ["JOINED"]) and rivals.value == "DI-DCT + VOXEL-DFT"
    assert theirs.value == rank1(folds, SUM, ["DI-DCT", "VOXEL-DFT"])


def test_2005_reports_the_best_of_each_rule(tmp_path, monkeypatch):
    calls, hierarchical = [], paper_2005.hierarchical

    def recorded(first, *arguments, **options):
        calls.append((first, fused := hierarchical(first, *arguments, **options)))
        return fused

    monkeypatch.setattr(paper_2005, "hierarchical", recorded)
    study = fx.study(look_alikes(tmp_path, 2, 8, 6), 2005)
    made, sessions = tables(study), study.trials["sessions"]
    assert [cell.value for cell in made["1"].rows["S2"]] == ["1, 2, 3, 5", 32, 16]
    assert made["2"].rows["Profile set"][0].value == 1557
    for name, cells in made["2"].rows.items():
        assert cells[-1].value == rank1(sessions, SUM, [name])

    experts = [name for name in made["2"].rows if name != "Depth-PCA"]
    subsets = [subset for size in (2, 3, 4) for subset in combinations(experts, size)]
    for name, cells in made["3"].rows.items():
        for instances, rate, chosen in zip((True, False), cells[::2], cells[1::2], strict=True):
            swept = {
                f"N = {top}: {', '.join(subset)}": np.mean(
                    by_fold(sessions, rule_2005(name, top, instances), subset)
                )
                for top in (1, 2, 3, 4, 6, 10)
                for subset in subsets
            }
            assert [swept[chosen.value], max(swept.values())] == pytest.approx(2 * [rate.value])
            assert rate.value < 1

    cubic = rule_2005("Nonlinear rank-sum", 6, True)
    preset, two_stage, pair = (cells[0].value for cells in made["4.2"].rows.values())
    assert preset == rank1(sessions, cubic, ["Surface normals", "Depth-LDA", "Profile set"])
    assert pair == rank1(sessions, cubic, ["Point cloud", "Depth-LDA"])
    hits = []
    for trial, (first, fused) in zip(sessions, calls, strict=True):
        assert first is trial.matches.experts["Point cloud"]
        hits += list((fused <= fused[trial.genuine][:, None]).sum(axis=1) == 1)
    assert two_stage == pytest.approx(np.mean(hits))


def test_a_study_on_the_command_line(face3dx, folder, tmp_path):
    run = face3dx("study", folder, "--paper", "2005", "--shape-only", "--json", "study.json")
    assert run.returncode == 0 and "another database: 3D_RMA" in run.stdout
    assert "[98.1]" in run.stdout
    study = json.loads((tmp_path / "study.json").read_text())
    assert "5 scans" in study["skipped"][0]
    assert [cell["value"] for cell in study["tables"][0]["rows"].popitem()[1]] == ["1", 6, 12]


def test_what_the_data_cannot_support_is_skipped_with_the_reason(folder):
    data = fx.load_dataset(folder, color=False)[:11]
    study = fx.study(data, "2008")
    assert list(tables(study)) == ["II", "III", "V", "VII", "IX", "t-tests", "Future work"]
    assert (
        any("training set" in reason for reason in study.skipped) and "colour" in study.skipped[-1]
    )
    with pytest.raises(fx.InputError, match="2 scans"):
        fx.study(data[::3], "2008")
