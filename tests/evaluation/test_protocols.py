import numpy as np
import pytest

import face3dx as fx
from face3dx.evaluation.protocols import masked_split, splits_of


@pytest.fixture
def data(tmp_path):
    """a has six scans, b five, c two and d one; t is for training. Odd scans smile."""
    rows = [
        f"{name}{shot},{name},{'train' * (name == 't')},{'smile' if shot % 2 else 'Neutral'}"
        for name, count in zip("abcdt", (6, 5, 2, 1, 3), strict=True)
        for shot in range(1, count + 1)
    ]
    for row in rows:
        (tmp_path / row[:2]).touch()
    (tmp_path / "list.csv").write_text("\n".join(["path,subject,role,expression", *rows]))
    return fx.load_dataset(tmp_path / "list.csv")


def spelled(data, splits):
    return [tuple(" ".join(data.paths[scans]) for scans in (s.gallery, s.probes)) for s in splits]


@pytest.mark.parametrize(
    ("protocol", "folds"),
    [
        ("roles", [("a1 b1 c1 d1", "a2 a3 a4 a5 a6 b2 b3 b4 b5 c2")]),
        ("E1′", [("a1 b1 c1", "a2 a3 a4 a5 a6 b2 b3 b4 b5 c2")]),
        (
            "E2",
            [
                ("a1 a2 b1 b2", "a3 a4 a5 a6 b3 b4 b5"),
                ("a1 a3 b1 b3", "a2 a4 a5 a6 b2 b4 b5"),
                ("a2 a3 b2 b3", "a1 a4 a5 a6 b1 b4 b5"),
            ],
        ),
        ("S1", [("a1 a2 a3 a4 b1 b2 b3 b4", "a5 a6 b5")]),
        ("S4", [("a1 a3 a4 a5 b1 b3 b4 b5", "a2 a6 b2")]),
        ("neutral-vs-non-neutral", [("a2 b2 c2", "a1 a3 a5 b1 b3 b5 c1")]),
    ],
)
def test_by_hand(data, protocol, folds):
    assert spelled(data, splits_of(protocol, data)) == folds


def test_fold_counts(data):
    assert [len(splits_of(name, data)) for name in ("E1", "E3", "E4", "sessions")] == [2, 4, 5, 5]
    assert splits_of("all-vs-all", data)[0].pairs.sum() == 14 * 13


def test_too_few_scans_give_the_reason(data):
    with pytest.raises(fx.InputError, match=r"E4.*5 scans"):
        splits_of("E4", data[1:-7])


def test_a_mask_as_a_table_or_an_array(data, tmp_path):
    (tmp_path / "pairs.csv").write_text("Probe;Gallery\na2;a1\nb2;a1\nb2;b1\n")
    mask = np.zeros((17, 17), bool)
    mask[[1, 7, 7], [0, 0, 6]] = True
    np.save(tmp_path / "pairs.npy", mask)
    for source in (tmp_path / "pairs.csv", tmp_path / "pairs.npy", mask):
        split = masked_split(source, data)
        assert spelled(data, [split]) == [("a1 b1", "a2 b2")]
        assert split.pairs.tolist() == [[True, False], [True, True]]
    (tmp_path / "pairs.csv").write_text("probe,gallery\na2,z9\n")
    with pytest.raises(fx.InputError, match=r"line 2.*z9"):
        masked_split(tmp_path / "pairs.csv", data)
