"""The command line. Each command imports the library itself, so that --help is instant."""

import gc
import io
import os
import sys
import warnings
from typing import Annotated

import typer

import face3dx
from face3dx.cli import collections, commands, decisions
from face3dx.cli import gallery_commands as gallery
from face3dx.cli.network import download
from face3dx.cli.watching import watch
from face3dx.errors import Face3dxError

INTERRUPTED = 130  # the status after Ctrl-C

app = typer.Typer(
    help="3-D face recognition: scan files in, identities and honest error rates out.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they print local variables, which are face data here
)
for command in (commands.demo, commands.evaluate, commands.study, commands.train, commands.inspect):
    app.command()(command)
for command in (decisions.compare, gallery.enroll, decisions.identify, decisions.verify):
    app.command()(command)
for command in (watch, collections.embed, collections.cluster, download):
    app.command()(command)
app.command("list")(gallery.list_scans)
for upkeep in (gallery.remove, gallery.rate, gallery.rebuild, gallery.backup, gallery.restore):
    app.command()(upkeep)


def _say_version(asked: bool) -> None:
    if asked:
        print("face3dx", face3dx.__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_say_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show
    warnings.filterwarnings("ignore", module="PIL")  # of damage, which the error then names
    gc.set_threshold(50_000)  # a seventh of a short command would go on scanning imported modules
    try:
        app(prog_name="face3dx")
    except SystemExit as stop:
        if stop.code == INTERRUPTED:  # all is tidied up, but Python would wait for busy threads
            sys.stderr.flush()
            os._exit(INTERRUPTED)
        raise
    except Face3dxError as error:
        from face3dx.cli.terminal import tell

        tell(f"error: {error}")
        sys.exit(2)
    finally:
        gc.freeze()  # likewise as Python exits
