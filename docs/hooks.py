"""MkDocs hooks."""

import re
from pathlib import Path

from mkdocs.structure.files import File


def on_files(files, config):
    """Add the Markdown at the top of the repository, with the README as the home page."""
    for page in sorted(Path(config.config_file_path).parent.glob("*.md")):
        text = page.read_text(encoding="utf-8").replace("](docs/", "](")
        name = "index.md" if page.name == "README.md" else page.name
        files.append(File.generated(config, name, content=text))


def on_page_content(html, **_):
    """mkdocstrings puts a dash after each type, even where no description follows."""
    return re.sub(r'\N{EN DASH}\s*<div class="doc-md-description">\s*</div>', "", html)
