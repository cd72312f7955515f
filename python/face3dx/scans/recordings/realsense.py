"""RealSense's .bag, and the .db3 that its SDK writes since 2.58."""

import atexit
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from queue import Queue, ShutDown
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import log
from face3dx.scans.camera import Intrinsics
from face3dx.scans.extras import import_extra
from face3dx.scans.formats import Options
from face3dx.scans.intrinsics import as_intrinsics
from face3dx.scans.scan import DepthScan, Scan, as_image

PICTURES = ("rgb8", "bgr8", "rgba8", "bgra8", "yuyv", "y8", "y16")
LONGEST_GAP = 100  # ms between depth and colour; after that, a face has moved
EARLY_SHARE, EARLY_FRAMES = 0.05, 10  # by both of which the depth ends too early


def read_realsense(path: Path, options: Options) -> Iterator[Scan]:
    """Each stream is played by itself, since the SDK's pipeline drops some frames and repeats
    others."""
    rs = import_extra("pyrealsense2", "realsense")
    depth_player, color_player = (rs.context().load_device(str(path)) for _ in range(2))
    kinds = [] if options.color is False else ["color", "infrared"]
    depth_stream = _stream(depth_player, ["depth"], ["z16"])
    color_stream = _stream(depth_player, kinds, PICTURES)  # extrinsics link one player's streams
    with (
        closing(_play(depth_player, *depth_stream)) as depths,
        closing(_play(color_player, *_stream(color_player, kinds, PICTURES))) as pictures,
    ):
        picture, following = next(pictures, None), next(pictures, None)
        count = played = 0
        for depth in depths:
            count, played = count + 1, max(played, depth_player.get_position())
            while following and _gap(following, depth) <= _gap(picture, depth):
                picture, following = following, next(pictures, None)
            counts = np.array(depth.get_data())
            camera = as_intrinsics(options.intrinsics or _intrinsics(depth.profile))
            scale = options.depth_scale or round(1000 * depth.as_depth_frame().get_units(), 6)
            camera = replace(camera.fitted_to(*counts.shape[::-1]), depth_scale=scale)
            scan = DepthScan(counts, camera, time=depth.timestamp / 1000)
            if picture and _gap(picture, depth) <= LONGEST_GAP:
                scan.image = _image(rs, picture)
                scan.color_camera = _color_camera(color_stream[1], depth_stream[1])
            yield scan
    # The SDK stops at damage as it does at the end. Streams do end a little apart.
    share = played / max(1e9 * depth_player.get_duration().total_seconds(), 1)
    if count and (1 - share) > max(EARLY_SHARE, EARLY_FRAMES * share / count):
        log.warning(
            "%s: its frames end after %.0f%% of its length. Is it damaged?", path, 100 * share
        )


def _stream(player: Any, kinds: Sequence[str], formats: Sequence[str]) -> tuple[Any, Any]:
    """The sensor and profile of the first of these kinds of stream that was recorded."""
    streams = (
        (sensor, profile)
        for kind in kinds
        for sensor in player.query_sensors()
        for profile in sorted(sensor.get_stream_profiles(), key=lambda p: p.stream_index())
        if profile.stream_type().name == kind and profile.format().name in formats
    )
    return next(streams, (None, None))


def _play(player: Any, sensor: Any, profile: Any) -> Generator[Any]:
    if sensor is None:
        return
    queue: Queue[Any] = Queue(1)

    def deliver(frame: Any) -> None:
        frame.keep()
        with suppress(ShutDown):
            queue.put(frame)

    def on_status(status: Any) -> None:
        if status.name == "stopped":
            queue.shutdown()

    def stop() -> None:
        atexit.unregister(stop)
        queue.shutdown(immediate=True)
        sensor.stop()

    player.set_real_time(False)  # so that it waits for us
    player.set_status_changed_callback(on_status)
    sensor.open(profile)
    sensor.start(deliver)
    atexit.register(stop)  # later, the SDK's thread could not finish its call into Python
    try:
        with suppress(ShutDown):
            while True:
                yield queue.get()
    finally:
        stop()


def _gap(frame: Any, other: Any) -> float:
    return abs(frame.timestamp - other.timestamp)


def _intrinsics(profile: Any) -> Any:
    return profile.as_video_stream_profile().get_intrinsics()


def _color_camera(color: Any, depth: Any) -> tuple[Intrinsics, Array]:
    transform = np.eye(4)
    with suppress(RuntimeError):  # a program that records aligned frames may give none
        extrinsics = depth.get_extrinsics_to(color)
        transform[:3, :3] = np.reshape(extrinsics.rotation, (3, 3), order="F")
        transform[:3, 3] = np.multiply(extrinsics.translation, 1000)
    return as_intrinsics(_intrinsics(color)), transform


def _image(rs: Any, picture: Any) -> Array:
    if picture.profile.format() == rs.format.yuyv:
        picture = rs.yuy_decoder().process(picture)
    pixels = np.asarray(picture.get_data())
    image = as_image(pixels, pixels.shape[:2])
    return image[..., ::-1].copy() if picture.profile.format().name.startswith("bgr") else image
