"""Measures how much of a server's throughput `--model openai:` uses, against a mock on loopback.

    python scripts/bench_server.py target/release/numprobe

With --capacity below --concurrency, the mock answers 429 to the requests beyond it.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

from mock_server import serving, write_sums


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("numprobe", type=Path)
    parser.add_argument("--items", type=int, default=2000)
    parser.add_argument("--concurrency", type=int, default=16)
    parser.add_argument("--capacity", type=int, default=10_000)
    parser.add_argument("--delay", type=float, default=0.05, help="seconds for each reply")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, serving(args.delay, args.capacity) as server:
        write_sums(Path(folder, "sums.jsonl"), args.items)
        command = [args.numprobe.resolve(), "probe", "sums.jsonl", "--perturb", "factor:100", "--json"]
        command += ["--model", "openai:mock", "--base-url", server.url, "--concurrency", str(args.concurrency)]
        start = time.monotonic()
        output = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout
        seconds = time.monotonic() - start
    least = len(server.arrivals) * args.delay / min(args.concurrency, args.capacity)
    figures = {
        "replies": len(server.arrivals),
        "refused_with_429": len(server.refusals),
        "failed": json.loads(output)["rows"][0]["failed"],
        "seconds": round(seconds, 2),
        "percent_of_possible": round(100 * least / seconds, 1),
        "percent_while_asking": round(100 * least / (server.arrivals[-1] + args.delay - server.arrivals[0]), 1),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
