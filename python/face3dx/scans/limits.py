"""The largest input that is accepted, set well above what scanners produce."""

from face3dx.errors import InputError

MOST_POINTS = 20_000_000
MOST_TRIANGLES = 2 * MOST_POINTS
MOST_PIXELS = 80_000_000  # an 8K texture has 67 million
MOST_SCAN_BYTES = 2**30
MOST_UNZIPPED_BYTES = 2**28  # an FRGC scan has 13 million
MOST_NUMBERS = 2**27  # in a text file
MOST_TABLE_BYTES, MOST_TABLE_ROWS = 2**27, 2_000_000  # manifests and lists of pairs
MOST_NOTE_BYTES = 2**24  # landmarks, intrinsics and materials
MOST_YAML_BYTES = 2**20
MOST_NODES, MOST_MATERIALS = 50_000, 2000  # of a scene
MOST_NESTING = 64  # of a scene's nodes, and of folders


def check_limit(count: int, most: int, things: str) -> None:
    if count > most:
        raise InputError(f"{count:,} {things} are over the limit of {most:,}")


def check_promise(promised: int, found: int, things: str) -> None:
    if found < promised:
        raise InputError(f"is cut short: it holds {found:,} of the {promised:,} {things} promised")
