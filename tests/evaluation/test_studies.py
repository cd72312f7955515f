import json

import numpy as np
import pytest

import face3dx as fx
from face3dx.demo import write_dataset
from face3dx.matching import template


def tables(study):
    return {table.name: table for table in study.tables}


def test_2008_registers_each_scan_once_and_makes_every_table(people, others, monkeypatch):
    registered, align = [], template.align
    monkeypatch.setattr(
        template,
        "align",
        lambda crop, average: registered.append(crop.name) or align(crop, average),
    )
    training = fx.load_dataset(others)
    vectors = {
        str(file.path): np.random.default_rng(int(subject[6:])).normal(size=8)
        for data in (people, training)
        for file, subject in zip(data.scans.files, data.subjects, strict=True)
    }
    study = fx.study(people, 2008, train=training, embeddings={"net": vectors})
    assert sorted(registered) == sorted(vectors)

    made = tables(study)
    assert list(made) == ["II", "III", "IV", "V", "VI", "VII", "IX", "X", "t-tests", "Future work"]
    assert made["Future work"].rows["E1, JOINED"][1].value == "DI-DCT + VOXEL-DFT"
    assert (
        made["Future work"].rows["E1, DI-PATCH-DCT"][2].value == made["III"].rows["DI-DCT"][1].value
    )
    assert [cell.value for cell in made["II"].rows["E2"]] == [8, 16, 8, 3]
    assert [reason.split()[2] for reason in study.skipped] == ["E3", "E4"]
    assert len(made["III"].rows) == len(made["IV"].rows) == 17
    for name in ("DI-PIXEL", "DI-DCT", "DI-DFT", "VOXEL-DFT", "TEX-PIXEL", "TEX-GABOR"):
        assert made["III"].rows[name][0].value == made["III"].rows[name][0].published
    assert made["III"].rows["PC-XYZ"][0].value == pytest.approx(49_680, rel=0.01)
    assert made["VI"].rows["SUM"][1] == fx.evaluation.studies.Cell(1.0, 0.9356, None, True)
    assert any("PC-ICA has 23 features, not 300" in note for note in study.notes)
    assert "net" in study.selection["E1'"]["experts"] and "E1', net" in made["t-tests"].rows
    json.dumps(study.as_dict(), allow_nan=False)


def test_2005_on_the_command_line(face3dx, tmp_path):
    write_dataset(tmp_path / "people", people=4, scans=6)
    run = face3dx("study", "people", "--paper", "2005", "--shape-only", "--json", "study.json")
    assert (
        run.returncode == 0 and "another database: 3D_RMA" in run.stdout and "[98.1]" in run.stdout
    )
    made = {
        table["name"]: table["rows"]
        for table in json.loads((tmp_path / "study.json").read_text())["tables"]
    }
    assert [cell["value"] for cell in made["1"]["S2"]] == ["1, 2, 3, 5", 16, 8]
    assert made["2"]["Profile set"][0]["value"] == 1557
    assert made["4.2"]["Hierarchical"][0]["value"] == made["3"]["Rank-sum"][0]["value"] == 1


def test_what_the_data_cannot_support_is_skipped_with_the_reason(folder):
    data = fx.load_dataset(folder, color=False)[:11]
    assert "5 scans" in fx.study(data, "2005").skipped[0]
    study = fx.study(data, "2008")
    assert list(tables(study)) == ["II", "III", "V", "VII", "IX", "t-tests", "Future work"]
    assert (
        any("training set" in reason for reason in study.skipped) and "colour" in study.skipped[-1]
    )
    with pytest.raises(fx.InputError, match="2 scans"):
        fx.study(data[::3], "2008")
