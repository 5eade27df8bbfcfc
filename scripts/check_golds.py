#!/usr/bin/env python3
"""Measures the precision and coverage of numprobe's gold answers on every supported dataset.

usage: check_golds.py NUMPROBE KIT [--only SUITE,...] [--perturb P,...] [--gold G] [--keep DIR]

KIT is a folder with the public data (data/), a first set of labels (labels/) and the independent
checker (tools/gold_check.py). SVAMP, TAT-QA and FinQA are labelled here from the derivations that
their authors wrote; in the "-hidden" suites numprobe is not shown those. Wrong items go to standard
error, except those of the held-out suites.
"""

import argparse
import contextlib
import importlib
import io
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Suite = tuple[list[Row], list[Row]]

LABELS = Path(__file__).resolve().parent.parent / "labels"
LITERAL = re.compile(r"(const_)?(\d[\d,]*\.?\d*|\.\d+)(%?)")
MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
OPERATORS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}


class Suites:
    """Builds each suite as plain records and the labels that go with them."""

    def __init__(self, numprobe: str, kit: Path) -> None:
        sys.path.insert(0, str(kit / "tools"))
        self.numerals = importlib.import_module("numerals")
        self.checker = importlib.import_module("gold_check")
        self.numprobe, self.kit = numprobe, kit

    def builders(self) -> dict[str, Callable[[], Suite]]:
        return {
            "drop-first": lambda: self.drop(self.kit / "labels/derivations.jsonl"),
            "drop-tune": lambda: self.drop(LABELS / "drop-tune.jsonl"),
            "drop-held-out": lambda: self.drop(LABELS / "drop-held-out.jsonl"),
            "gsm8k-tune": lambda: self.gsm8k(LABELS / "gsm8k-tune.jsonl"),
            "gsm8k-held-out": lambda: self.gsm8k(LABELS / "gsm8k-held-out.jsonl"),
            "gsm8k-hidden-held-out": lambda: hidden(self.gsm8k(LABELS / "gsm8k-held-out.jsonl")),
            "svamp": self.svamp,
            "svamp-hidden": lambda: hidden(self.svamp()),
            "tatqa": self.tatqa,
            "tatqa-hidden": lambda: hidden(self.tatqa()),
            "finqa": self.finqa,
        }

    def load(self, name: str) -> Any:
        return self.numerals.load(self.kit / "data" / name)

    def drop(self, path: Path) -> Suite:
        """Keeps DROP's own layout, which tells a number answer from a span that holds one."""
        labels = self.numerals.load(path)
        wanted = {label["id"] for label in labels}
        sections = {
            name: section | {"qa_pairs": pairs}
            for name, section in self.load("drop/train_subset.json.gz").items()
            if (pairs := [pair for pair in section["qa_pairs"] if pair["query_id"] in wanted])
        }
        return [sections], labels

    def gsm8k(self, path: Path) -> Suite:
        labels = self.numerals.load(path)
        rows = self.load("gsm8k/train.jsonl.gz")
        return [{"id": label["id"]} | rows[int(label["id"].removeprefix("train-"))] for label in labels], labels

    def svamp(self) -> Suite:
        rows = self.load("svamp/SVAMP.json")
        return self.labelled("svamp/SVAMP.json", [(row["ID"], row["Equation"], row["Equation"]) for row in rows])

    def tatqa(self) -> Suite:
        questions = [question for table in self.load("tatqa/dev.json.gz") for question in table["questions"]]
        worked = [(q["uid"], q["derivation"], q["derivation"]) for q in questions if q["answer_type"] == "arithmetic"]
        return self.labelled("tatqa/dev.json.gz", worked)

    def finqa(self) -> Suite:
        rows = self.load("finqa/test_500.json.gz")
        worked = [(row["id"], row["program"], infix(row["program"])) for row in rows]
        return self.labelled("finqa/test_500.json.gz", worked)

    def labelled(self, name: str, worked: list[tuple[str, str, str]]) -> Suite:
        """`worked` holds an id, its derivation as the dataset wrote it, and the same as a formula."""
        command = [self.numprobe, "perturb", str(self.kit / "data" / name), "--perturb", "none", "--gold", "paper"]
        lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split("\n")
        items = {item["id"]: item for item in map(json.loads, filter(None, lines))}
        records, labels = [], []
        for key, derivation, formula in worked:
            item = items[key]
            record = {field: item[field] for field in ("id", "passage", "question")}
            if label := self.label(record, formula, item["answers"][0][0]):
                records.append(record | {"answer": item["answers"][0][0], "derivation": derivation})
                labels.append(label)
        return records, labels

    def label(self, record: Row, formula: str, answer: str) -> Row | None:
        """Binds each number of a formula to a numeral. None unless that is plain and gives the answer."""
        values: dict[str, Fraction] = {}
        figures: dict[Fraction, list[tuple[str, bool]]] = {}
        for name, text, match in self.each_numeral(record):
            values[name] = self.numerals.value(match.group())
            if match.group()[0] in "0123456789.":
                figure = Fraction(match.group().split()[0].replace(",", ""))
                figures.setdefault(figure, []).append((name, is_free(text, match)))
        free: list[bool] = []

        def bound(match: re.Match[str], percent: int) -> str:
            figure = Fraction(match[2].replace(",", ""))
            before = match.string[: match.start()].rstrip("( ")
            # In a report: the count of an average, the 1 of a growth rate, the 100 of a percentage.
            is_count = before.endswith("/") and figure == match.string.count("+", 0, match.start()) + 1
            is_usual = is_count or (figure == 1 and "/" in before) or (figure == 100 and before.endswith("*"))
            if match[1] or (is_usual and "|" in record["passage"]):
                return str(figure)
            if len({is_movable for _, is_movable in figures[figure]}) > 1:
                raise KeyError(figure)
            name, is_movable = figures[figure][0]
            free.append(is_movable and not match[3])
            return f"({name}/{(values[name] / figure if figure else 1) * (percent if match[3] else 1)})"

        formula = formula.translate(str.maketrans("[]", "()", "$"))
        for percent, factor in ((1, 1), (100, 1), (1, 100), (100, 100)):
            with contextlib.suppress(KeyError, SyntaxError, TypeError, ValueError, NameError, ArithmeticError):
                expr = f"({LITERAL.sub(lambda match, percent=percent: bound(match, percent), formula)})*{factor}"  # type: ignore[misc]
                if abs(eval(expr, {}, dict(values)) - Fraction(answer)) <= Fraction(1, 200):
                    return {"id": record["id"], "expr": expr, "eligible": any(free)}
        return None

    def each_numeral(self, record: Row) -> Iterator[tuple[str, str, re.Match[str]]]:
        for prefix, text in (("n", record["passage"]), ("q", record["question"])):
            for index, match in enumerate(self.numerals.NUMERAL.finditer(text)):
                yield f"{prefix}{index}", text, match


def is_free(text: str, match: re.Match[str]) -> bool:
    """Whether a numeral is plainly no date, percentage or duration, nor part of a word."""
    is_year = re.fullmatch(r"(19|20)\d\d", match.group())
    unit = re.match(r"[\s)]*(%|percent|(year|month|week|day|hour|minute|second)s?\b)", text[match.end() :])
    is_day = re.search(rf"\b({MONTHS}) $", text[max(0, match.start() - 12) : match.start()], re.IGNORECASE)
    is_glued = text[match.end() :][:1].isalpha() or text[: match.start()][-1:].isalpha()
    return not (is_year or unit or is_day or is_glued)


def infix(program: str) -> str:
    """A FinQA program as one formula; empty if it compares or reads a whole row."""
    steps: list[str] = []
    for name, *arguments in re.findall(r"(\w+)\(([^,]*), ([^)]*)\)", program):
        if name not in OPERATORS:
            return ""
        left, right = (steps[int(a[1:])] if a[0] == "#" else a.replace("const_m", "-const_") for a in arguments)
        steps.append(f"(({left}){OPERATORS[name]}({right}))")
    return steps[-1] if steps else ""


def hidden(suite: Suite) -> Suite:
    """Drops each derivation, and all of a GSM8K solution but its last number."""
    records, labels = suite
    plain = [{key: value for key, value in record.items() if key != "derivation"} for record in records]
    return [record | {"answer": record["answer"].split("#### ")[-1]} for record in plain], labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("numprobe")
    parser.add_argument("kit", type=Path)
    parser.add_argument("--only")
    parser.add_argument("--perturb", default="add:100,factor:100,digits:+2")
    parser.add_argument("--gold", default="derived")
    parser.add_argument("--keep", type=Path, help="leave each suite's data and labels in this folder")
    args = parser.parse_args()
    suites = Suites(args.numprobe, args.kit)
    builders = suites.builders()
    figures: dict[str, Row] = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        for name in args.only.split(",") if args.only else builders:
            records, labels = builders[name]()
            data = folder / f"{name}.{'json' if name.startswith('drop') else 'jsonl'}"
            for path, rows in ((data, records), (folder / f"{name}.labels.jsonl", labels)):
                path.write_text("".join(json.dumps(row) + "\n" for row in rows))
            for perturbation in args.perturb.split(","):
                with contextlib.redirect_stderr(io.StringIO() if name.endswith("held-out") else sys.stderr):
                    row = suites.checker.check(args.numprobe, str(data), labels, perturbation, ["--gold", args.gold])
                figures.setdefault(name, {})[perturbation] = row
                print(f"{name:23}{perturbation:11}", *(f"{key} {value:<6}" for key, value in row.items()), flush=True)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
