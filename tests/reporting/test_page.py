import base64
import html
import json
import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

import face3dx as fx
from face3dx.display import plain
from face3dx.reporting import curves

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
OWN_TAGS = """html head meta link title style body h1 h2 h3 p a nav div span b br strong code pre
figure figcaption img details summary table thead tbody tr th td dl dt dd"""


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data

    def images(self, kind):
        start = f"data:image/{kind};base64,"
        return [base64.b64decode(a[len(start) :]) for a in self.addresses if a.startswith(start)]


@pytest.fixture(scope="module")
def pages(troubled, tmp_path_factory):
    """Without faces, and with them."""
    paths = [tmp_path_factory.mktemp("pages") / "report.html" for _ in range(2)]
    for path, faces in zip(paths, (False, True), strict=True):
        fx.save_report(troubled, path, faces, command="face3dx '</pre>'")
    return paths


def test_names_stay_text_and_nothing_is_fetched(pages, names):
    for path in pages:
        page = Page(path.read_text(encoding="utf-8"))
        assert set(page.tags) <= set(OWN_TAGS.split()) and page.tags.count("h1") == 1
        assert all(address.startswith(("data:", "#")) for address in page.addresses)
        assert all(plain(name) in page.text for name in names) and "\x1b" not in page.text
        plots = [ElementTree.fromstring(svg) for svg in page.images("svg+xml")]
        assert len(plots) == 8 and names[3] in "".join(plots[3].itertext())


def test_the_page_has_the_figures_and_the_reasons(pages):
    text = Page(pages[0].read_text(encoding="utf-8")).text
    # Of 12 probes, two are mislabelled, one is broken, and two lost their gallery scan.
    assert "Rank-158.3%" in text and "2 could not be used" in text
    for path in ("person02/2.ply", "person05/0.ply"):
        assert re.search(f"{path}.*(PLY|header|short)", text)
    assert f"face3dx {fx.__version__}" in text and "point_cloud → sum_l2" in text


def test_faces_appear_only_when_asked_for(pages):
    shared, private = (Page(path.read_text(encoding="utf-8")) for path in pages)
    assert shared.tags.count("img") == len(shared.images("svg+xml"))
    assert not any(b"<image" in svg for svg in shared.images("svg+xml"))
    assert len(set(private.images("jpeg"))) >= 8 and len(private.images("jpeg")) == 2 * 5
    assert pages[1].stat().st_mode & 0o077 == 0


@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
def test_a_browser_shows_every_picture_within_a_phone_and_a_desktop(pages, names, tmp_path):
    # The page allows no script, so a second one holds it in frames and measures it.
    frames = "".join(
        f'<iframe src="{path.as_uri()}" width="{width}"></iframe>'
        for path in pages
        for width in (340, 1200)
    )
    (tmp_path / "frames.html").write_text(
        f"""{frames}<pre></pre><script>onload = () => document.querySelector("pre").textContent =
        JSON.stringify([...document.querySelectorAll("iframe")].map(({{contentDocument: d}}) => ({{
          title: d.title, text: d.body.textContent, widths: [...d.images].map(i => i.naturalWidth),
          overflow: d.documentElement.scrollWidth - d.documentElement.clientWidth}})))</script>"""
    )
    flags = ["--headless", "--no-sandbox", "--allow-file-access-from-files", "--dump-dom"]
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    dom = subprocess.run(
        [
            BROWSER,
            *flags,
            *offline,
            f"--user-data-dir={tmp_path}/profile",
            tmp_path / "frames.html",
        ],
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    ).stdout
    seen = json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom, re.DOTALL)[1]))
    assert [len(frame["widths"]) for frame in seen] == [8, 8, 18, 18]
    for frame in seen:
        assert frame["title"] == "Evaluation: face3dx" and frame["overflow"] == 0
        assert min(frame["widths"]) > 100 and all(plain(name) in frame["text"] for name in names)


def test_only_a_report_is_replaced_and_only_by_a_whole_one(troubled, pages, tmp_path, monkeypatch):
    (tmp_path / "mine.html").write_text("<!DOCTYPE html>")
    for name, reason in (("mine.html", "kept"), ("a.ply", ".html"), ("no/a.html", "not exist")):
        with pytest.raises(fx.InputError, match=reason):
            fx.save_report(troubled, tmp_path / name)

    earlier = shutil.copy(pages[1], tmp_path)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(curves, "plot_det", lambda *_: 1 / 0)
        fx.save_report(troubled, earlier)
    assert (tmp_path / "report.html").read_bytes() == pages[1].read_bytes()
    fx.save_report(troubled, earlier, command="face3dx '</pre>'")
    assert (tmp_path / "report.html").read_bytes() == pages[0].read_bytes()
    assert sorted(file.name for file in tmp_path.iterdir()) == ["mine.html", "report.html"]


def test_one_person_gives_a_page_without_error_rates(people, tmp_path):
    fx.save_report(fx.evaluate(people[:2], "icp"), tmp_path / "a.html", faces=True)
    page = Page((tmp_path / "a.html").read_text(encoding="utf-8"))
    assert "Rank-1100.0%" in page.text and "Equal error" not in page.text


def test_a_shortlist_has_curves_and_says_what_they_are(people, tmp_path):
    subjects = people.subjects[:12].copy()
    subjects[[2, 5]] = subjects[[5, 2]]
    preset = replace(fx.PRESETS["default"], shortlist=2)
    result = fx.evaluate(replace(people[:12], subjects=subjects), preset)
    assert result.selection["best_n"][-1] == result.rank1 < 1
    assert set(result.selection["experts"]) == set(result.experts)
    fx.save_report(result, tmp_path / "a.html")
    text = Page((tmp_path / "a.html").read_text(encoding="utf-8")).text
    assert result.verification is None and "Verification (DET)" in text and "2 nearest" in text


def test_a_study_has_its_tables_and_agrees_with_its_own_evaluation(people, tmp_path):
    subjects = people.subjects.copy()
    subjects[[2, 5]] = subjects[[5, 2]]
    study = fx.study(replace(people, subjects=subjects)[:12], 2008)
    run, rules = study.evaluation(), next(table for table in study.tables if table.name == "V")
    assert run.rank1 < 1 and len(run.rules) == 9
    assert run.rules == pytest.approx({rule: rules.rows[rule][0].value for rule in run.rules})

    fx.save_report(study, tmp_path / "a.html")
    text = Page((tmp_path / "a.html").read_text(encoding="utf-8")).text
    for shown in (text, repr(study), Page(study._repr_html_()).text):
        assert all(table.title in shown for table in study.tables) and "[92.0]" in shown
    assert "Diversity map in E1" in text and "person00/2.ply" in text
