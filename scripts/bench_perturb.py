#!/usr/bin/env python3
"""Times `numprobe perturb`, as a whole process, against spaCy merely tagging the same text.

It also measures ten times the data, and one passage with 20,000 numbers. spaCy is timed once loaded, and sees each
passage and each question once.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bench_report import measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numprobe", help="a release build")
    parser.add_argument("data", help="a file or a named dataset, such as drop:dev")
    parser.add_argument("--perturb", default="digits:+2")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.jsonl")

        def perturb(data: str) -> tuple[float, float]:
            command = [args.numprobe, "perturb", data, "--perturb", args.perturb, "-o", str(out)]
            return min(measure(command) for _ in range(3))

        def written(name: str, records: Iterable[dict[str, Any]]) -> str:
            with Path(folder, name).open("w") as file:
                file.writelines(json.dumps(record) + "\n" for record in records)
            return str(Path(folder, name))

        def copies(count: int) -> Iterable[dict[str, Any]]:
            """Each copy of a passage ends differently, so that no work is shared between copies."""
            return (
                {"id": f"{item['id']}-{copy}", "passage": item["passage"] + " " * copy}
                | {"question": item["question"], "answer": item["answers"][0][0]}
                for copy in range(count)
                for item in items
            )

        convert = [args.numprobe, "perturb", args.data, "--perturb", "none", "--gold", "paper", "-o", str(out)]
        subprocess.run(convert, check=True)
        with out.open(encoding="utf-8") as lines:
            items = [json.loads(line) for line in lines]
        seconds, _ = perturb(args.data)
        once, _ = perturb(written("once.jsonl", copies(1)))
        tenfold, megabytes = perturb(written("tenfold.jsonl", copies(10)))
        crowd = " ".join(f"A barn holds {count} sacks." for count in range(13, 20_013))
        crowded, _ = perturb(written("crowd.jsonl", [{"passage": crowd, "question": "How many in all?", "answer": 77}]))

    # Only now, since a child process starts out with its parent's peak of memory.
    from bench_tagger import spacy_seconds

    theirs = spacy_seconds([*{item["passage"] for item in items}, *(item["question"] for item in items)], runs=1)
    figures = {
        "items": len(items),
        "seconds": round(seconds, 2),
        "spacy_seconds": round(theirs, 1),
        "speedup": round(theirs / seconds, 1),
        "time_for_tenfold_data": round(tenfold / once, 1),
        "tenfold_peak_mb": round(megabytes),
        "seconds_for_20000_numbers": round(crowded, 2),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
