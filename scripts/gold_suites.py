"""The labelled data on which the judge is fitted ("tune") and measured ("held-out").

SVAMP, TAT-QA and FinQA are labelled here from the derivations that their authors wrote. In the
"-hidden" suites numprobe is not shown those.
"""

import contextlib
import json
import re
import shlex
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from pathlib import Path

from published import REPLIES, Published, read_json

from labels import ROUNDING, Row, evaluate, numerals, values

Suite = tuple[list[Row], list[Row]]

SCRIPTS = Path(__file__).resolve().parent
LABELS = SCRIPTS.parent / "labels"
SOLVER = "gpt-4o-2024-08-06"
LITERAL = re.compile(r"(const_)?(\d[\d,]*\.?\d*|\.\d+)(%?)")
MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
OPERATORS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}


class Suites:
    """Builds each suite as plain records and the labels that go with them."""

    def __init__(self, published: Published) -> None:
        self.published, self.numprobe = published, published.numprobe

    def builders(self) -> dict[str, Callable[[], Suite]]:
        suites: dict[str, Callable[[], Suite]] = {}
        for part in ("tune", "held-out"):
            suites |= {
                f"drop-{part}": partial(self.drop, LABELS / f"drop-{part}.jsonl"),
                f"gsm8k-{part}": partial(self.gsm8k, part),
                f"gsm8k-hidden-{part}": lambda part=part: hidden(self.gsm8k(part)),  # type: ignore[misc]
                f"stories-{part}": partial(self.stories, part),
                f"svamp-hidden-{part}": lambda part=part: hidden(self.svamp(part)),  # type: ignore[misc]
                f"tatqa-hidden-{part}": lambda part=part: hidden(self.tatqa(part)),  # type: ignore[misc]
                f"tatqa-choices-{part}": partial(self.choices, part),
            }
        suites["passages-held-out"] = self.passages
        if self.published.kit:
            suites |= {f"gsm8k-solved-{part}": partial(self.solved, part) for part in ("tune", "held-out")}
            suites |= {"drop-first": partial(self.drop, self.published.path("first-labels")), "finqa": self.finqa}
        return suites | {"svamp": self.svamp, "tatqa": self.tatqa}

    def drop(self, path: Path) -> Suite:
        """Keeps DROP's own layout, which tells a number answer from a span that holds one."""
        labels = read_json(path)
        wanted = {label["id"] for label in labels}
        sections = {
            name: section | {"qa_pairs": pairs}
            for name, section in self.published.records("drop:train").items()
            if (pairs := [pair for pair in section["qa_pairs"] if pair["query_id"] in wanted])
        }
        return [sections], labels

    def gsm8k(
        self, part: str, files: tuple[str, ...] = ("gsm8k", "gsm8k-test", "gsm8k-odd", "gsm8k-coincidences")
    ) -> Suite:
        paths = (LABELS / f"{name}-{part}.jsonl" for name in files)
        labels = [label for path in paths if path.exists() for label in read_json(path)]
        splits = {split: self.published.records(f"gsm8k:{split}") for split in ("train", "test")}
        places = (label["id"].split("-") for label in labels)
        return [{"id": f"{split}-{line}"} | splits[split][int(line)] for split, line in places], labels

    def solved(self, part: str) -> Suite:
        """Bare problems after `numprobe derive`, for which a strong model's published replies are replayed."""
        records, labels = hidden(self.gsm8k(part, ("gsm8k-test",)))
        files = [self.published.path(name) for name in (REPLIES, "gsm8k:test")]
        model = shlex.join(map(str, [sys.executable, "-B", SCRIPTS / "replay_solutions.py", *files, SOLVER]))
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "bare.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
            command = [
                str(Path(self.numprobe).resolve()),
                "derive",
                "bare.jsonl",
                "--model",
                f"cmd:{model}",
                "-o",
                "out.jsonl",
            ]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            return read_json(Path(folder, "out.jsonl")), labels

    def stories(self, part: str) -> Suite:
        labels = read_json(LABELS / f"stories-{part}.jsonl")
        return [{field: label[field] for field in ("id", "question", "answer")} for label in labels], labels

    def passages(self) -> Suite:
        """Each line holds a passage and the labels of its questions."""
        rows = read_json(LABELS / "passages-held-out.jsonl")
        labels = [label | {"passage": row["passage"]} for row in rows for label in row["questions"]]
        return [{field: label[field] for field in ("id", "passage", "question", "answer")} for label in labels], labels

    def svamp(self, part: str | None = None) -> Suite:
        """Its problems are variations of a few, so they are parted by the story's last words."""
        rows = [row for row in self.published.records("svamp") if is_in(part, row["Body"].split()[-1])]
        return self.labelled("svamp", [(row["ID"], row["Equation"], row["Equation"]) for row in rows])

    def tatqa(self, part: str | None = None) -> Suite:
        tables = [table for table in self.published.records("tatqa:dev") if is_in(part, table["table"]["uid"])]
        questions = [question for table in tables for question in table["questions"]]
        worked = [(q["uid"], q["derivation"], q["derivation"]) for q in questions if q["answer_type"] == "arithmetic"]
        return self.labelled("tatqa:dev", worked)

    def choices(self, part: str) -> Suite:
        """TAT-QA's counts and comparisons."""
        labels = read_json(LABELS / f"tatqa-choices-{part}.jsonl")
        items = self.items("tatqa:dev")
        fields = ("format", "id", "passage", "question", "answers", "type")
        records = [{field: items[label["id"]][field] for field in fields} for label in labels]
        for record, label in zip(records, labels, strict=True):
            # The checker takes an operand for moved only in an expression, which a year can be.
            if "expr" not in label and record["answers"][0][0].isdigit():
                label["expr"] = f"{record['answers'][0][0]} if {label['guard']} else 0"
            label["eligible"] &= "expr" in label
        return records, labels

    def finqa(self) -> Suite:
        rows = self.published.records("finqa")
        worked = [(row["id"], row["program"], infix(row["program"])) for row in rows]
        return self.labelled("finqa", worked)

    def items(self, name: str) -> dict[str, Row]:
        command = [self.numprobe, "perturb", str(self.published.path(name)), "--perturb", "none", "--gold", "paper"]
        lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split("\n")
        return {item["id"]: item for item in map(json.loads, filter(None, lines))}

    def labelled(self, name: str, worked: list[tuple[str, str, str]]) -> Suite:
        """`worked` holds an id, its derivation as the dataset wrote it, and the same as a formula."""
        items = self.items(name)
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
        known = values(record)
        figures: dict[Fraction, list[tuple[str, bool]]] = {}
        for name, field, match in numerals(record):
            if match.group()[0] in "0123456789.":
                figure = Fraction(match.group().split()[0].replace(",", ""))
                figures.setdefault(figure, []).append((name, is_free(record[field], match)))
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
            return f"({name}/{(known[name] / figure if figure else 1) * (percent if match[3] else 1)})"

        formula = formula.translate(str.maketrans("[]", "()", "$"))
        for percent, factor in ((1, 1), (100, 1), (1, 100), (100, 100)):
            with contextlib.suppress(KeyError, SyntaxError, TypeError, ValueError, NameError, ArithmeticError):
                expr = f"({LITERAL.sub(lambda match, percent=percent: bound(match, percent), formula)})*{factor}"  # type: ignore[misc]
                if abs(evaluate(expr, known) - Fraction(answer)) <= ROUNDING:
                    return {"id": record["id"], "expr": expr, "eligible": any(free)}
        return None


def is_in(part: str | None, key: str) -> bool:
    """One key in three is held out of the fitting."""
    return part is None or (zlib.crc32(key.encode()) % 3 == 0) == (part == "held-out")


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
