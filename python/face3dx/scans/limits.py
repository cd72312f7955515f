"""The largest input that is accepted, set well above what scanners produce."""

MOST_POINTS = 20_000_000
MOST_PIXELS = 80_000_000  # an 8K texture has 67 million
MOST_SCAN_BYTES = 2**30
MOST_TEXT_BYTES = 2**27  # manifests, landmarks and intrinsics
