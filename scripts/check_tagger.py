#!/usr/bin/env python3
"""Checks `numprobe numbers` against WikiWars' dates and Recognizers-Text's values.

usage: check_tagger.py NUMPROBE WIKIWARS_DIR RECOGNIZERS_DIR

Misses go to standard error; the figures are the last line of standard output.
"""

import json
import math
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Row = dict[str, Any]
MOVABLE = {"CARDINAL", "QUANTITY", "MONEY"}
PARAGRAPH_BREAK = "\n\n"


def mentions(numprobe: str, text: str) -> list[Row]:
    done = subprocess.run([numprobe, "numbers", "--json"], input=text.encode(), stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def dated_digits(article: str) -> tuple[str, list[range]]:
    """The article without its tags, and the runs of digits that stood inside TIMEX2 tags."""
    text, depth = "", 0
    runs: list[range] = []
    for part in re.split(r"(<[^>]*>)", article):
        if part.startswith("<"):
            depth += part.startswith("<TIMEX2") - part.startswith("</TIMEX2")
            continue
        if depth:
            runs += [range(len(text) + run.start(), len(text) + run.end()) for run in re.finditer(r"\d+", part)]
        text += part
    return text, runs


def dates_that_move(numprobe: str, folder: Path) -> Iterator[bool]:
    for path in sorted(folder.glob("*.xml")):
        text, runs = dated_digits(path.read_text(encoding="utf-8"))
        movable = {at for m in mentions(numprobe, text) if m["kind"] in MOVABLE for at in range(m["start"], m["end"])}
        for run in runs:
            moves = not movable.isdisjoint(run)
            if moves:
                print(f"movable: {text[max(0, run.start - 30) : run.stop + 30]!r}", file=sys.stderr)
            yield moves


def cases_with_values(folder: Path) -> Iterator[tuple[str, list[float]]]:
    """Leaves out the cases that expect no number, such as "the next one"."""
    for path in sorted(folder.glob("*.json")):
        for case in json.loads(path.read_text(encoding="utf-8-sig")):
            written = [str((result.get("Resolution") or {}).get("value")).rstrip("%") for result in case["Results"]]
            if values := [float(value) for value in written if re.fullmatch(r"-?[\d.]+(E[-+]\d+)?", value)]:
                yield case["Input"], values


def cases_read_right(numprobe: str, folder: Path) -> Iterator[bool]:
    cases = list(cases_with_values(folder))
    found = mentions(numprobe, PARAGRAPH_BREAK.join(text for text, _ in cases))
    start = 0
    for text, values in cases:
        got = [float(m["value"]) for m in found if start <= m["start"] < start + len(text)]
        right = all(any(math.isclose(value, ours, rel_tol=1e-9) for ours in got) for value in values)
        if not right:
            print(f"{values} taken for {got}: {text!r}", file=sys.stderr)
        yield right
        start += len(text) + len(PARAGRAPH_BREAK)


def main(numprobe: str, wikiwars: str, recognizers: str) -> None:
    moved = list(dates_that_move(numprobe, Path(wikiwars)))
    right = list(cases_read_right(numprobe, Path(recognizers)))
    if not moved or not right:
        sys.exit(f"no marked dates in {wikiwars}, or no cases in {recognizers}")
    figures = {
        "date_digits": len(moved),
        "date_digits_movable": round(100 * sum(moved) / len(moved), 1),
        "cases": len(right),
        "cases_right": round(100 * sum(right) / len(right), 1),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
