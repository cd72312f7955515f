"""What the file names of FRGC, Bosphorus and BU-3DFE say about their scans."""

import re
from collections.abc import Callable
from pathlib import Path

from face3dx.scans.companions import stem_of

Row = dict[str, str]

BU_EXPRESSIONS = {
    "NE": "neutral",
    "AN": "anger",
    "DI": "disgust",
    "FE": "fear",
    "HA": "happy",
    "SA": "sadness",
    "SU": "surprise",
}


def database_rows(scans: list[Path]) -> tuple[list[Row], list[Path]]:
    """If most names are one database's: its rows, each subject's gallery first, and the rest."""
    for pattern, describe in DATABASES.items():
        named = {scan: re.fullmatch(pattern, stem_of(scan), re.IGNORECASE) for scan in scans}
        found = [(scan, name) for scan, name in named.items() if name]
        if 2 * len(found) > len(scans):
            rows: dict[tuple[str, str], Row] = {}
            # A capture may be there twice: packed and unpacked, or cropped and raw.
            for scan, name in sorted(found, key=lambda pair: pair[1][0].upper()):
                order, conditions = describe(name, scan)
                row = {"path": scan.as_posix(), "subject": name["subject"], "role": ""}
                rows.setdefault((name["subject"], order), row | conditions)
            others = [scan for scan, name in named.items() if not name]
            return [rows[key] for key in sorted(rows)], others
    return [], scans


def _frgc(name: re.Match[str], scan: Path) -> tuple[str, Row]:
    """A subject's scans are numbered in the order of their capture."""
    session = re.search(r"(Spring|Fall)\d{4}", scan.parent.as_posix(), re.IGNORECASE)
    return name["number"].zfill(9), {"session": session[0] if session else ""}


def _bosphorus(name: re.Match[str], _: Path) -> tuple[str, Row]:
    kind, detail = name["kind"].upper(), name["detail"]
    code, is_turned = f"{kind}_{detail}", kind in ("YR", "PR", "CR")
    expression = detail.lower() if kind == "E" else code if kind.endswith("AU") else "neutral"
    return f"{kind != 'N':d} {code} {name['number']:0>9}", {
        "expression": expression,
        "pose": code if is_turned else "frontal",
        "occlusion": detail.lower() if kind == "O" else "none",
    }


def _bu_3dfe(name: re.Match[str], _: Path) -> tuple[str, Row]:
    expression, level = BU_EXPRESSIONS[name["expression"].upper()], name["level"]
    conditions = {"expression": expression, "intensity": str(int(level))}
    return f"{expression != 'neutral':d} {expression} {level}", conditions


# Each gives a scan's place among its subject's, and its conditions.
DATABASES: dict[str, Callable[[re.Match[str], Path], tuple[str, Row]]] = {
    r"(?P<subject>\d{5})d(?P<number>\d+)": _frgc,
    r"(?P<subject>bs\d{3})_(?P<kind>N|E|[LU]FAU|CAU|[YPC]R|O)_(?P<detail>\w+)_(?P<number>\d+)": (
        _bosphorus
    ),
    r"(?P<subject>[FM]\d{4})_(?P<expression>NE|AN|DI|FE|HA|SA|SU)(?P<level>\d\d)[A-Z]{2}"
    r"(_F3D|_RAW)?": _bu_3dfe,
}
