"""A gallery's SQLite file. Nothing here knows of faces or needs NumPy, so a copy starts at once."""
