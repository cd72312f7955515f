"""The command line. Each command imports the library itself, so that --help is instant."""

import gc
import io
import os
import signal
import sys
import warnings
from typing import Any

import click

import face3dx
from face3dx.cli import collections, commands, decisions
from face3dx.cli import gallery_commands as gallery
from face3dx.cli.network import download
from face3dx.cli.watching import watch
from face3dx.errors import Face3dxError

COMMANDS = [
    *(commands.demo, commands.evaluate, commands.study, commands.train, commands.inspect),
    *(decisions.compare, gallery.enroll, decisions.identify, decisions.verify, watch),
    *(collections.embed, collections.cluster, download, gallery.list_scans, gallery.remove),
    *(gallery.rate, gallery.rebuild, gallery.backup, gallery.restore),
]


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use, not of the alphabet

    def invoke(self, context: click.Context) -> Any:
        """For a signal and for a closed pipe, click would exit with 1, which says "no match"."""
        try:
            return super().invoke(context)
        except KeyboardInterrupt as stop:  # all is tidied up, but Python would wait for threads
            os._exit(128 + (*stop.args, signal.SIGINT)[0])
        except BrokenPipeError:
            os._exit(128 + signal.SIGPIPE)


def _interrupt(number: int, _frame: object) -> None:
    raise KeyboardInterrupt(number)


@click.group(cls=_Commands, commands=COMMANDS, context_settings={"show_default": True})
@click.version_option(face3dx.__version__, message="%(prog)s %(version)s")
def app() -> None:
    """3-D face recognition: scan files in, identities and honest error rates out."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show
    warnings.filterwarnings("ignore", module="PIL")  # of damage, which the error then names
    gc.set_threshold(50_000)  # a seventh of a short command would go on scanning imported modules
    # As Ctrl-C, so that no scratch file of faces stays behind.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is signal.SIG_DFL:  # `nohup` ignores the second
            signal.signal(stop, _interrupt)
    try:
        app(prog_name="face3dx")
    except (Face3dxError, OSError) as error:
        from face3dx.cli.terminal import tell

        tell(f"error: {error}")
        sys.exit(2)
    finally:
        gc.freeze()  # likewise as Python exits
