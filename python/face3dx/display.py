"""Results for people to read: lines and tables, as text or HTML. Users' text is never markup."""

import html
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

UNSAFE = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def plain(text: object) -> str:
    """With control characters spelled out, so that a name cannot steer a terminal or a page."""
    return re.sub(UNSAFE, lambda match: ascii(match[0])[1:-1], str(text))


@dataclass(frozen=True)
class Line:
    text: str
    kind: Literal["text", "title", "warning"] = "text"

    def as_text(self) -> str:
        return plain(self.text)

    def as_html(self) -> str:
        text = html.escape(plain(self.text))
        return f"<p>{text}</p>" if self.kind == "text" else f"<p><strong>{text}</strong></p>"


@dataclass(frozen=True)
class Listing:
    """A table whose first column names the rows."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def as_text(self) -> str:
        rows = [list(map(plain, row)) for row in (self.header, *self.rows)]
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = (
            "   ".join([name.ljust(first), *map(str.rjust, cells, widths, strict=True)])
            for name, *cells in rows
        )
        return "\n" + "\n".join(map(str.rstrip, lines)) + "\n"

    def as_html(self) -> str:
        def row(tag: str, cells: Sequence[object]) -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(plain(c))}</{tag}>' for c in cells)}</tr>"

        body = "".join(row("td", cells) for cells in self.rows)
        return f"<table><thead>{row('th', self.header)}</thead><tbody>{body}</tbody></table>"


Block = Line | Listing


class Displayed(ABC):
    """A result that shows its summary at the prompt and in a notebook."""

    @abstractmethod
    def summary(self) -> list[Block]: ...

    def __repr__(self) -> str:
        text = "\n".join(block.as_text() for block in self.summary())
        return re.sub(r"\n{3,}", "\n\n", text).strip("\n")

    def _repr_html_(self) -> str:
        # These classes keep MathJax from reading a name between two $ as a formula.
        blocks = "".join(block.as_html() for block in self.summary())
        return f'<div class="tex2jax_ignore mathjax_ignore">{blocks}</div>'
