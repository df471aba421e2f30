"""Every script in benchmarks/ still runs: at toy size, on a copy of the manual, and with a stand-in for training."""

import ast
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import create_autospec

import pytest
from paper.toy_grid import NARROW
from typer.testing import CliRunner

from mscnet.cli import app
from mscnet.evaluation import layouts
from mscnet.evaluation.cases import Dataset
from mscnet.models.model import DEFAULT_MODEL

ROOT = Path(__file__).parents[1]
SCRIPTS = sorted(path.stem for path in ROOT.glob("benchmarks/*.py") if "__main__" in path.read_text("utf-8"))
TOY_FILES = (
    *("DRIVE/*/*/[02][12]_*", "RITE/*/*/[02][12]_*", "STARE/*/im0004*", "CHASE_DB1/Image_11L*", "HRF/*/15_h*"),
    *("repeats/122[28]_OD_*", "RET-TORT/*", "cups/Drishti-test-*_001.*"),
    *("pack/Drishti-test-*_001.*", "pack/IDRiD-test-*_001.*", "pack/CHASE-test-*_11L.*"),
)


def first(count):
    return lambda many: dict(list(many.items())[:count]) if isinstance(many, dict) else many[:count]


# A script's arguments, and what its constants become: a value, or a function of the usual one.
RUNS = {
    "accuracy DATA": {"SEEN": first(1)},
    "copies DATA": {"SPOILINGS": first(1)},
    "corrections speed": {"FLIPS": 2},
    "corrections learning DATA": {"REPAIRED": 1},
    "field DATA --every 4": {},
    "fine_tuning DATA RUN": {},
    "int8 DATA": {"SETS": first(1)},
    "landmarks DATA": {},
    "large_runs throughput DATA --count 2": {},
    "large_runs memory DATA --count 2 --side 384": {},
    "large_runs kills DATA --count 1": {"KILLS": 1},
    "large_runs resume --count 20": {},
    "one_set DATA RUN DRIVE": {},
    "paper DATA": {"METHODS": NARROW[:1], "ROUNDS": 1},
    "paper_changes DATA RUN": {
        "METHODS": NARROW,
        "CHANGES": first(1),
        "SIDES": {"DRIVE": 64},
        "read_recipe": lambda usual: lambda name: replace(usual(name), steps=1),
    },
    "paper_tables DATA": {"METHODS": NARROW[:1]},
    "regions DATA --figure RUN.png": {},
    "repeats DATA": {"HEADLINES": first(4)},
    "robustness DATA --each 1": {"SETS": ("CHASE_DB1/*.jpg",), "SPOILERS": first(1)},
    "screening DATA": {"SHIPPED": first(1), "generated": lambda _: dict, "FORMS": first(1)},
    "speed DATA": {"PHOTOGRAPHS": first(1), "REPEATS": 1, "ENLARGED": (1,), "COHORTS": (2,)},
    "study --rows 200": {},
    "validation DATA masks scaling": {
        "CHANGES": first(1),
        "labelled_photographs": lambda every: lambda data: [each for each in every(data) if each[1].exists()],
    },
    "viewer --rows 100": {"EYES": 4, "LARGE_SIDE": 600, "OPENINGS": 1, "CORRECTED_EYES": 1, "LOOK_MS": 0},
    "viewer_picture RUN.jpg": {"COPIES": 2},
    "visits DATA": {"MOVES": first(2), "SPOILERS": first(1)},
}
ONLY_IMPORTED = {
    "paper_figures": "needs the paper's trained networks",
    "validation_peers": "needs the peers' own environment",
}


@pytest.fixture(scope="module")
def toy_data(data, tmp_path_factory):
    toy = tmp_path_factory.mktemp("data")
    found = [path for pattern in TOY_FILES for path in data.glob(pattern)]
    found += [path for kind in ("images", "labels") for path in sorted(data.glob(f"ARIA/{kind}/*"))[:3]]
    for path in found:
        (link := toy / path.relative_to(data)).parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)
    header, *rows = (data / "pack/index.csv").read_text().splitlines()
    rows = [row for row in rows if (toy / f"pack/{row.split(',')[0]}.webp").exists()]
    (toy / "pack/index.csv").write_text("\n".join([header, *rows]))
    return toy


@pytest.fixture
def manual(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.setattr("pages.DOCS", shutil.copytree(ROOT / "docs", tmp_path / "docs"))


@pytest.fixture
def partial_sets(monkeypatch):
    """A published set is those of its photographs that are there."""

    def present(name, cases, *rest, **options):
        return Dataset(name, tuple(case for case in cases if case.photo.exists()), *rest, **options)

    monkeypatch.setattr(layouts, "Dataset", present)


@pytest.fixture
def no_training(monkeypatch):
    """The calls are checked, and give the bundled model."""
    from mscnet.training import run

    def train(_datasets, folder, *_, **__):
        folder.mkdir(parents=True)
        shutil.copy(DEFAULT_MODEL, folder)
        return SimpleNamespace(history=[])

    def start(command, usual=subprocess.run, **options):
        if command[1:4] != ["-m", "mscnet", "train"]:
            return usual(command, **options)
        assert CliRunner().invoke(app, list(map(str, command[3:])), catch_exceptions=False).exit_code == 0

    monkeypatch.setattr(run, "train", create_autospec(run.train, side_effect=train))
    monkeypatch.setattr("mscnet.cli.train.describe_outcome", lambda *_, **__: "")
    monkeypatch.setattr(subprocess, "run", start)


def loaded(script):
    """A script's names, and the code under its `if __name__ == "__main__"`."""
    path = ROOT / "benchmarks" / f"{script}.py"
    *definitions, main = ast.parse(path.read_text("utf-8")).body
    names = {"__name__": __name__, "__file__": str(path)}
    exec(compile(ast.Module(definitions, []), path, "exec"), names)
    return names, compile(ast.Module(main.body, []), path, "exec")


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script_loads_and_has_a_toy_run(script, manual):
    loaded(script)
    assert script in ONLY_IMPORTED or script in (command.split()[0] for command in RUNS), "add it to RUNS"


@pytest.mark.filterwarnings("ignore:Degrees of freedom", "ignore:invalid value")  # statistics of one or two eyes
@pytest.mark.parametrize("command", RUNS)
def test_a_script_runs_and_reports(command, request, manual, partial_sets, no_training, tmp_path, monkeypatch, capfd):
    if command.startswith("viewer") and not shutil.which("chromium"):
        pytest.skip("needs Chromium on the PATH, as `chromium`")
    data = request.getfixturevalue("toy_data") if "DATA" in command else ""
    words = [word.replace("DATA", str(data)).replace("RUN", str(tmp_path / "run")) for word in shlex.split(command)]
    monkeypatch.setattr(sys, "argv", words)
    names, main = loaded(words[0])
    for name, toy in RUNS[command].items():
        usual = names[name]
        names[name] = toy(usual) if callable(toy) else toy
    exec(main, names)
    assert any(map(str.isdigit, capfd.readouterr().out))
