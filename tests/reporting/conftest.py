from dataclasses import replace

import numpy as np
import pytest

import face3dx as fx
from face3dx.representations import normals, point_cloud, shape_index


@pytest.fixture(scope="session")
def names():
    """Six that a page, a plot or a terminal could take for something else."""
    return [
        "<script>document.title='run'</script>",
        '"><img src=x onerror=alert(1)>',
        "</td></table><h1>&amp;",
        r"_$\frac$ {{ 7*7 }}",
        "José 李\x1b[2J\u202e",
        "O'Neil" + "l" * 200,
    ]


@pytest.fixture(scope="session")
def troubled(people, names, tmp_path_factory):
    """Probes 1 and 4 have changed subjects, and scans 8 and 15 cannot be read."""
    broken = tmp_path_factory.mktemp("broken") / "<b>.ply"
    broken.write_text("ply\n")
    files = list(people.scans.files)
    files[8] = files[15] = replace(files[8], path=broken)
    subjects = np.repeat(np.array(names, object), 3)
    subjects[[1, 4]] = subjects[[4, 1]]
    data = replace(
        people, scans=type(people.scans)(files), subjects=subjects, conditions={"<i>": subjects}
    )
    experts = [
        fx.Expert(names[0], normals, None, "sum_l2"),
        fx.Expert(names[3], point_cloud, None, "sum_l2", weight=2),
        fx.Expert(names[4], shape_index, None, "l1"),
    ]
    return fx.evaluate(data, fx.Preset(names[1], experts))
