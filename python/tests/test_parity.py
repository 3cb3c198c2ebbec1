"""Python gives what the command line gives."""

import json
import pickle
import re
from pathlib import Path

import nbclient
import nbformat
import pytest

import parsheet

ROOT = Path(__file__).parents[2]
# The wheel under test isn't optimised, so the game is small.
SLOT = """{format: 1, name: Pair, bet: 1, grid: {reels: 2, rows: 1}, symbols: [A, B], reels: {base: strips.csv},
parameters: {top: 3}, variants: {long: {parameters: {top: 4}}}, stages: {base: {reels: base}},
wins: {line: {type: lines, lines: [[1, 1]], pays: {A: {2: top}}}}}"""


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("slot.yaml").write_text(SLOT)
    Path("strips.csv").write_text("A,A\nB,B\n")
    Path("live.csv").write_text("stake,win\n1,3\n1,0\n1,0\n")
    Path("vectors.jsonl").write_text('{"mode": "base", "choices": {"stops": [[1, 1]]}, "win": 3}\n')
    return parsheet.load("slot.yaml")


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("sweep --rounds 100", lambda game: game.worth(rounds=100)),
        (
            "diff --variant long --mode base --rounds 1e3",
            lambda game: game.diff(game.with_variant("long"), mode="base", rounds=1e3),
        ),
        ("play --stops 2,1", lambda game: game.play(stops=[[2, 1]])),
        ("play --find win>1 --seed 3", lambda game: game.play(find="win>1", seed=3)),
        ("vectors --mode base --out v.jsonl", lambda game: game.vectors("v.jsonl", mode="base")),
        ("verify vectors.jsonl --frequencies", lambda game: game.verify("vectors.jsonl", frequencies=True)),
        (
            "export --to stake --mode base --rounds 1e3 --out o",
            lambda game: game.export("o", to="stake", mode="base", rounds=1e3),
        ),
        ("export --to json --out j", lambda game: game.export("j", to="json")),
        ("monitor live.csv", lambda game: game.monitor("live.csv")),
        ("monitor --rounds 500 --rtp 80%", lambda game: game.monitor(rounds=500, rtp=0.8)),
    ],
)
def test_a_method_gives_its_commands_json(game, command, tmp_path, words, call):
    name, *flags = words.split()
    answer = call(game)
    assert answer.passed
    assert answer.to_dict() == json.loads(command(name, tmp_path / "slot.yaml", *flags, "--json").stdout)


def test_a_prototype_is_shared(tmp_path):
    dice = parsheet.from_yaml("{format: 1, name: Dice, game: dice, sides: 6, return: 90%, under: 3}")
    assert dice.share(tmp_path / "dice.html", rounds=9).to_dict()["modes"]["base"]["rounds"] == 9
    assert "Dice" in (tmp_path / "dice.html").read_text()


def test_every_command_has_a_function_or_a_method(command):
    names = set(re.findall(r"^  ([a-z]+) ", command("--help").stdout, re.MULTILINE))
    assert {name for name in names if not hasattr(parsheet.Game, name) and not hasattr(parsheet, name)} == {
        "completions",
        "watch",
    }


def test_a_project_starts_in_a_workbook(tmp_path):
    parsheet.init(tmp_path, model="classic-stepper", excel=True)
    assert (tmp_path / "game.xlsx").exists()
    assert parsheet.load(tmp_path / "game.yaml").play().passed
    assert "classic-stepper" in parsheet.bundled_models()
    assert "stages" in parsheet.schema()["properties"]
    with pytest.raises(parsheet.ParsheetError, match="exists already"):
        parsheet.init(tmp_path)


def test_a_game_from_a_client_on_windows_finds_its_files(game):
    kind, (_, files), _ = game.__reduce__()
    moved = pickle.loads(pickle.dumps(kind("C:\\Games\\slot.yaml", files)))
    Path("strips.csv").unlink()
    assert moved.simulate(100).to_dict() == game.simulate(100).to_dict()


def test_what_cannot_be_meant_is_refused(game):
    for call in (
        lambda: game.with_variant("long").diff(game),
        lambda: game.monitor("live.csv", rounds=5, rtp=1),
        lambda: game.export("j", to="json", rtp=0.9),
    ):
        with pytest.raises(parsheet.ParsheetError):
            call()


def test_the_notebook_goes_from_a_brief_to_a_sheet(tmp_path):
    notebook = nbformat.read(ROOT / "examples/brief-to-sheet.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}}).execute()
    sheet = json.loads((tmp_path / "sheet/par.json").read_text())
    assert sheet["modes"]["base"]["rtp"]["value"] == pytest.approx(0.96, abs=5e-4)
