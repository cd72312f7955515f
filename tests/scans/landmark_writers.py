"""Landmarks, written in every format from the format's description alone."""

import json

BOSPHORUS_LABELS = {
    "right_eye_outer": "Outer right eye corner",
    "right_eye_inner": "Inner right eye corner",
    "left_eye_inner": "Inner left eye corner",
    "left_eye_outer": "Outer left eye corner",
    "nose_tip": "Nose tip",
    "mouth_right": "Right mouth corner",
    "mouth_left": "Left mouth corner",
}


def landmark_csv(places):
    return "name,x,y,z\n" + "".join(f"{n},{x},{y},{z}\n" for n, (x, y, z) in places.items())


def lm3(places, viewers_sides=False):
    rows = [("Outer left eyebrow", (1, 2, 3))]
    for name, place in places.items():
        label = BOSPHORUS_LABELS[name]
        if viewers_sides:
            other = {"left": "right", "right": "left", "Left": "Right", "Right": "Left"}
            label = " ".join(other.get(word, word) for word in label.split())
        rows.append((label, place))
    body = "".join(f"{label}\n{x} {y} {z}\n" for label, (x, y, z) in rows)
    return f"# 3D Landmark File\n\n{len(rows)} landmarks:\n{body}"


def picked_points(places):
    rows = [
        f'<point y="{y}" name="{n}" z="{z}" active="1" x="{x}"/>' for n, (x, y, z) in places.items()
    ]
    rows.append('<point x="0" y="0" z="0" active="0" name="mouth_left"/>')
    return "<!DOCTYPE PickedPoints>\n<PickedPoints>\n" + "\n".join(rows) + "\n</PickedPoints>\n"


def slicer_json(places, system="LPS"):
    sign = 1 if system == "LPS" else -1
    points = [
        {"label": n, "position": [sign * x, sign * y, z], "positionStatus": "defined"}
        for n, (x, y, z) in places.items()
    ] + [{"label": "mouth_left", "position": "", "positionStatus": "missing"}]
    markup = {"type": "Fiducial", "coordinateSystem": system, "controlPoints": points}
    return json.dumps({"markups": [markup]}, indent=1)


def slicer_table(places, system="LPS"):
    sign = 1 if system == "LPS" else -1
    return (
        (
            f"# Markups fiducial file version = 4.11\n# CoordinateSystem = {system}\n"
            "# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID\n"
        )
        + "".join(
            f"{i},{sign * x},{sign * y},{z},0,0,0,1,1,1,0,{n},,,2,0\n"
            for i, (n, (x, y, z)) in enumerate(places.items())
        )
        + "8,0,0,0,0,0,0,1,1,1,0,mouth_left,,,3,0\n9,1,2,3,0,0,0,1,1,1,0,prn,,,0,0\n"
    )


def slicer_csv(places, axes="l,p,s"):
    sign = 1 if axes == "l,p,s" else -1
    rows = (f"{n},{sign * x},{sign * y},{z},1,1,1,0,\n" for n, (x, y, z) in places.items())
    header = f"label,{axes},defined,selected,visible,locked,description\n"
    return header + "".join(rows) + "mouth_left,0,0,0,0.0,1,1,0,\n"


LANDMARK_WRITERS = {
    "a.landmarks.csv": landmark_csv,
    "a.lm3": lm3,
    "viewers.lm3": lambda places: lm3(places, viewers_sides=True),
    "a.pp": picked_points,
    "a.mrk.json": slicer_json,
    "ras.mrk.json": lambda places: slicer_json(places, "RAS"),
    "lps.csv": slicer_csv,
    "ras.tsv": lambda places: slicer_csv(places, "r,a,s").replace(",", "\t"),
    "a.fcsv": slicer_table,
    "ras.fcsv": lambda places: slicer_table(places, "0"),
}
