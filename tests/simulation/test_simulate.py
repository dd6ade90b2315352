import csv
import json
import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from click.testing import CliRunner

import verify.cli.simulate  # noqa: F401  (registers the command)
from verify import InputError
from verify.cli.shared import cli
from verify.simulation import Prediction, simulate, sweep
from verify.simulation.experiments import EXPERIMENTS


def shifted(rng, mu):
    return rng.normal(mu)


def command(*arguments):
    return CliRunner().invoke(cli, ["simulate", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def tasks_run(monkeypatch):
    """The tasks that have been drawn. A sweep is interrupted when the list holds three."""
    tasks, run = [], sweep._run

    def recording(*arguments):
        if len(tasks) == 3:
            raise KeyboardInterrupt
        tasks.append(arguments[-1])
        return run(*arguments)

    monkeypatch.setattr(sweep, "_run", recording)
    return tasks


def test_a_row_holds_its_point_and_the_population_standard_deviation():
    result = simulate("lasso", d=[200, 800], lam=[0.5, 1.0], samples=10)
    assert [(row["d"], row["lam"]) for row in result.rows] == [(200, 0.5), (200, 1), (800, 0.5), (800, 1)]
    risks, risk = result.samples[3]["risk"], result.rows[3]["risk"]
    assert risk["std"] == pytest.approx(np.sqrt(np.sum((risks - risk["mean"]) ** 2) / 10))
    assert risk["theory"] == pytest.approx(0.104746, abs=1e-6)
    assert result.status == "consistent"
    assert "false-alarm rate 0.01" in result.summary
    with pytest.raises(TypeError):
        bool(result)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_default_sweep_is_consistent(name):
    grid = {"lasso": {"lam": [0.1, 0.5, 1, 2, 3]}, "overlap": {"lam": [0, 1, 2]}, "lasso_law": {"d": 1000}}
    assert simulate(name, **grid.get(name, {})).status == "consistent"


def test_a_point_has_its_own_samples_whatever_the_rest_of_the_grid():
    wide, narrow = (
        simulate("logdet", n=[9, 30], lam=[1, 1 + 1e-9], samples=500),
        simulate("logdet", n=30.0, lam=1.0, samples=500),
    )
    assert np.array_equal(wide.samples[2]["logdet"], narrow.samples[0]["logdet"])
    assert abs(np.corrcoef(wide.samples[2]["logdet"], wide.samples[3]["logdet"])[0, 1]) < 0.2
    assert simulate("logdet", n=30, lam=1, samples=500, seed=1).rows != narrow.rows


def test_any_prior_is_simulated_and_predicted():
    assert (
        simulate("lasso", d=2000, lam=0.8, delta=0.5, prior={0: 0.9, 3: 0.07, -0.5: 0.03}, samples=20).status
        == "consistent"
    )


@pytest.mark.parametrize(
    "options",
    [
        {"name": "spiked", "n": 200, "lam": 2, "samples": 3},
        {"name": "spiked", "n": 5, "lam": 1, "samples": 1000},  # the allowance is as large as the prediction
        {"name": "lasso", "d": 10, "lam": 0, "delta": 1},  # the predicted risk is infinite
        {"name": "gaussian_norm", "d": 1, "delta": 1e-9},  # the event is too rare to see
        {"name": shifted, "mu": 0.01, "theory": 0.02},
        {"name": shifted, "mu": 1, "theory": 1, "resolution": 0.01},
        {"name": shifted, "mu": 1},
        {"name": lambda rng: 1e6 * (rng.random() < 1e-6), "theory": 1},  # no sample meets what carries the mean
    ],
)
def test_a_sample_that_cannot_tell_is_undecided(options):
    result = simulate(**options)
    assert result.status == "undecided"
    json.dumps(result.as_dict(), allow_nan=False)


def test_a_users_sampler_is_tested_for_equality_or_a_bound():
    check = partial(simulate, shifted, mu=[1, 2], samples=400)
    assert check(theory=lambda mu: mu).status == "consistent"
    assert check(theory=lambda mu: mu + 0.5).status == "inconsistent"
    assert check(theory=lambda mu: mu + 0.4, allowance=0.4, resolution=1).status == "consistent"
    assert check(theory=lambda mu: mu + 0.5, relation="<=").status == "consistent"
    assert check(theory=lambda mu: mu + 0.5, relation=">=").status == "inconsistent"


def test_a_sampler_may_measure_several_things_at_once():
    def dice(rng, size, sides):
        roll = rng.integers(1, sides + 1, size)
        return {"roll": roll, "one": roll == 1, "square": roll**2}

    result = simulate(
        dice, sides=[2, 6], theory={"roll": lambda sides: (sides + 1) / 2, "one": lambda sides: 1 / sides}
    )
    assert result.status == "consistent"
    assert "exact binomial" in result.findings["one"].summary
    assert result.rows[0]["square"]["theory"] is None


def test_false_alarms_keep_to_their_rate_on_a_skewed_law():
    def skewed(rng, size, point):
        return rng.exponential(size=size)

    runs = [simulate(skewed, theory=1, point=range(4), samples=20, false_alarm=0.05, seed=seed) for seed in range(300)]
    assert sum(run.status == "inconsistent" for run in runs) <= 15


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("lassoo", {}, "Choose from: spiked, lasso"),
        ("lasso", {"sigma2": -1}, "sigma2 is -1"),
        ("lasso", {"prior": {0: 0.5, 1: 0.4}}, "sum to 0.9"),
        ("lasso", {"prior": {0: 1.5, 1: -0.5}}, "probability of 0"),
        ("lasso", {"prior": [0.5, 0.5]}, "each value its probability"),
        ("lasso", {"prior": {0: 1}, "eps": 0.1}, "only one"),
        ("lasso", {"eps": 0.6}, "from 0 to 0.5"),
        ("lasso", {"d": [50, 10**6], "lam": 0}, "GB of memory"),
        ("lasso", {"n": 50}, "no parameter n"),
        ("spiked", {"n": [50, 2.5]}, "whole number"),
        ("spiked", {"n": 10**12}, "whole number"),
        ("spiked", {"lam": float("nan")}, "lam is nan"),
        ("spiked", {"lam": "1"}, "lam is '1'"),
        ("spiked", {"lam": []}, "no values"),
        ("spiked", {"n": range(1, 10**12)}, "more than 100,000 points"),
        ("spiked", {"samples": 0}, "samples is 0"),
        ("spiked", {"samples": 10**9}, "fewer samples"),
        ("spiked", {"jobs": 0}, "jobs is 0"),
        ("spiked", {"seed": -1}, "seed is -1"),
        ("spiked", {"theory": 2}, "top_eigenvalue, overlap"),
        ("logdet", {"lam": 0}, "lam is 0"),
        ("logdet", {"theory": lambda d: d}, "needs d"),
        ("logdet", {"theory": lambda lam: 1 / (lam - 1)}, "fails at n = 50, lam = 1"),
        ("logdet", {"relation": "<"}, "relation"),
        ("overlap", {"beta": 1e9}, "use spiked"),
        (shifted, {"sigma": 1}, "mu"),
    ],
)
def test_bad_input_is_refused_before_any_work(tasks_run, name, options, message):
    with pytest.raises(InputError, match=message):
        simulate(name, **options)
    assert not tasks_run


@pytest.mark.parametrize("value", [float("nan"), [1, 2], None, "1", 1j])
def test_a_sampler_must_return_real_numbers(value):
    with pytest.raises(InputError, match="one finite real number"):
        simulate(lambda rng: value, theory=1)


def test_an_interrupted_sweep_resumes(tmp_path, tasks_run, monkeypatch):
    run = partial(simulate, "spiked", n=30, lam=[0, 1, 2, 3, 4])
    with pytest.raises(KeyboardInterrupt):
        run(checkpoint=tmp_path)
    tasks_run.clear()
    resumed = run(checkpoint=tmp_path)
    assert [task.point["lam"] for task in tasks_run] == [3, 4]
    monkeypatch.undo()
    next(tmp_path.iterdir()).write_bytes(b"damaged")
    assert resumed.rows == run().rows == run(checkpoint=tmp_path).rows
    assert run(checkpoint=tmp_path, seed=1).rows == run(seed=1).rows


def test_a_checkpoint_is_not_reused_for_a_changed_sampler(tmp_path):
    results = [simulate(lambda rng, mu=mu: rng.normal(mu), checkpoint=tmp_path, samples=10) for mu in (0, 100)]
    assert [round(result.rows[0]["value"]["mean"], -1) for result in results] == [0, 100]


def test_a_prediction_pickles_with_its_lambda_and_draws_its_figure(tmp_path):
    prediction = Prediction(
        "logdet", theory=lambda n: 1 / n**2, statistic="variance", relation="<=", n=[9, 20], lam=1, samples=200
    )
    copy = pickle.loads(pickle.dumps(prediction))
    assert copy.describe() == "The experiment is logdet, with n = 9, 20; lam = 1."
    assert copy.but(theory=0.5).describe().endswith("The claim is that the variance of the logdet is at most 0.5.")
    result = copy.run(3)
    assert result.rows == prediction.run(3).rows
    result.save_figure(tmp_path / "variance.pdf")
    assert (tmp_path / "variance.pdf").read_bytes().startswith(b"%PDF")


def test_making_a_prediction_loads_no_numerical_library():
    script = "import sys, verify.simulation as s; s.Prediction('spiked', n=[5]); sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_users_names_stay_text(tmp_path):
    result = simulate(lambda rng, kind: {r"../$\bad$": rng.normal()}, kind=["=1+1", r"$\worse$"], samples=5)
    *_, table = result.write(tmp_path)
    assert table.parent == tmp_path
    assert table.read_text(encoding="utf-8").splitlines()[1].startswith("'=1+1,")


def test_the_command_writes_each_figure_with_its_table(tmp_path):
    result = command("lasso", "--d", 100, "--lam", "0.5:1:0.5", "--lam=2", "-o", tmp_path, "--json")
    rows = json.loads(result.stdout)["rows"]
    assert result.exit_code == 0
    assert rows == simulate("lasso", d=100, lam=[0.5, 1, 2]).rows
    charts = ("risk", "nonzero_fraction", "histogram", "optimal_lambda", "optimal_risk", "risk_vs_eps")
    assert {path.name for path in tmp_path.glob("lasso*")} == {
        f"lasso-{c}.{s}" for c in charts for s in ("png", "pdf", "csv")
    }
    with (tmp_path / "lasso-risk.csv").open(encoding="utf-8") as file:
        assert [float(line["std"]) for line in csv.DictReader(file)] == [row["risk"]["std"] for row in rows]
    with (tmp_path / "lasso-risk_vs_eps.csv").open(encoding="utf-8") as file:
        assert [float(line["y"]) for line in csv.DictReader(file) if line["x"] == "0.032"] == pytest.approx(
            [0.049875, 0.048794], abs=1e-6
        )


def test_the_command_reads_a_prior_and_reports_a_rejection(monkeypatch):
    result = command("lasso", "--d", 20, 30, "--lam", 1, "--prior", "-2:0.25,0:0.75", "--json")
    assert [row["prior"] for row in json.loads(result.stdout)["rows"]] == [[[-2, 0.25], [0, 0.75]]] * 2
    result = command("covariance", "--n", 10, "--d", 5, "--constant", 0.1)
    assert result.exit_code == 1
    assert "covariance: inconsistent" in result.stdout


@pytest.mark.parametrize(
    "arguments",
    [
        "spiked --n x",
        "spiked --n",
        "spiked 5",
        "spiked --lam 3:0:1",
        "spiked --lam 0:1:1e-9",
        "lasso --prior 1",
        "--n 5",
        "spiked --theory 1",
    ],
)
def test_the_command_refuses_a_bad_grid(arguments):
    with pytest.raises(InputError):
        command(*arguments.split())


def test_a_theory_for_an_unmeasured_quantity_stops_the_sweep_at_once(tasks_run):
    with pytest.raises(InputError, match="measured value, but not height"):
        simulate(shifted, mu=1, theory={"height": 1})
    assert len(tasks_run) == 1


def test_the_default_grid_keeps_the_dense_point_for_small_sizes():
    assert [EXPERIMENTS["lasso"].points({"d": d})[0]["lam"] for d in (800, 4000)] == [0, 0.1]
