"""Times `numprobe score` and DROP's official script as whole processes, on the same files."""

import argparse
import gzip
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from drop_oracle import DEFAULT_CACHE, official_script


def predictions(dataset: dict[str, Any]) -> dict[str, str | list[str]]:
    """About half are right; the others are a few words of the passage."""
    rng = random.Random(0)
    made = {}
    for section in dataset.values():
        words = section["passage"].split()
        for pair in section["qa_pairs"]:
            answer, start = pair["answer"], rng.randrange(len(words))
            right = answer["number"] or answer["spans"] or " ".join(answer["date"].values())
            made[pair["query_id"]] = rng.choice([right, " ".join(words[start : start + rng.randint(1, 4)])])
    return made


def timed(command: list[str]) -> tuple[float, str]:
    start = time.perf_counter()
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - start, printed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numprobe", help="a release build")
    parser.add_argument("data", type=Path, help="a file in DROP's layout, plain or gzipped")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    script = official_script(DEFAULT_CACHE)
    content = gzip.decompress(args.data.read_bytes()) if args.data.suffix == ".gz" else args.data.read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        gold, predicted = Path(folder, "gold.json"), Path(folder, "pred.json")
        gold.write_bytes(content)
        predicted.write_text(json.dumps(predictions(json.loads(content))))
        ours = [args.numprobe, "score", str(gold), str(predicted), "--json"]
        theirs = [sys.executable, str(script), "--gold_path", str(gold), "--prediction_path", str(predicted)]
        summary, printed = json.loads(timed(ours)[1]), timed(theirs)[1]
        if f"{summary['em']:.2f}   &   {summary['f1']:.2f}" not in printed:
            raise SystemExit(f"the scores differ:\n{summary}\n{printed}")
        runs = [(timed(ours)[0], timed(theirs)[0]) for _ in range(args.runs)]
    our_time, their_time = (statistics.median(times) for times in zip(*runs, strict=True))
    seconds = {"numprobe_seconds": round(our_time, 4), "official_seconds": round(their_time, 4)}
    print(json.dumps({"questions": summary["count"], **seconds, "speedup": round(their_time / our_time, 1)}))


if __name__ == "__main__":
    main()
