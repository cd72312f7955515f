import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLES = {
    page.name: "".join(blocks)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (blocks := re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
}


@pytest.mark.parametrize("code", EXAMPLES.values(), ids=EXAMPLES)
def test_the_examples_run_without_a_failed_scan(code, folder, tmp_path, monkeypatch, caplog):
    (tmp_path / "my_scans").symlink_to(folder)
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert not caplog.messages
