"""Recordings, as the cameras' own software writes them."""

import json
from io import BytesIO
from time import sleep
from zipfile import ZipFile

import numpy as np
from PIL import Image


def realsense_camera(rs, width, height, focal, model="brown_conrady", coeffs=(0,) * 5):
    camera = rs.intrinsics()
    camera.width, camera.height, camera.fx, camera.fy = width, height, focal, focal * 1.01
    camera.ppx, camera.ppy = width / 2 + 1.3, height / 2 - 0.8
    camera.model, camera.coeffs = getattr(rs.distortion, model), list(coeffs)
    return camera


def record_realsense(rs, path, depths, pictures, kind="color", form="rgb8", units=0.0005):
    """Through the SDK's software device. Frames are (milliseconds, array)."""
    device, streams = rs.software_device(), []
    for name, pixel, frames in ("depth", "z16", depths), (kind, form, pictures):
        if not frames:
            continue
        sensor, stream, first = device.add_sensor(name), rs.video_stream(), frames[0][1]
        stream.type, stream.fmt = getattr(rs.stream, name), getattr(rs.format, pixel)
        stream.height, stream.width = first.shape[:2]
        stream.uid, stream.fps, stream.bpp = len(streams), 30, first[0, 0].nbytes
        stream.index = int(name == "infrared")
        stream.intrinsics = realsense_camera(rs, stream.width, stream.height, stream.width)
        if name == "depth":
            sensor.add_read_only_option(rs.option.depth_units, units)
        streams.append((sensor, sensor.add_video_stream(stream), frames))
    if len(streams) > 1 and kind == "color":
        extrinsics, (cos, sin) = rs.extrinsics(), (np.cos(0.03), np.sin(0.03))
        extrinsics.rotation = [cos, sin, 0, -sin, cos, 0, 0, 0, 1]
        extrinsics.translation = [0.015, 0.001, 0]
        streams[0][1].register_extrinsics_to(streams[1][1], extrinsics)
    recorder = rs.recorder(str(path), device)
    for sensor, profile, _ in streams:
        sensor.open(profile)
        sensor.start(lambda frame: None)
    shots = [(*shot, sensor, profile) for sensor, profile, frames in streams for shot in frames]
    for number, (time, pixels, sensor, profile) in enumerate(sorted(shots, key=lambda s: s[0])):
        frame = rs.software_video_frame()
        frame.pixels, frame.bpp, frame.stride = pixels, pixels[0, 0].nbytes, pixels[0].nbytes
        frame.timestamp, frame.domain = time, rs.timestamp_domain.hardware_clock
        frame.frame_number, frame.depth_units = number + 1, units
        frame.profile = profile.as_video_stream_profile()
        sensor.on_video_frame(frame)
        sleep(0.002)  # the recorder drops what it has no time to write
    for sensor, _, _ in streams:
        sensor.stop()
        sensor.close()
    del recorder
    return path


def record_r3d(lzfse, path, metres, images, **metadata):
    with ZipFile(path, "w") as archive:
        archive.writestr("metadata", json.dumps(metadata))
        for number in sorted(range(len(metres)), key=str):
            Image.fromarray(images[number]).save(jpeg := BytesIO(), "JPEG", quality=95)
            archive.writestr(f"rgbd/{number}.jpg", jpeg.getvalue())
            packed = lzfse.compress(metres[number].astype("<f4").tobytes())
            archive.writestr(f"rgbd/{number}.depth", packed)
    return path
