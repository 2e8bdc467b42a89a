import numpy as np
import pytest

from fugue.models import cache, registry
from fugue.models.esn import Esn
from tests.pieces import pitches


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FUGUE_CACHE", str(tmp_path))
    cache.forget()
    return tmp_path / "fits"


def ones(size=4):
    return {"ones": np.ones(size)}


def test_a_fit_comes_back_from_disk_unchanged():
    pitch, steps, reports = pitches(8), np.arange(1, 100), []
    first = registry.fitted(Esn(units=50), pitch)
    cache.forget()
    again = registry.fitted(Esn(units=50), pitch, reports.append)
    assert not reports and (again.scores(pitch, steps) == first.scores(pitch, steps)).all()
    registry.fitted(Esn(units=51), pitch, reports.append)
    assert reports


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:100], lambda data: data.replace(b"\xf0?", b"00")]
)
def test_a_damaged_file_is_computed_again(folder, damage):
    cache.remember("a", ones)
    (folder / "a.npz").write_bytes(damage((folder / "a.npz").read_bytes()))
    cache.forget()
    assert cache.remember("a", ones)["ones"].tolist() == [1] * 4


def test_an_interrupted_write_leaves_nothing(folder, monkeypatch):
    def interrupted(path, **arrays):
        path.write_bytes(b"PK")
        raise KeyboardInterrupt

    monkeypatch.setattr(np, "savez", interrupted)
    with pytest.raises(KeyboardInterrupt):
        cache.remember("a", ones)
    assert not list(folder.iterdir())


def test_a_folder_that_cannot_be_made_costs_only_time(folder):
    folder.write_text("in the way")
    assert cache.remember("a", ones)["ones"].sum() == 4


def test_both_stores_are_bounded(folder, monkeypatch):
    monkeypatch.setattr(cache, "DISK_BYTES", 3 << 20)
    monkeypatch.setattr(cache, "MEMORY_BYTES", 3 << 20)
    for key in "abcdef":
        cache.remember(key, lambda: ones(1 << 17))
    assert len(list(folder.iterdir())) == 2
    assert cache.look_up("a") is None and cache.look_up("f")
