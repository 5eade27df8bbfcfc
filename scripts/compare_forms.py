"""Compares the GenBERT runs of the five forms, and writes RESULTS/genbert-forms.json.

    NUMPROBE=target/release/numprobe python scripts/compare_forms.py RUNS RESULTS

It adds what no single probe can tell: the differences between two forms on the same questions, and
the scores that the replies would get if they were not decoded. scripts/experiments calls this.
"""

import gzip
import itertools
import json
import math
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paper_tables import FORMS
from program import numprobe

TYPES = {"number": "number", "date": "date", "span": "others", "spans": "others"}

Record = dict[str, Any]
# For each item: its passage, and a figure from 0 to 1.
Figures = dict[str, tuple[str, float]]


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


def figures(run: Path) -> dict[str, Figures]:
    """What the forms are compared on. Under Factor(100), only the items whose operands moved."""

    def exact(made: Record) -> float:
        return float(made["result"]["scored"]["exact"])

    def moved(figure: Callable[[Record], float]) -> Figures:
        variants = [(item, new) for item, new in kept(items, "factor:100") if new["effect"] == "operands"]
        return {item["id"]: (item["group"], figure(new["pairs"][0])) for item, new in variants}

    items = outcomes(run)
    return {
        "original": {item["id"]: (item["group"], exact(item["original"][0])) for item in items},
        "factor:100 after": moved(lambda pair: exact(pair["after"])),
        "factor:100 change": moved(lambda pair: exact(pair["after"]) - exact(pair["before"])),
    }


def difference(ours: Figures, theirs: Figures) -> Record:
    """The mean in points, with a 95% interval from a jackknife over passages."""
    groups = defaultdict(list)
    for item, (group, figure) in ours.items():
        groups[group].append(figure - theirs[item][1])
    total, count = sum(map(sum, groups.values())), len(ours)
    without = [(total - sum(group)) / (count - len(group)) for group in groups.values()]
    error = math.sqrt((len(groups) - 1) * statistics.pvariance(without))
    # Student's t, to the first term of its expansion.
    margin = (1.96 + 2.37 / (len(groups) - 1)) * error
    mean = total / count
    return {"count": count, "difference": 100 * mean, "interval": [100 * (mean - margin), 100 * (mean + margin)]}


def main() -> None:
    runs, results = Path(sys.argv[1]), Path(sys.argv[2])
    forms = [form for form in FORMS if (runs / f"genbert-{form}-paper" / "results.json").exists()]
    scored = {
        form: {name: scorings(made, form) for name, made in attempts(runs / f"genbert-{form}-paper").items()}
        for form in forms
    }
    derived = {form: figures(runs / f"genbert-{form}-derived") for form in forms}
    differences = [
        {"form": form, "less": other}
        | {name: difference(of, derived[other][name]) for name, of in derived[form].items()}
        for other, form in itertools.combinations(forms, 2)
    ]
    compared = {"format": 1, "paper_rule": scored, "differences": differences}
    (results / "genbert-forms.json").write_text(json.dumps(compared, indent=2) + "\n")


if __name__ == "__main__":
    main()
