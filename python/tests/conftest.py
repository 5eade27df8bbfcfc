import json
import os
import subprocess
import sysconfig

import pytest


@pytest.fixture(autouse=True)
def offline_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


@pytest.fixture
def printed():
    """The JSON values that the installed command prints."""

    def run(*arguments):
        text = subprocess.run(["numprobe", *arguments], check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
        return [json.loads(text)] if text.startswith("{\n") else [json.loads(line) for line in text.splitlines()]

    return run


@pytest.fixture
def sums():
    """Questions that `mock_server.answer` gets right. No two share a prompt or an answer."""
    question = "Ada has {} pounds of feed and buys 13 pounds. How many pounds does she have in all?"
    return [
        {"id": f"q{had}", "question": question.format(had), "answer": had + 13, "derivation": f"{had} + 13"}
        for had in range(20, 50)
    ]
