"""The command that the wheel installs."""

import subprocess
import sys

import numprobe
import pytest


def run(*arguments, text=""):
    return subprocess.run(arguments, input=text, capture_output=True, encoding="utf-8", check=False)


def test_it_keeps_the_statuses_and_the_last_unfinished_line():
    assert run(sys.executable, "-m", "numprobe", "--version").stdout == f"numprobe {numprobe.__version__}\n"
    assert run("numprobe", "encode", "--form", "digit", text="a\n27").stdout == "a\n2 7"
    assert run("numprobe", "encode").returncode == 2
    failed = run("numprobe", "stats", "missing.json")
    assert (failed.returncode, failed.stderr.startswith("error: missing.json")) == (1, True)


@pytest.mark.parametrize(("words", "expected"), [("pro", "probe"), ("probe --pert", "--perturb")])
def test_bash_completes_commands_and_flags(words, expected):
    script = f"""
        source <(numprobe completions bash)
        COMP_WORDS=(numprobe {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _numprobe numprobe "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}"
    """
    assert run("bash", "-c", script).stdout.split() == [expected]
