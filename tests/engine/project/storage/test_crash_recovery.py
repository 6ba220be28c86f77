import pytest
from tests.benchmarks import kills


@pytest.mark.parametrize("phase", kills.PHASES)
def test_kill_loses_no_committed_action(tmp_path, phase):
    path = tmp_path / "library.pressmark"
    before = kills.create_project(path)
    after, _ = kills.kill_once(path, before, phase, seed=1)  # asserts that the file matches the worker's log
    assert after.labels.keys() >= before.labels.keys()
