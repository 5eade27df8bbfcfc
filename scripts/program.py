"""Runs the numprobe that $NUMPROBE names."""

import os
import subprocess
import sys


def numprobe(*arguments: object, text: str = "") -> str:
    """Its standard output. What it says on standard error is shown only if it fails."""
    command = [os.environ["NUMPROBE"], *map(str, arguments)]
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout
