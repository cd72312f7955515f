"""Fetching the face network, and saying when it would help."""

from collections.abc import Collection

from click import command

from face3dx.cli import options as o


@command
@o.json_file
def download(json_file: str | None) -> None:
    """Fetch dlib's face network from its maker. Its 21 MB go into FACE3DX_HOME."""
    from face3dx.cli import terminal
    from face3dx.presets.default.download import download

    terminal.check_json_output(json_file)
    path = download()
    if terminal.deliver({"file": str(path)}, json_file):
        terminal.say(f"The face network is in {path}")
        terminal.say("New galleries and models use it. `face3dx rebuild` adds it to a gallery.")


def suggest_network(used: Collection[str]) -> None:
    from face3dx.cli import terminal
    from face3dx.presets.default import NETWORK, lacks_network

    if lacks_network(used):
        how = (
            "`face3dx rebuild` adds it to a gallery, and `face3dx train` to a new model"
            if NETWORK.available
            else "`face3dx download` fetches it"
        )
        terminal.tell(f"note: with the face network, about half as many are turned away. {how}.")
