#!/usr/bin/env python3
"""Times `numprobe numbers --json` against spaCy's NER on the passages of a DROP file.

numprobe is timed as a whole process that writes its output to a file. spaCy is timed once loaded and warm, with
only its entity recogniser, and writes nothing. Each runs on one core, and the best of the runs counts.
"""

import argparse
import gzip
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import spacy


def best_seconds(work: Callable[[], object], runs: int) -> float:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def numprobe_seconds(numprobe: str, text: str, runs: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "passages.txt")
        source.write_text(text, encoding="utf-8")

        def tag() -> None:
            with Path(folder, "mentions.jsonl").open("wb") as out:
                subprocess.run([numprobe, "numbers", source, "--json"], stdout=out, check=True)

        return best_seconds(tag, runs)


def spacy_seconds(passages: list[str], runs: int) -> float:
    recogniser = spacy.load("en_core_web_sm", enable=["ner"])
    recogniser(passages[0])
    return best_seconds(lambda: sum(len(doc.ents) for doc in recogniser.pipe(passages)), runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numprobe", help="a release build")
    parser.add_argument("drop", type=Path, help="DROP JSON, plain or gzipped")
    parser.add_argument("--limit", type=int, help="use only the first passages")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    raw = args.drop.read_bytes()
    groups = json.loads(gzip.decompress(raw) if args.drop.suffix == ".gz" else raw)
    passages = [group["passage"] for group in groups.values()][: args.limit]
    text = "\n\n".join(passages) + "\n\n"
    ours = numprobe_seconds(args.numprobe, text, args.runs)
    fourfold = numprobe_seconds(args.numprobe, text * 4, args.runs)
    theirs = spacy_seconds(passages, args.runs)
    megabytes = len(text.encode()) / 1e6
    figures = {
        "passages": len(passages),
        "megabytes": round(megabytes, 2),
        "numprobe_mb_per_s": round(megabytes / ours, 2),
        "spacy_mb_per_s": round(megabytes / theirs, 4),
        "speedup": round(theirs / ours, 1),
        "time_for_fourfold_text": round(fourfold / ours, 2),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
