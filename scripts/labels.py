"""The notation of the files in labels/, and whether a written gold agrees with its label.

It shares no code with numprobe. A label names the numerals of its passage `n0`, `n1`, ... and those of its question
`q0`, `q1`, ..., and has:

    expr      the answer, a number or a text, as a Python expression of them, or
    copies    the numerals that a text answer repeats
    guard     what must hold for the answer to stand
    eligible  whether an operand is plainly free to move
"""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

Row = dict[str, Any]

ONES = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
TEENS = [
    "ten",
    "eleven",
    "twelve",
    *(f"{stem}teen" for stem in ["thir", "four", "fif", "six", "seven", "eigh", "nine"]),
]
TENS = [f"{stem}ty" for stem in ["twen", "thir", "for", "fif", "six", "seven", "eigh", "nine"]]
WORDS = dict(zip(["zero", *ONES, *TEENS, *TENS], [*range(20), *range(20, 100, 10)], strict=True))
LARGE = ["thousand", *(f"{stem}illion" for stem in ["m", "b", "tr", "quadr", "quint"])]
SCALES = {"hundred": 100} | {word: 10 ** (3 * power) for power, word in enumerate(LARGE, 1)}

IN_DIGITS = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)? | \d+(?:\.\d+)? | (?<![\w.])\.\d+"
NUMERAL = re.compile(
    rf"""(?: {IN_DIGITS} | \b(?:{"|".join(TENS)})[-\ ](?:{"|".join(ONES)})\b | \b(?:{"|".join(WORDS)})\b )
         (?: \s(?:{"|".join(SCALES)})\b )*""",
    re.IGNORECASE | re.VERBOSE,
)
TOKEN = re.compile(rf"{IN_DIGITS} | [a-z]+", re.VERBOSE)
# A gold is written to two decimals at least.
ROUNDING = Fraction(1, 200)


class Numeral(NamedTuple):
    name: str
    field: str
    match: re.Match[str]


class Judged(NamedTuple):
    has_moved: bool
    is_right: bool


def numerals(record: Row) -> Iterator[Numeral]:
    for prefix, field in [("n", "passage"), ("q", "question")]:
        for index, match in enumerate(NUMERAL.finditer(record.get(field, ""))):
            yield Numeral(f"{prefix}{index}", field, match)


def value(text: str) -> Fraction:
    """Of the first number in `text`, without its sign. A perturbation may have made it *two hundred and five*."""
    first = NUMERAL.search(text)
    if first is None:
        raise ValueError(f"{text!r} holds no number")
    head, *rest = TOKEN.findall(text[first.start() :].lower())
    done, pending = Fraction(0), Fraction(WORDS[head] if head in WORDS else head.replace(",", ""))
    for word in rest:
        if word in WORDS:
            pending += WORDS[word]
        elif word == "hundred":
            pending *= 100
        elif word in SCALES:
            done, pending = done + pending * SCALES[word], Fraction(0)
        elif word != "and":
            break
    return done + pending


def values(record: Row) -> dict[str, Fraction]:
    return {numeral.name: value(numeral.match[0]) for numeral in numerals(record)}


def evaluate(expression: str, known: dict[str, Fraction]) -> Any:
    return eval(expression, {"gcd": math.gcd, **known})


def rewritten(text: str, span: tuple[int, int], edits: list[Row]) -> str:
    """What has taken the place of a span. An edit that reaches past it counts whole."""
    within = [edit for edit in edits if max(edit["start"], span[0]) < min(edit["end"] + (not edit["old"]), span[1])]
    start, end = min([span[0], *(edit["start"] for edit in within)]), max([span[1], *(edit["end"] for edit in within)])
    part = text[start:end]
    for edit in sorted(within, key=lambda edit: -edit["start"]):
        part = part[: edit["start"] - start] + edit["new"] + part[edit["end"] - start :]
    return part


def judge(label: Row, original: Row, variant: Row) -> Judged:
    """`variant` is the line that `perturb` wrote for the record `original`."""
    edits = {field: [edit for edit in variant["edits"] if edit["field"] == field] for field in ["passage", "question"]}
    for field, own in edits.items():
        text = original.get(field, "")
        if rewritten(text, (0, len(text)), own) != variant[field]:
            raise ValueError(f"{variant['id']}: its edits do not give its {field}")
    named = set(re.findall(r"\b[nq]\d+", str([label.get(key) for key in ["expr", "guard", "copies"]])))
    old, new = values(original), {}
    for name, field, match in numerals(original):
        if name in named:
            new[name] = value(rewritten(original[field], match.span(), edits[field]))
    operands = re.findall(r"\b[nq]\d+", label.get("expr", ""))
    return Judged(any(old[name] != new[name] for name in operands), agrees(label, new, variant["answers"][0]))


def unit(answer: str) -> str:
    """What stands around its number, less a sign and a plural."""
    return NUMERAL.sub("#", answer.lstrip("-")).removesuffix("s")


def states(answer: str, truth: Fraction) -> bool:
    """*$1.25 million* is rounded in millions."""
    scale: int = math.prod(SCALES[word] for word in answer.split() if word in LARGE)
    return abs(value(answer) * (-1 if answer.startswith("-") else 1) - truth) <= ROUNDING * scale


def agrees(label: Row, known: dict[str, Fraction], gold: list[str]) -> bool:
    try:
        holds, truth = evaluate(label.get("guard", "True"), known), evaluate(label.get("expr", "None"), known)
    except ZeroDivisionError:
        return False
    if "expr" not in label:
        repeated = {value(match[0]) for span in gold for match in NUMERAL.finditer(span)}
        return bool(holds) and {known[name] for name in label["copies"]} <= repeated
    if isinstance(truth, str):
        return bool(holds) and [span.lower() for span in gold] == [truth.lower()]
    if isinstance(label.get("answer"), str):
        return bool(holds) and unit(gold[0]) == unit(label["answer"]) and states(gold[0], truth)
    number = re.fullmatch(r"(-?\d*\.?\d+)( [a-z]+)?", gold[0].replace(",", "").replace("$", ""))
    return bool(holds and number and abs(Fraction(number[1]) - truth) <= ROUNDING)
