"""Measures how often `score --metric exact` finds the answer in prose that has no marker.

The replies are GSM8K's own solutions, without their calculator marks and their final `####` line.
"""

import argparse
import gzip
import json
import re
import subprocess
import tempfile
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numprobe")
    parser.add_argument("data", type=Path, help="a file of GSM8K, plain or gzipped")
    args = parser.parse_args()
    content = gzip.decompress(args.data.read_bytes()) if args.data.suffix == ".gz" else args.data.read_bytes()
    solutions = [re.sub("<<.*?>>", "", json.loads(line)["answer"]).split("\n#### ") for line in content.splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        gold, replies = Path(folder, "gold.json"), Path(folder, "replies.json")
        gold.write_text(json.dumps([{"id": i, "question": "?", "answer": s[1]} for i, s in enumerate(solutions)]))
        replies.write_text(json.dumps({i: s[0] for i, s in enumerate(solutions)}))
        command = [args.numprobe, "score", str(gold), str(replies), "--metric", "exact", "--json"]
        summary = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    last = [(re.findall(r"-?\d+\.?\d*", working.replace(",", "")) or ["nan"])[-1] for working, _ in solutions]
    baseline = sum(float(n) == float(s[1].replace(",", "")) for n, s in zip(last, solutions, strict=True))
    figures = {"found": round(summary["em"], 1), "last_number": round(100 * baseline / len(solutions), 1)}
    print(json.dumps({"replies": summary["count"], **figures}))


if __name__ == "__main__":
    main()
