"""A checkpoint never hands back the samples of a sampler that has changed since."""

import importlib
import sys
from functools import partial

import pytest

from verify.simulation import simulate

SAMPLERS = """
from pathlib import Path

import shift_helper

MEANS, LEVEL, calls, interrupt_at = [1, 1], 0.999, 0, None

def by_global(rng, k):
    global calls
    calls += 1
    if calls == interrupt_at:
        raise KeyboardInterrupt
    return rng.normal(MEANS[k], 0.01)

def by_file(rng, k):
    return rng.normal(float(Path(__file__).with_name("mean.txt").read_text("utf-8")), 0.01)

def rare_event(rng, k):
    return rng.random() > LEVEL

def rare_jump(rng, k):
    return shift_helper.jump(rng.random())
"""


@pytest.fixture
def samplers(tmp_path, monkeypatch):
    (tmp_path / "changing_samplers.py").write_text(SAMPLERS, encoding="utf-8")
    (tmp_path / "shift_helper.py").write_text("def jump(u): return u", encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("changing_samplers")
    del sys.modules["changing_samplers"], sys.modules["shift_helper"]


@pytest.fixture
def resume(tmp_path):
    return partial(simulate, k=[0, 1], checkpoint=tmp_path / "saved")


def means(result):
    return [round(row["value"]["mean"]) for row in result.rows]


def test_an_unchanged_sampler_draws_one_task_a_point_again(samplers, resume):
    first, samplers.calls = resume(samplers.by_global), 0
    assert resume(samplers.by_global).rows == first.rows
    assert samplers.calls == 20


def test_a_global_that_bears_on_one_point_only(samplers, resume):
    assert means(resume(samplers.by_global)) == [1, 1]
    samplers.MEANS[1] = 50
    assert means(resume(samplers.by_global)) == [1, 50]


def test_old_samples_do_not_survive_a_second_interruption(samplers, resume):
    resume(samplers.by_global)
    samplers.MEANS, samplers.calls, samplers.interrupt_at = [50, 50], 0, 75
    with pytest.raises(KeyboardInterrupt):
        resume(samplers.by_global)
    assert means(resume(samplers.by_global, k=0, samples=30)) == [50]
    assert means(resume(samplers.by_global)) == [50, 50]


def test_a_data_file(samplers, resume, tmp_path):
    for mean in (1, 50):
        (tmp_path / "mean.txt").write_text(str(mean), encoding="utf-8")
        assert means(resume(samplers.by_file)) == [mean, mean]


def test_an_event_too_rare_to_show_in_one_task(samplers, resume):
    before = resume(samplers.rare_event).rows
    samplers.LEVEL = 0.98
    assert resume(samplers.rare_event).rows == resume(samplers.rare_event, checkpoint=None).rows != before


def test_an_edit_of_a_called_module_that_few_samples_show(samplers, resume, tmp_path):
    before = resume(samplers.rare_jump).rows
    (tmp_path / "shift_helper.py").write_text("def jump(u): return u + 1000 * (u > 0.99)", encoding="utf-8")
    importlib.reload(samplers.shift_helper)
    assert resume(samplers.rare_jump).rows == resume(samplers.rare_jump, checkpoint=None).rows != before
