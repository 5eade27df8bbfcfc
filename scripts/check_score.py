"""Compares `numprobe score` with DROP's official script on seeded, awkward questions.

Every question's EM, F1 and type must be equal, and so must the means, to the last bit.
"""

import argparse
import contextlib
import io
import json
import random
import re
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from drop_oracle import DEFAULT_CACHE, official_script

Json = dict[str, Any]

NUMBERS = (
    "0 5 -5 +5 5. 005 5.0 .5 0.50 1,000 1000 1_000 1__0 _1 1e3 1E3 1e+3 1e-5 1e 12.5% 125 1,000.5 3.5. $35 (35) "
    "9999999999999999 1e16 10000000000000000 9007199254740993 9007199254740992 0.00001 0.0001 1e-05 1e999 inf "
    "Infinity +inf NaN nan. infinit ١٢ １２ 12 १.५ 𝟙𝟚 ² ½ 7–3 7-3 −7 0x10 1.5\nx \t5 5\u00a0 \x1c5 5\x1f 1\u200b 1e1_0"
)
WORDS = (
    "a an the The A. the's a\tb the\n5 the–end thé the\u0301 aⓐ a² a_b ΟΔΟΣ οδος Σ İ i̇ ß ẞ ǅ Ann ann Bo bo's "
    "yard yards 45-yard U.S. us - -- ! “the” x\u2003y x\x85y x\x1dy 日本 e E"
)
PLAIN = "b c d f g h j k l m"


def span(rng: random.Random, pool: list[str]) -> str:
    tokens = rng.choices(pool, k=rng.choice([0, 1, 1, 1, 1, 2, 2, 3, 4, 7]))
    return "".join(token + rng.choice([" "] * 8 + ["-", "  ", ", ", "", "\n"]) for token in tokens).removesuffix(" ")


def spans(rng: random.Random, pool: list[str]) -> list[str]:
    # From 8 spans on, NumPy adds in another order.
    return [span(rng, pool) for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 4, 4, 6, 8, 8, 10, 20]))]


def annotation(rng: random.Random, pool: list[str]) -> Json:
    date = {"day": "", "month": "", "year": ""}
    answer: Json = {"number": "", "spans": [], "date": date}
    for field in rng.choice([["number"], ["spans"], ["spans"], ["date"], ["number", "spans"], []]):
        if field == "date":
            date.update({part: rng.choice(["", *pool]) for part in date})
        else:
            answer[field] = rng.choice(pool) if field == "number" else spans(rng, pool)
    return answer


def generate(rng: random.Random, count: int, oracle: Json) -> tuple[list[Json], Json]:
    questions, predictions = [], {"no such question": "5"}
    for index in range(count):
        # A small pool for each question makes overlaps and ties common.
        tokens = rng.choice([NUMBERS, f"{NUMBERS} {WORDS}", WORDS, PLAIN]).split(" ")
        pool = rng.sample(tokens, rng.randint(2, 9))
        answers = [annotation(rng, pool) for _ in range(rng.randint(1, 4))]
        golds = [oracle["answer_json_to_strings"](answer)[0] for answer in answers]
        if not any(gold[0].strip() for gold in golds):
            answers.append({"number": "5"})  # With only blank answers, the script crashes.
        query_id = f"q{index - (rng.random() < 0.01)}"
        questions.append(
            {"question": "?", "query_id": query_id, "answer": answers[0], "validated_answers": answers[1:]}
        )
        copied = rng.choice(golds)
        choices: list[Any] = [span(rng, pool), spans(rng, pool), spans(rng, pool), rng.sample(copied, len(copied))]
        if rng.random() < 0.98:
            predictions[query_id] = rng.choice(choices * 10 + [[]])
    return questions, predictions


def evaluate(oracle: Json, questions: list[Json], predictions: Json) -> tuple[float, float, Json]:
    """The script's EM and F1, and the breakdown that it prints."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        em, f1 = oracle["evaluate_json"]({"p": {"qa_pairs": questions}}, predictions)
    rows = re.findall(r"^(\w+): (\d+) .*\n.* (\S+)\n.* (\S+)$", printed.getvalue(), re.MULTILINE)
    return float(em), float(f1), {row[0]: row[1:] for row in rows}


def run_numprobe(numprobe: str, questions: list[Json], predictions: Json) -> tuple[Json, list[Json]]:
    with tempfile.TemporaryDirectory() as folder:
        gold, predicted, items = (Path(folder, name) for name in ("gold.json", "pred.json", "items.jsonl"))
        gold.write_text(json.dumps({"p": {"passage": "Text.", "qa_pairs": questions}}))
        predicted.write_text(json.dumps(predictions))
        command = [numprobe, "score", str(gold), str(predicted), "--json", "--per-item", str(items)]
        summary = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        return summary, [json.loads(line) for line in items.read_text().splitlines()]


def differences(oracle: Json, questions: list[Json], predictions: Json, summary: Json, items: list[Json]) -> list[str]:
    found = []
    for question, item in zip(questions, items, strict=True):
        em, f1, by_type = evaluate(oracle, [question], predictions)
        if (em, f1, *by_type) != (item["em"], item["f1"], item["type"]):
            found.append(f"{item} is not {em} {f1} {by_type}: {predictions.get(question['query_id'])!r} {question}")
    em, f1, by_type = evaluate(oracle, questions, predictions)
    ours = {name: (str(m["count"]), f"{m['em']:.3f}", f"{m['f1']:.3f}") for name, m in summary["by_type"].items()}
    if (em * 100, f1 * 100, by_type) != (summary["em"], summary["f1"], ours):
        found.append(f"{summary} is not {em} {f1} {by_type}")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numprobe")
    parser.add_argument("--questions", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE, help="where the official script is kept")
    args = parser.parse_args()
    oracle = runpy.run_path(str(official_script(args.cache)))
    questions, predictions = generate(random.Random(args.seed), args.questions, oracle)
    summary, items = run_numprobe(args.numprobe, questions, predictions)
    found = differences(oracle, questions, predictions, summary, items)
    print(*found[:10], sep="\n", file=sys.stderr)
    distinct = len({item["f1"] for item in items})
    print(json.dumps({"questions": len(items), "differences": len(found), "distinct_f1": distinct}))
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
