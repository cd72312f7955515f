"""dlib's face network: its vectors, its picture and its file."""

import bz2
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest

import face3dx as fx
from face3dx.demo import Person, photograph
from face3dx.presets.default import download
from face3dx.presets.default.network import FILE_NAME, weights_file
from face3dx.presets.default.network import network as loaded
from face3dx.representations import picture
from face3dx.scans import Intrinsics


def likeness(one, other):
    middle = np.s_[25:115, 35:115]
    return np.corrcoef(one[middle].mean(axis=2).ravel(), other[middle].mean(axis=2).ravel())[0, 1]


@pytest.fixture(scope="module")
def front():
    return photograph(Person(7))


def test_the_vector_is_dlibs(network):
    """The numbers are every sixteenth of what dlib 20.0.1 gives for this image."""
    row, column, channel = np.indices((150, 150, 3))
    image = 128 + 100 * np.sin(row / 9 + channel) * np.cos(column / 13 + row / 31)
    expected = [-0.105545, -0.202195, -0.170435, 0.034166, 0.180887, -0.131308, -0.076502, 0.246693]
    assert loaded()(image.astype(np.uint8))[::16] == pytest.approx(expected, abs=1e-5)


def test_the_picture_is_upright_and_free_of_the_light(front):
    scan = front.scan()
    own = picture(fx.register(scan))
    assert own.shape == (150, 150, 3) and own.dtype == np.uint8
    rolled = photograph(Person(7), turn=(0, 0, 40)).scan()
    bluish = fx.Scan(scan.points / 1000, (scan.colors * (0.3, 0.4, 0.7)).astype(np.uint8))
    other = likeness(own, picture(fx.register(photograph(Person(8)).scan())))
    assert likeness(own, picture(fx.register(rolled))) > max(0.85, other + 0.1)
    assert np.abs(own - picture(fx.register(bluish)).astype(int)).mean() < 3
    assert picture(fx.register(fx.Scan(scan.points))) is None


@pytest.mark.parametrize("gain", [6, 1 / 80])
def test_the_network_sits_out_a_burnt_out_face(gain, front, network):
    scan = front.scan()
    spoilt = fx.Scan(scan.points, (scan.colors * float(gain)).clip(0, 255).astype(np.uint8))
    assert "TEX-DLIB" not in fx.compare(spoilt, scan).experts


def test_a_hole_in_the_colours_is_filled(front):
    scan = front.scan()
    cheek = np.hypot(*(scan.points[:, :2] - (35, 20)).T) < 14
    whole = picture(fx.register(scan))
    holed = picture(fx.register(fx.Scan(scan.points, scan.colors * ~cheek[:, None])))
    assert np.abs(holed - whole.astype(int)).max() < 60 and likeness(whole, holed) > 0.9


def test_a_finer_colour_image_is_used_and_outlasts_a_rebuild(tmp_path, network):
    fine = photograph(Person(7), spacing=1.0)
    stripes = 1 + 0.3 * np.sin(np.arange(280) * np.pi / 2)[:, None]  # 4 mm, as one depth pixel
    color = (fine.color * stripes).clip(0, 255).astype(np.uint8)
    camera = Intrinsics(175, 175, 34.625, 34.625)
    depth = np.median(fine.depth.reshape(70, 4, 70, 4), axis=(1, 3))
    scan = fx.Scan.from_depth(depth, camera, color)

    def ripple(source):
        return np.abs(np.diff(picture(fx.register(source))[70:90, 45:105, 1] * 1.0)).mean()

    assert ripple(scan) > 4 * ripple(fx.Scan(scan.points, scan.colors))
    gallery = fx.Gallery(tmp_path / "g.db")
    gallery.enroll("ada", scan)
    before = gallery.identify(probe := photograph(Person(7), 1).scan()).candidates[0].score
    gallery.rebuild()
    assert gallery.identify(probe).candidates[0].score == pytest.approx(before, abs=1e-3)


def test_a_gallery_takes_the_network_up_at_a_rebuild_and_then_needs_it(
    tmp_path, network, monkeypatch, front, scan, face3dx
):
    monkeypatch.setenv("FACE3DX_HOME", str(tmp_path))
    (gallery := fx.Gallery(tmp_path / "g.db")).enroll("ada", front.scan())
    monkeypatch.setenv("FACE3DX_HOME", str(network))
    assert "TEX-DLIB" in fx.compare(scan, front.scan()).experts
    gallery.enroll("bob", photograph(Person(8)).scan())
    assert "TEX-DLIB" not in gallery.identify(scan).experts + gallery.experts
    gallery.rebuild()
    result = gallery.identify(scan)
    assert result.subject == "ada" and result.experts == gallery.experts
    assert "TEX-DLIB" in gallery.experts

    monkeypatch.setenv("FACE3DX_HOME", str(tmp_path))
    gallery = fx.Gallery(gallery.path)
    for work in (
        partial(gallery.identify, scan),
        partial(gallery.enroll_all, [scan], ["ada"]),
        gallery.rebuild,
    ):
        with pytest.raises(fx.InputError, match="face3dx download"):
            work()
    assert gallery.remove("bob") and "TEX-DLIB" in gallery.experts
    assert face3dx("list", "g.db").returncode == 0


def test_a_model_keeps_what_it_was_trained_with(tmp_path, network, monkeypatch, people):
    fx.train(people.scans, people.subjects).save(tmp_path / "with.f3m")
    monkeypatch.setenv("FACE3DX_HOME", str(tmp_path))
    without = fx.train(people.scans[:6], people.subjects[:6])
    with pytest.raises(fx.InputError, match="face3dx download"):
        fx.compare(people.scans[0], people.scans[1], model=tmp_path / "with.f3m")
    monkeypatch.setenv("FACE3DX_HOME", str(network))
    assert "TEX-DLIB" not in fx.compare(*people.scans[:2], model=without).experts
    assert "TEX-DLIB" in fx.compare(*people.scans[:2], model=tmp_path / "with.f3m").experts


def test_a_command_says_once_what_the_download_would_gain(face3dx, people):
    files = [file.path for file in people.scans.files[:2]]
    assert face3dx("compare", *files).stderr.count("face3dx download") == 1
    assert not face3dx("compare", *files, "--shape-only").stderr


def test_a_damaged_file_is_named(tmp_path, monkeypatch, scan):
    monkeypatch.setenv("FACE3DX_HOME", str(tmp_path))
    weights_file().write_bytes(b"<html>")
    with pytest.raises(fx.InputError, match=rf"{FILE_NAME}: is damaged"):
        fx.embed([scan])


def test_download(tmp_path, network, monkeypatch):
    (served := tmp_path / "served").mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    monkeypatch.setattr(download, "URL", f"http://127.0.0.1:{server.server_port}/weights.bz2")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("FACE3DX_HOME", str(home := tmp_path / "new" / "home"))
    weights = (network / FILE_NAME).read_bytes()
    try:
        with pytest.raises(fx.InputError, match="File not found"):
            download.download()
        (served / "weights.bz2").write_bytes(bz2.compress(b"something else"))
        with pytest.raises(fx.InputError, match="wrong hash"):
            download.download()
        assert not list(home.iterdir())
        (served / "weights.bz2").write_bytes(bz2.compress(weights))  # the maker's very bytes
        weights_file().write_bytes(weights[:1000])
        assert download.download().read_bytes() == weights
    finally:
        server.shutdown()
        server.server_close()
    assert [download.download()] == list(home.iterdir())  # with no server to ask


def test_the_docs_own_onnx_network(tmp_path, monkeypatch, folder, people):
    """A network that only pools stands in for ArcFace."""
    pytest.importorskip("onnxruntime", reason="needs the extra peers")
    onnx = pytest.importorskip("onnx", reason="needs the extra peers")
    graph = """<ir_version: 8, opset_import: ["" : 13]>
        pool (float[1, 3, 112, 112] x) => (float[1, 588] y) {
            cells = AveragePool <kernel_shape = [8, 8], strides = [8, 8]> (x)
            y = Flatten (cells)
        }"""
    monkeypatch.chdir(tmp_path)
    onnx.save(onnx.parser.parse_model(graph), "arcface.onnx")
    (tmp_path / "my_scans").symlink_to(folder)
    page = (Path(__file__).parents[2] / "docs/network.md").read_text(encoding="utf-8")
    exec(page.split("```py\n")[1].split("```")[0], names := {})
    names["gallery"].enroll("ada", people.scans[0])
    result = names["gallery"].verify("ada", people.scans[1], false_match_rate=0.25)
    assert result and "ARCFACE" in result.experts
