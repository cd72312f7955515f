import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

import face3dx as fx
from face3dx import features, selection

ROOT = Path(__file__).parents[1]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
REFERENCE = [
    ".".join(filter(None, [name, member]))
    for name, members in re.findall(r"::: (.*)\n(?:.*members: \[(.*)\])?", "".join(PAGES.values()))
    for member in ["", *re.findall(r"\w+", members)]
]


def blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL))


def names_in(section, before=""):
    return re.findall(
        r"\w+", " ".join(re.findall(rf"^\S[^:\n]*(?={before})", section, re.MULTILINE))
    )


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_the_examples_run_and_print_what_is_shown(
    page, folder, tmp_path, monkeypatch, caplog, capsys
):
    (tmp_path / "my_scans").symlink_to(folder)
    monkeypatch.chdir(tmp_path)
    exec(blocks(page, "python"), {})
    assert not caplog.messages
    if shown := blocks(page, "text"):
        assert capsys.readouterr().out == shown


@pytest.mark.parametrize("name", REFERENCE)
def test_the_reference_describes_every_parameter(name):
    """A result's fields are its attributes."""
    item = resolve_name(name)
    assert item.__doc__
    if not callable(item) or (inspect.isclass(item) and issubclass(item, Exception | str)):
        return
    sections = dict(re.findall(r"^(\w+)\n-+\n((?:.+\n?)*)", inspect.getdoc(item), re.MULTILINE))
    signature = inspect.signature(item)
    parameters = [name for name in signature.parameters if name != "self"]
    if "Parameters" in sections:
        assert sorted(names_in(sections["Parameters"], before=r".*\n +\S")) == sorted(parameters)
    else:
        assert set(parameters) <= set(names_in(sections.get("Attributes", "")))


def test_every_public_name_is_in_the_reference():
    names = {f"{m.__name__}.{name}" for m in (fx, features, selection) for name in m.__all__}
    assert names <= set(REFERENCE)
    classes = fx.Dataset, fx.Gallery, fx.KDTree, fx.Preset, fx.Recognizer, fx.Scan, fx.Watcher
    methods = {
        f"face3dx.{kind.__name__}.{name}"
        for kind in classes
        for name in vars(kind)
        if inspect.isroutine(getattr(kind, name)) and not re.match(r"_|set_\w+_request", name)
    }
    assert methods <= set(REFERENCE)
