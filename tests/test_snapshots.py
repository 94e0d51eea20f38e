"""What `silu ir` prints. After a deliberate change, run with UPDATE_SNAPSHOTS=1 and review the difference."""

import os
from pathlib import Path

import pytest

SNAPSHOTS = Path(__file__).parent / "snapshots"


@pytest.mark.parametrize("name", sorted(path.name for path in SNAPSHOTS.iterdir() if path.suffix in (".si", ".py")))
def test_ir_is_as_recorded(silu, name):
    run, recorded = silu.run("ir", str(SNAPSHOTS / name)), (SNAPSHOTS / name).with_suffix(".ir")
    assert run.status == 0, run.stderr
    if os.environ.get("UPDATE_SNAPSHOTS"):
        recorded.write_text(run.stdout, encoding="utf-8")
    assert run.stdout == recorded.read_text(encoding="utf-8")
