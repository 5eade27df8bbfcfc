"""Measures what `numprobe probe` adds to a model's own time, and its memory on a large dataset.

    python scripts/bench_probe.py target/release/numprobe DATA

DATA is any dataset. Its items are repeated, each copy with a word of its own, up to --items. The
model is a mock OpenAI server on loopback, and for the large run a program that answers at once.
"""

import argparse
import asyncio
import itertools
import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

REPLY = json.dumps({"choices": [{"message": {"content": "42"}, "finish_reason": "stop"}]}).encode()
INSTANT_MODEL = """
import json, sys
for line in sys.stdin:
    print(json.dumps({"id": json.loads(line)["id"], "answer": "42"}))
"""


def start_server(delay: float) -> int:
    """Serves every request after `delay` seconds, and returns the port."""

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
                await asyncio.sleep(delay)
                writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n%s" % (len(REPLY), REPLY))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(serve, "127.0.0.1", 0, backlog=1024))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return int(server.sockets[0].getsockname()[1])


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("numprobe")
    parser.add_argument("data")
    parser.add_argument("--items", type=int, default=100_000, help="for the memory figure")
    parser.add_argument("--server-items", type=int, default=2000, help="for the throughput figure")
    parser.add_argument("--concurrency", type=int, default=16)
    parser.add_argument("--delay", type=float, default=0.05, help="seconds that the server takes to reply")
    args = parser.parse_args()

    convert = [args.numprobe, "perturb", args.data, "--perturb", "none"]
    items = [json.loads(line) for line in subprocess.check_output(convert).splitlines()]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = [args.numprobe, "probe", str(folder / "data.jsonl")]

        write_copies(items, args.server_items, folder / "data.jsonl")
        address = f"http://127.0.0.1:{start_server(args.delay)}/v1"
        server = ["--model", "openai:mock", "--base-url", address, "--concurrency", str(args.concurrency)]
        served, served_seconds, _ = probe(command + server, folder / "served")

        write_copies(items, args.items, folder / "data.jsonl")
        program = ["--model", "cmd:" + shlex.join([sys.executable, "-c", INSTANT_MODEL])]
        replies, seconds, peak = probe(command + program, folder / "large")
        size = sum(file.stat().st_size for file in (folder / "large").iterdir())

    throughput = 100 * (served / served_seconds) / (args.concurrency / args.delay)
    print(
        json.dumps(
            {
                "throughput": {"replies": served, "seconds": round(served_seconds, 2), "percent": round(throughput, 1)},
                "large": {
                    "items": args.items,
                    "replies": replies,
                    "seconds": round(seconds, 1),
                    "peak_mb": round(peak),
                    "folder_mb": round(size / 1e6, 1),
                },
            }
        )
    )


if __name__ == "__main__":
    main()
