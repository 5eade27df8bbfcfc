"""Measures `numprobe report` on a large run, and how long Chromium takes to open the page.

    python scripts/bench_report.py target/release/numprobe DATA

The run is made as in bench_probe.py: DATA's items repeated, and a program that answers at once.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench_probe import INSTANT_MODEL, write_copies

CHROMIUM = """chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --dump-dom"""


def measure(command: list[str]) -> tuple[float, float]:
    """The seconds and the peak memory in MB of one whole process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{shlex.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def seconds_to_open(page: Path) -> float:
    flags = [f"--user-data-dir={page}.profile", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    return round(measure([*CHROMIUM.split(), *flags, str(page)])[0], 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("numprobe")
    parser.add_argument("data")
    parser.add_argument("--items", type=int, default=100_000)
    args = parser.parse_args()

    lines = subprocess.check_output([args.numprobe, "perturb", args.data, "--perturb", "none"]).splitlines()
    with tempfile.TemporaryDirectory() as name:
        data, run, page, blank = (Path(name, file) for file in ["data.jsonl", "run", "page.html", "blank.html"])
        write_copies([json.loads(line) for line in lines], args.items, data)
        model = "cmd:" + shlex.join([sys.executable, "-c", INSTANT_MODEL])
        measure([args.numprobe, "probe", str(data), "--model", model, "--out", str(run)])
        seconds, peak = measure([args.numprobe, "report", str(run), "-o", str(page)])
        blank.touch()
        figures = {
            "items": args.items,
            "seconds": round(seconds, 1),
            "peak_mb": round(peak),
            "page_mb": round(page.stat().st_size / 1e6, 1),
            "chromium_seconds": {"blank": seconds_to_open(blank), "page": seconds_to_open(page)},
        }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
