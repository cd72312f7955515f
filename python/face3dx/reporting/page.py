"""One HTML page of an evaluation or a study, with no script and nothing to fetch."""

from importlib.resources import files

import jinja2
from markupsafe import Markup

from face3dx.display import Listing, plain
from face3dx.errors import InputError
from face3dx.evaluation import Evaluation, Study
from face3dx.files import PathLike, check_output, check_suffix, writing
from face3dx.reporting.page_contents import contents

SIGNATURE = '<meta name="generator" content="face3dx report">'


def check_report_output(path: PathLike) -> None:
    check_suffix(path, "a report", ".html", ".htm")
    check_output(path, "a face3dx report", lambda start: SIGNATURE.encode() in start)


def save_report(
    result: Evaluation | Study, path: PathLike, faces: bool = False, *, command: str | None = None
) -> None:
    """Write one HTML page of plots and tables.

    Parameters
    ----------
    result : Evaluation or Study
        From `evaluate` or `study`.
    path : path
        An .html file. Only an earlier report is replaced.
    faces : bool
        Also draw the worst misses' scans. Reports get shared, so they are left out by default.
    command : str, optional
        Shown as the way to repeat the run.
    """
    check_report_output(path)
    if not isinstance(result, Evaluation | Study):
        raise InputError("a report is made from the result of evaluate or study")
    template = jinja2.Template(
        files("face3dx.reporting").joinpath("page.html").read_text(encoding="utf-8"),
        autoescape=True,
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = template.render(contents(result, faces), command=command, signature=Markup(SIGNATURE))
    with writing(path) as file:
        file.write(page.encode())


def _printable(value: object) -> str:
    """Everything that the template shows passes through here, and is then escaped."""
    if isinstance(value, Listing):
        return Markup(value.as_html())
    return value if isinstance(value, Markup) else plain(value)
