"""Measures what `numprobe probe` adds to a model's own time, and its memory on a large dataset.

    python scripts/bench_probe.py target/release/numprobe DATA

DATA is any dataset. Its items are repeated, each copy with a word of its own, up to --items. The
model is a mock OpenAI server on loopback, and for the large run a program that answers at once.
With --capacity below --concurrency, the server answers 429 to the requests beyond it.
"""

import argparse
import itertools
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from mock_server import serving

INSTANT_MODEL = """
import json, sys
for line in sys.stdin:
    print(json.dumps({"id": json.loads(line)["id"], "answer": "42"}))
"""


def write_copies(items: list[dict[str, Any]], count: int, path: Path) -> None:
    with path.open("w") as file:
        for index, item in enumerate(itertools.islice(itertools.cycle(items), count)):
            word = "".join(chr(ord("a") + int(digit)) for digit in str(index // len(items)))
            field = "passage" if item["passage"] else "question"
            spans = item["answers"][0]
            record = {"id": str(index), "passage": item["passage"], "question": item["question"]}
            record[field] = f"From the Mc{word} papers. {record[field]}"
            print(json.dumps({**record, "answer": spans[0] if len(spans) == 1 else spans}), file=file)


def probe(command: list[str], out: Path) -> tuple[int, float, float]:
    """The replies, the seconds and the peak memory in MB of one whole process."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENAI_")}
    start = time.perf_counter()
    process = subprocess.Popen([*command, "--out", str(out)], stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{shlex.join(command)} failed")
    with (out / "replies.jsonl").open() as lines:
        replies = sum("answer" in json.loads(line) for line in lines)
    return replies, seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def throughput(args: argparse.Namespace, data: Path) -> dict[str, float]:
    """The share of what the concurrency allows, for the whole process and while it asks."""
    with serving(args.delay, args.capacity) as server:
        command = [args.numprobe, "probe", str(data), "--model", "openai:mock", "--base-url", server.url]
        replies, seconds, _ = probe([*command, "--concurrency", str(args.concurrency)], data.parent / "served")
    least = replies * args.delay / min(args.concurrency, args.capacity)
    return {
        "replies": replies,
        "refused_with_429": len(server.refusals),
        "seconds": round(seconds, 2),
        "percent": round(100 * least / seconds, 1),
        "percent_while_asking": round(100 * least / (server.arrivals[-1] + args.delay - server.arrivals[0]), 1),
    }


def large_run(args: argparse.Namespace, data: Path) -> dict[str, float]:
    model = "cmd:" + shlex.join([sys.executable, "-c", INSTANT_MODEL])
    replies, seconds, peak = probe([args.numprobe, "probe", str(data), "--model", model], data.parent / "large")
    size = sum(file.stat().st_size for file in (data.parent / "large").iterdir())
    return {
        "items": args.items,
        "replies": replies,
        "seconds": round(seconds, 1),
        "peak_mb": round(peak),
        "folder_mb": round(size / 1e6, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("numprobe")
    parser.add_argument("data")
    parser.add_argument("--items", type=int, default=100_000, help="for the memory figure; 0 skips it")
    parser.add_argument("--server-items", type=int, default=2000, help="for the throughput figure; 0 skips it")
    parser.add_argument("--concurrency", type=int, default=16)
    parser.add_argument("--capacity", type=int, default=10_000, help="requests that the server takes at once")
    parser.add_argument("--delay", type=float, default=0.05, help="seconds that the server takes to reply")
    args = parser.parse_args()

    convert = [args.numprobe, "perturb", args.data, "--perturb", "none"]
    items = [json.loads(line) for line in subprocess.check_output(convert).splitlines()]
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.jsonl")
        for name, measure, count in [("throughput", throughput, args.server_items), ("large", large_run, args.items)]:
            if count:
                write_copies(items, count, data)
                figures[name] = measure(args, data)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
