"""Scores decoders for sums on fresh operands of each length, and writes RESULTS/results.json.

    NUMPROBE=target/release/numprobe python scripts/score_lengths.py RESULTS RUN...

The runs are one config under several seeds. scripts/experiments calls this.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from program import numprobe

# No run trains on this seed's data.
TEST_SEED = 1000
IN_RANGE = 2000
LENGTHS = dict.fromkeys(range(1, 11), 500)
# Tried only while a run still gets some right: these are slow, and too long for some positions.
FAR_LENGTHS = dict.fromkeys([15, 20, 28], 200)


def sums(folder: Path, digits: object, count: int) -> Path:
    path = folder / f"{digits}.jsonl"
    flags = ["--digits", digits, "--count", count, "--seed", TEST_SEED]
    numprobe("generate", "nd", "--templates", "arithmetic", *flags, "-o", path)
    return path


def exact(data: Path, run: str) -> float:
    predictions = data.with_suffix(".predictions.json")
    predictions.write_text(numprobe("predict", data, "--model", f"run:{run}"))
    return float(json.loads(numprobe("score", data, predictions, "--metric", "exact", "--json"))["em"])


def test(data: Path, runs: list[str]) -> dict[str, Any]:
    return {"count": len(data.read_text().splitlines()), "exact": [exact(data, run) for run in runs]}


def main() -> None:
    results, runs = Path(sys.argv[1]), sys.argv[2:]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        in_range, hundredfold = sums(folder, "1-5", IN_RANGE), folder / "hundredfold.jsonl"
        numprobe("perturb", in_range, "--perturb", "factor:100", "-o", hundredfold)
        by_digits = {length: test(sums(folder, length, count), runs) for length, count in LENGTHS.items()}
        for length, count in FAR_LENGTHS.items():
            if any(by_digits[max(by_digits)]["exact"]):
                by_digits[length] = test(sums(folder, length, count), runs)
        figures = {"in_range": test(in_range, runs), "factor:100": test(hundredfold, runs), "by_digits": by_digits}
    results.mkdir(parents=True, exist_ok=True)
    (results / "results.json").write_text(json.dumps({"format": 1, **figures}, indent=2) + "\n")


if __name__ == "__main__":
    main()
