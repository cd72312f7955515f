"""Results go to stdout, and progress and problems to stderr. Users' text is never markup."""

import json
import logging
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from face3dx.display import Block, Line, Listing, plain
from face3dx.errors import InputError, log
from face3dx.files import check_output, writing
from face3dx.progress import showing_progress

if TYPE_CHECKING:
    from rich.progress import Progress


def say(text: str = "", style: Literal["bold"] | None = None) -> None:
    show([Line(text, "title" if style else "text")])


def tell(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    show([Listing(header, list(rows))])


def show(blocks: Iterable[Block]) -> None:
    """In one write, so that a reader who wants only the first line does not break the pipe."""
    click.echo("".join(f"{_styled(block)}\n" for block in blocks), nl=False)


def _styled(block: Block) -> str:
    kind = block.kind if isinstance(block, Line) else "text"
    color = "red" if kind == "warning" and not os.environ.get("NO_COLOR") else None
    return click.style(block.as_text(), fg=color, bold=kind != "text")


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(f"warning: {record.getMessage()}")


@contextmanager
def working(scheduler: str | None = None) -> Iterator[None]:
    """Show progress bars, and a line for each scan that fails."""
    from face3dx.scheduler import connected

    handler = _Warnings()
    log.addHandler(handler)

    @cache
    def progress() -> Progress:
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        return Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console)

    def display(items: Iterable[Any], total: int, description: str) -> Iterator[Any]:
        (bars := progress()).start()
        nested = any(not task.finished for task in bars.tasks)
        task = bars.add_task(description, total=total)
        for item in items:
            yield item
            bars.advance(task)
        if nested:
            bars.remove_task(task)

    try:
        with showing_progress(display), connected(scheduler):
            yield
    finally:
        if progress.cache_info().currsize and progress().tasks:
            progress().stop()
        log.removeHandler(handler)


def check_json_output(target: str | None, *besides: Path | None) -> None:
    """Also that no two of the outputs are one file."""
    file = None if target is None or target == "-" else Path(target)
    outputs = [output for output in (*besides, file) if output]
    for number, output in enumerate(outputs):
        if output.resolve() in [other.resolve() for other in outputs[:number]]:
            raise InputError("is named for two outputs").about(output)
    if file:
        check_output(file, "a face3dx result", lambda start: b'"face3dx":' in start[:20])


def deliver(result: dict[str, Any], target: str | None) -> bool:
    """Write the JSON that was asked for. True if stdout is left for people to read."""
    if target is None:
        return True
    from face3dx import __version__

    text = json.dumps({"face3dx": __version__} | result, indent=1, allow_nan=False) + "\n"
    if target == "-":
        click.echo(text, nl=False)
        for warning in result.get("warnings", ()):
            tell(f"WARNING: {warning}")
    else:
        with writing(target) as file:
            file.write(text.encode())
    return target != "-"
