import subprocess
import sys

import pytest


def run(*words, check=False, **how):
    command = [sys.executable, "-m", "parsheet", *map(str, words)]
    return subprocess.run(command, check=check, capture_output=True, text=True, **how)


@pytest.fixture
def command():
    return run


@pytest.fixture
def model(tmp_path):
    run("init", tmp_path / "project", check=True)
    return tmp_path / "project" / "game.yaml"
