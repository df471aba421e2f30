import csv
import shutil
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from drawn_eyes import drawn_eye
from paper.toy_grid import NARROW, draw_datasets
from scipy import stats
from typer.testing import CliRunner

import mscnet
from mscnet.cli import app
from mscnet.errors import UsageError
from mscnet.evaluation.labels import read_case
from mscnet.paper import experiments, filters, grid, timing
from mscnet.paper.budget import Budget
from mscnet.paper.claims import differences
from mscnet.paper.folds import find_datasets, split_into_folds
from mscnet.paper.published import SIDES, published_rows
from mscnet.paper.store import Store, write_result
from mscnet.training import samples
from mscnet.training.recipe import Recipe, read_recipe
from mscnet.training.weights import Weights

CPU = torch.device("cpu")
TOY = grid.Plan(Budget(Recipe(batches=((2, 32),), steps=2)), sides=dict.fromkeys(SIDES, 32), networks=NARROW)
ONE_CELL = replace(TOY, tables=[5], names=["s-branch"], sides={"DRIVE": 32})


def read_table(run, number):
    return list(csv.DictReader((run / f"table{number}.csv").read_text("utf-8").splitlines()))


def command(*arguments):
    return CliRunner().invoke(app, ["reproduce", *map(str, arguments)])


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    return draw_datasets(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="module")
def datasets(drawn):
    return find_datasets(drawn, SIDES)[0]


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr(grid, "draw_figures", lambda *_: [])


@pytest.fixture(scope="module")
def finished(datasets, tmp_path_factory):
    run, exported = tmp_path_factory.mktemp("run"), []
    with pytest.MonkeyPatch.context() as patch:
        # Exports are slow and tested below; the filter would enlarge these photographs ninefold.
        patch.setattr(experiments, "export", lambda *arguments: exported.append(arguments[-1]))
        patch.setattr(filters, "DRIVE_DIAMETER", 60)
        patch.setattr(timing, "LEAST_SECONDS", 1e-9)
        patch.setattr(experiments, "THRESHOLD_PHOTOGRAPHS", 1)
        # Else reading the same photographs for every cell takes nearly half of the time.
        for module in (experiments, samples):
            patch.setattr(module, "read_case", cache(read_case))
        assert grid.reproduce(datasets, run, TOY, CPU) == []
    assert len(set(exported)) == 9
    return run


def test_the_whole_grid_fills_every_row(finished):
    for number, count in {3: 22, 4: 9, 5: 12, 6: 12}.items():
        rows = read_table(finished, number)
        assert [row["status"] for row in rows] == ["ok"] * count
        assert {(row["dataset"], row["photographs"]) for row in rows} == {
            ("DRIVE", "20"),
            ("STARE", "20"),
            ("CHASE", "28"),
        }
        assert all(0 <= float(row[name]) <= 1 for row in rows for name in ("acc", "dice", "centerline_f1"))
        assert {row["budget"] for row in rows} <= {"untrained", "reduced: 2 steps, 0.004096 Mpx"}
    timings = read_table(finished, 7)
    assert list(timings[0])[:4] == ["dataset", "method", "parameters_m", "seconds"]
    assert [float(row["seconds"]) > 0 for row in timings] == [True] * 12
    report = (finished / "report.md").read_text("utf-8")
    assert "(0.9862)" in report and "| clDice helps | CHASE (28) |" in report
    assert all((finished / f"figure{n}.png").exists() and f"(figure{n}.png)" in report for n in (4, 5, 6))
    assert not list(finished.rglob("checkpoint*"))


def test_the_results_folder_alone_resumes_a_run(finished, datasets, tmp_path, no_figures):
    shutil.copytree(finished / "results", tmp_path / "results")
    Store(tmp_path, TOY.budget).result("STARE", "u-net", 3).unlink()
    assert grid.reproduce(datasets, tmp_path, TOY, CPU, minutes=0) == ["STARE, fold 3: u-net"]
    assert read_table(tmp_path, 3)[12]["status"] == "3 of 4 folds"
    grid.reproduce(datasets, tmp_path, TOY, CPU)
    assert [path.parent.name for path in tmp_path.rglob("*.safetensors")] == ["u-net-3"]
    assert all(read_table(tmp_path, number) == read_table(finished, number) for number in range(3, 8))


def test_budgets_never_share_a_table(finished, tmp_path):
    run = shutil.copytree(finished, tmp_path / "run")
    grid.reproduce([], run, replace(ONE_CELL, budget=Budget(replace(TOY.budget.recipe, seed=1))), CPU)
    assert {row["method"] for row in read_table(run, 3) if row["status"] != "not run"} == {"B-COSFIRE", "WSF-style"}
    assert all(row["dice"] == "" for row in read_table(run, 6))
    assert f"also holds {TOY.budget.name}" in (run / "report.md").read_text("utf-8")


def test_a_run_that_is_stopped_ends_as_an_unbroken_one(finished, datasets, tmp_path, no_figures, monkeypatch):
    steps = []

    def spend_the_minutes(state, _):
        steps.append(state.step)
        monkeypatch.setattr(grid, "monotonic", lambda: 1e12)

    assert grid.reproduce(datasets, tmp_path, ONE_CELL, CPU, minutes=60, report=spend_the_minutes)
    assert grid.reproduce(datasets, tmp_path, ONE_CELL, CPU, report=spend_the_minutes) == []
    assert steps == [1, 2]
    resumed, unbroken = (
        Weights.load(Store(run, TOY.budget).model("DRIVE", "s-branch", 1)) for run in (tmp_path, finished)
    )
    assert all(torch.equal(resumed.tensors[name], tensor) for name, tensor in unbroken.tensors.items())


def test_two_calls_on_one_run_share_its_cells(datasets, tmp_path, no_figures):
    plan, first, second = replace(ONE_CELL, tables=[5, 6], names=["s-branch", "c-branch"]), [], []

    def join_in(state, _):
        first.append(state.step)
        if state.step == 1:
            left = grid.reproduce(datasets, tmp_path, plan, CPU, report=lambda other, _: second.append(other.step))
            assert (left, read_table(tmp_path, 5)[0]["status"]) == ([], "not run")

    assert grid.reproduce(datasets, tmp_path, plan, CPU, report=join_in) == []
    assert first == second == [1, 2]
    assert [read_table(tmp_path, number)[0]["status"] for number in (5, 6)] == ["ok", "ok"]


def test_a_trained_msc_net_runs_in_analyze(datasets, tmp_path, no_figures, monkeypatch):
    monkeypatch.setattr("mscnet.analysis.require_retina", lambda *_: None)  # a drawing is rightly refused
    budget = Budget(Recipe(batches=((2, 64),), steps=80, rate=0.02, freeze_norms_after=0.7))
    grid.reproduce(
        datasets, tmp_path, replace(TOY, budget=budget, tables=[3], names=["msc-net"], sides={"DRIVE": 64}), CPU
    )
    assert float(read_table(tmp_path, 3)[5]["dice"]) > 0.5
    photograph, vessels = drawn_eye(99, 64)
    result = mscnet.analyze(photograph, model=Store(tmp_path, budget).model("DRIVE", "msc-net", 1))
    assert result.vessels[vessels].mean() > 0.5 > result.vessels.mean()
    assert result.row()["avr"] is None and "model" in result.row()["reason"]


def test_folds_test_everyone_once_and_keep_a_childs_eyes_together(datasets):
    drive, stare, chase = map(split_into_folds, datasets)
    assert [case.key for case in drive[0].test] == [f"{number:02}" for number in range(1, 21)]
    assert [len(fold.test) for fold in drive + stare + chase] == [20, 5, 5, 5, 5, 8, 8, 6, 6]
    for fold in drive + stare + chase:
        assert len(fold.training) + len(fold.test) == len(fold.dataset.cases)
        assert not {case.key[:8] for case in fold.training} & {case.key[:8] for case in fold.test}
    assert [len({case for fold in folds for case in fold.test}) for folds in (stare, chase)] == [20, 28]


def test_rows_of_the_paper_that_cannot_be_are_marked():
    assert not any(row.impossible for row in published_rows(3))
    marked = [(row.dataset, row.method) for row in published_rows(4) if row.impossible]
    assert marked == [
        ("DRIVE", "Skeleton"),
        ("STARE", "U-Net"),
        *(("CHASE", m) for m in ("Skeleton", "U-Net", "MSC-Net")),
    ]


def test_claims_are_paired_t_intervals(tmp_path):
    store, ours, theirs = Store(tmp_path, TOY.budget), [0.70, 0.80, 0.90, 0.60], [0.69, 0.78, 0.885, 0.58]
    for method, values in (("msc-net", ours), ("s-branch", theirs)):
        scores = {
            str(at): {"dice": value, "centerline_f1": 0.8, "auc": 0.9, "pieces_error": value}
            for at, value in enumerate(values)
        }
        write_result(store.result("DRIVE", method, 1), {"scores": {"vessel": scores, "centerline": {}}})
    dice, _, auc, pieces = differences(store, "DRIVE")
    assert (dice.low, dice.high) == pytest.approx(tuple(stats.ttest_rel(ours, theirs).confidence_interval()))
    assert dice.mean == pytest.approx(np.mean(ours) - np.mean(theirs))
    assert (dice.verdict, auc.verdict, pieces.verdict) == ("better", "unclear", "worse")


def test_seeds_that_disagree_leave_a_claim_unclear(tmp_path):
    store = Store(tmp_path, TOY.budget)

    def write(repeat, gap):
        for method, dice in (("msc-net", 0.8 + gap), ("s-branch", 0.8)):
            scores = {key: {"dice": dice, "centerline_f1": 0.8, "auc": 0.9, "pieces_error": 1} for key in "abcd"}
            write_result(
                store.repeat(repeat).result("DRIVE", method, 1), {"scores": {"vessel": scores, "centerline": {}}}
            )

    write(0, 0.03)
    assert next(differences(store, "DRIVE")).verdict == "better"
    write(1, 0.01)
    write(2, 0.02)
    dice = next(differences(store, "DRIVE"))
    # A standard error of 0.01 / √3, and a t of 4.303.
    assert (dice.seeds, dice.verdict) == (3, "unclear")
    assert (dice.mean, dice.high) == pytest.approx((0.02, 0.04484), abs=1e-5)


def test_further_seeds_train_only_what_the_claims_compare(datasets, tmp_path, no_figures):
    plan = replace(ONE_CELL, tables=[3, 5], names=["s-branch", "u-net"], seeds=2)
    assert grid.reproduce(datasets, tmp_path, plan, CPU, minutes=0) == [
        "DRIVE, fold 1: s-branch",
        "DRIVE, fold 1: u-net",
        "DRIVE, fold 1: s-branch, repeat 1",
    ]


def test_the_paper_recipe_has_table_2s_settings_and_is_kept_on_a_cpu(tmp_path):
    recipe = read_recipe("paper")
    assert (recipe.batches[0][0], recipe.rate_at(0), recipe.rate_at(1)) == (8, 1e-3, 1e-3)
    assert Budget(grid.default_recipe(tmp_path, CPU)).label.startswith("reduced")
    write_result(Store(tmp_path, Budget(recipe)).result("DRIVE", "msc-net", 1), {})
    assert grid.default_recipe(tmp_path, CPU) == recipe


def test_the_command_computes_what_is_asked_and_says_what_was_not_run(drawn, tmp_path, no_figures):
    outcome = command(drawn / "DRIVE", "-o", tmp_path, "--tables", "3", "--methods", "B-COSFIRE")
    assert outcome.exit_code == 0, outcome.exception
    assert "im0001.ppm.gz" in outcome.output and "https://cecas.clemson.edu" in outcome.output
    assert [row["status"] for row in read_table(tmp_path, 3)] == ["ok"] + ["not run"] * 21
    assert [path.name for path in tmp_path.glob("*.csv")] == ["table3.csv"]


def test_missing_files_are_named_with_their_publisher(drawn, tmp_path):
    error = command(tmp_path, "-o", tmp_path / "run").exception
    assert isinstance(error, UsageError) and all(name in str(error) for name in ("01_test.tif", "grand-challenge.org"))
    data = shutil.copytree(drawn, tmp_path / "data")
    (data / "CHASE_DB1/Image_07L_1stHO.png").unlink()
    error = command(data, "-o", tmp_path / "run").exception
    assert isinstance(error, UsageError) and all(
        name in str(error) for name in ("Image_07L_1stHO.png", "kingston.ac.uk")
    )
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--tables", "2"], "3,4,5,6,7"),
        (["--methods", "unet"], "u-net"),
        (["--steps", "0"], "above 0"),
        (["--recipe", "fine-tune"], "equal steps"),
        ([], "choose another folder"),
    ],
)
def test_wrong_calls_are_refused(drawn, tmp_path, options, message):
    (tmp_path / "report.md").write_text("precious")
    error = command(drawn, "-o", tmp_path, *options).exception
    assert isinstance(error, UsageError) and message in str(error)
    assert (tmp_path / "report.md").read_text() == "precious"


@pytest.mark.parametrize(("content", "message"), [("{", "is damaged"), ('{"format": 99}', "has format 99")])
def test_an_unreadable_result_is_named(tmp_path, content, message):
    path = Store(tmp_path, TOY.budget).result("DRIVE", "s-branch", 1)
    path.parent.mkdir(parents=True)
    path.write_text(content)
    with pytest.raises(UsageError, match=f"s-branch-1.json {message}"):
        grid.reproduce([], tmp_path, ONE_CELL, CPU)
