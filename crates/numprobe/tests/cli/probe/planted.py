"""Models with known behaviour, for `cmd:`. The first argument picks one.

Each question asks for the sum or the difference of the two numbers in its passage.
"""

import json
import os
import re
import sys
import time
from pathlib import Path
from typing import Any

Request = dict[str, str]


def figures(request: Request) -> list[int]:
    """Reads plain numbers and the `digit` form alike."""
    return [int(re.sub(r"\D", "", found)) for found in re.findall(r"\d(?:[ ,]?\d)*", request["passage"])]


def compute(request: Request) -> int:
    hens, ducks = figures(request)
    return hens - ducks if "more" in request["question"] else hens + ducks


def shape(record: Request) -> str:
    return re.sub(r"[\d, ]", "", record["passage"] + record["question"])


def answer(mode: str, request: Request, seen: dict[str, Any]) -> dict[str, Any]:
    original = seen[shape(request)]
    moved = figures(request) != figures(original)
    if mode == "replay":
        return {"answer": original["answer"]}
    if mode == "short" and max(figures(request)) > 999:
        return {"answer": 0}
    if mode == "mute" and moved:
        return {"answer": ""}
    if mode == "patchy" and int(request["id"], 16) % 3 == 0:
        return {"answer": [f"{compute(request)}1"]}
    if mode == "digit":
        return {"answer": " ".join(str(compute(request)))}
    if Path("fail").exists() and moved and "more" in request["question"]:
        return {"error": "out of order"}
    return {"answer": compute(request)}


def misbehave(how: str) -> None:
    if how == "die":
        os._exit(3)
    if how == "hang":
        Path("hanging").touch()
        parent = os.getppid()
        while os.getppid() == parent:
            time.sleep(0.05)
        os._exit(0)
    print(how, flush=True)


def main() -> None:
    mode = sys.argv[1]
    seen = {shape(item): item for item in map(json.loads, Path("farms.jsonl").read_text().splitlines())}
    with open("starts.log", "a") as starts:
        starts.write("started\n")
    lines = reversed(sys.stdin.readlines()) if mode == "backwards" else sys.stdin
    with open("asked.log", "a", buffering=1) as log:
        for count, line in enumerate(lines):
            if count == 10 and Path("fault").exists():
                misbehave(Path("fault").read_text())
            request = json.loads(line)
            log.write(line)
            print(json.dumps({"id": request["id"], **answer(mode, request, seen)}), flush=mode != "buffered")


main()
