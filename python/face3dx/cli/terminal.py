"""Results go to stdout, and progress and problems to stderr. Users' text is never markup."""

import json
import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table

from face3dx.display import Block, Line, plain
from face3dx.errors import InputError, log
from face3dx.files import check_output, writing
from face3dx.progress import showing_progress

if TYPE_CHECKING:
    from rich.progress import Progress

_console = partial(Console, markup=False, emoji=False, highlight=False)
out, err = _console(), _console(stderr=True)
STYLES = {"title": "bold", "warning": "bold red"}


def say(text: str = "", style: str | None = None) -> None:
    out.print(plain(text), style=style, soft_wrap=True)


def tell(text: str) -> None:
    err.print(plain(text), soft_wrap=True)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for number, title in enumerate(header):
        table.add_column(plain(title), justify="right" if number else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    # In a file or a pipe, no screen limits the width.
    (out if out.is_terminal else _console(width=160)).print(table)


def show(blocks: Iterable[Block]) -> None:
    for block in blocks:
        if isinstance(block, Line):
            say(block.text, STYLES.get(block.kind))
        else:
            show_table(block.header, block.rows)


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
        from rich.progress import MofNCompleteColumn, Progress

        return Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=err)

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
        sys.stdout.write(text)
        for warning in result.get("warnings", ()):
            tell(f"WARNING: {warning}")
    else:
        with writing(target) as file:
            file.write(text.encode())
    return target != "-"
