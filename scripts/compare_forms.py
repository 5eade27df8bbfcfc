"""Compares the small GenBERTs from their stored replies, and writes results/genbert-forms.json.

    NUMPROBE=target/release/numprobe python scripts/compare_forms.py DEV

DEV is the data that they were probed on. No model is needed, so they can be trained at different
times. It adds what their own results do not hold: the score on sums and differences alone, the paired
differences between the models, and the scores of replies that are not decoded.
"""

import gzip
import json
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paper_tables import CURES, FORMS, RESULTS
from program import numprobe

TYPES = {"number": "number", "date": "date", "span": "others", "spans": "others"}

Record = dict[str, Any]


@dataclass
class Attempt:
    answer_type: str
    golds: list[list[str]]
    reply: list[str]
    decoded: Record


def outcomes(run: Path) -> list[Record]:
    with gzip.open(run / "outcomes.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def kept(items: list[Record], perturbation: str) -> Iterator[tuple[Record, Record]]:
    for item in items:
        for draw in item["draws"]:
            if draw["perturbation"] == perturbation and "kept" in draw["outcome"]:
                yield item, draw["outcome"]["kept"]


def attempts(run: Path) -> dict[str, list[Attempt]]:
    """On the original questions, and under Factor(100)."""
    lines = map(json.loads, (run / "replies.jsonl").read_bytes().splitlines())
    replies = {line["id"]: line.get("answer") or [line["cut_off"]] for line in lines}

    def attempt(item: Record, golds: list[list[str]], made: Record) -> Attempt:
        return Attempt(TYPES[item["type"]], golds, replies[made["request"]], made["result"]["scored"])

    items = outcomes(run)
    return {
        "original": [attempt(item, item["answers"], item["original"][0]) for item in items],
        "factor:100": [
            attempt(item, new["answers"], new["pairs"][0]["after"]) for item, new in kept(items, "factor:100")
        ],
    }


def golds_in_form(made: list[Attempt], form: str) -> list[list[list[str]]]:
    spans = [" ".join(span.split()) for attempt in made for gold in attempt.golds for span in gold]
    encoded = iter(numprobe("encode", "--form", form, text="\n".join(spans)).split("\n"))
    return [[[next(encoded) for _ in gold] for gold in attempt.golds] for attempt in made]


def official(golds: list[list[list[str]]], replies: list[list[str]]) -> list[Record]:
    with tempfile.TemporaryDirectory() as folder:
        gold, predictions, scores = (Path(folder, name) for name in ["gold.json", "replies.json", "scores.jsonl"])
        records = [{"format": 1, "id": str(at), "question": "?", "answers": of} for at, of in enumerate(golds)]
        gold.write_text(json.dumps(records))
        predictions.write_text(json.dumps(dict(enumerate(replies))))
        numprobe("score", gold, predictions, "--per-item", scores)
        return [json.loads(line) for line in scores.read_text().splitlines()]


def is_prefix(reply: list[str], gold: list[str]) -> bool:
    shorter, longer = sorted(("; ".join(spans).lower() for spans in [reply, gold]), key=len)
    return bool(shorter) and longer.startswith(shorter)


def scorings(made: list[Attempt], form: str) -> Record:
    """EM and F1 by answer type, under three ways to score the same replies."""
    golds = golds_in_form(made, form)
    undecoded = official(golds, [attempt.reply for attempt in made])
    with_prefixes = [
        {"em": 1, "f1": 1} if is_prefix(attempt.reply, gold[0]) else score
        for attempt, gold, score in zip(made, golds, undecoded, strict=True)
    ]

    def by_type(scores: list[Record]) -> Record:
        groups = defaultdict(list, all=scores)
        for attempt, score in zip(made, scores, strict=True):
            groups[attempt.answer_type].append(score)
        return {
            name: {metric: 100 * statistics.fmean(score[metric] for score in group) for metric in ["em", "f1"]}
            for name, group in sorted(groups.items())
        }

    decoded = [attempt.decoded for attempt in made]
    return {"decoded": by_type(decoded), "undecoded": by_type(undecoded), "prefixes": by_type(with_prefixes)}


def only_sums(dev: str, path: Path) -> Path:
    """The questions whose answer is a sum or a difference."""

    def lines(perturbation: str) -> list[Record]:
        return [json.loads(line) for line in numprobe("perturb", dev, "--perturb", perturbation).splitlines()]

    sums = {item["id"] for item in lines("factor:100") if item["operation"] in ["sum", "difference"]}
    fields = ["format", "id", "group", "passage", "question", "answers", "type"]
    path.write_text(json.dumps([{name: item[name] for name in fields} for item in lines("none") if item["id"] in sums]))
    return path


def rows_of(results: Path) -> list[Record]:
    return list(json.loads(results.read_text())["rows"])


def replay(name: str, data: object, out: Path, gold: str = "derived") -> Path:
    """The run that the model's stored replies make on this data."""
    stored = RESULTS / f"genbert-{name}"
    rows = rows_of(stored / ("results.json" if gold == "derived" else "results-paper-rule.json"))
    settings = ["--perturb", ",".join(row["perturbation"] for row in rows), "--form", rows[0]["form"], "--gold", gold]
    numprobe("probe", data, "--model", f"file:{stored / 'replies.jsonl.gz'}", *settings, "--out", out / name)
    if any(row["failed"] for row in rows_of(out / name / "results.json")):
        sys.exit("Some prompts have no stored reply: the data or its draws differ from those that were probed.")
    return out / name


def differences(runs: list[Path]) -> list[Record]:
    found = json.loads(numprobe("report", *runs, "--json")).get("differences", [])
    return [pair | {"runs": [Path(run).name for run in pair["runs"]]} for pair in found]


def compare(names: list[str], data: object, out: Path) -> Record:
    runs = {name: replay(name, data, out) for name in names}
    rows = {name: rows_of(run / "results.json") for name, run in runs.items()}
    # The forms and the cures are two questions, so each allows only for its own comparisons.
    families = [[runs[name] for name in family if name in runs] for family in [FORMS, ["original", *CURES]]]
    return {
        "scores": {name: {row["perturbation"]: row["operands"] for row in of_run} for name, of_run in rows.items()},
        "differences": [pair for family in families for pair in differences(family)],
    }


def main() -> None:
    dev = sys.argv[1]
    names = [name for name in FORMS + CURES if (RESULTS / f"genbert-{name}" / "replies.jsonl.gz").exists()]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        by_paper = {form: attempts(replay(form, dev, folder / "paper", "paper")) for form in names if form in FORMS}
        compared = {
            "format": 1,
            "sums": compare(names, only_sums(dev, folder / "sums.json"), folder / "sums"),
            "operands": compare(names, dev, folder / "operands"),
            "paper_rule": {
                form: {data: scorings(made, form) for data, made in of_form.items()}
                for form, of_form in by_paper.items()
            },
        }
    (RESULTS / "genbert-forms.json").write_text(json.dumps(compared, indent=2) + "\n")


if __name__ == "__main__":
    main()
