"""Prints results/tables.md from the files that scripts/experiments wrote.

python scripts/paper_tables.py > results/tables.md
"""

import json
import statistics
from collections.abc import Iterable
from pathlib import Path
from typing import Any

RESULTS = Path(__file__).resolve().parent.parent / "results"
FORMS = ["original", "digit", "10-based", "10e-based", "e-digit"]
CURES = ["longer", "places"]
MODELS = {
    "naqanet": "NAQANet",
    "numnet": "NumNet",
    "numnet-plus": "NumNet+",
    "genbert-original": "GenBERT",
    "numnet-plus-blind": "Blind NumNet+",
}
GENBERTS = {f"genbert-{name}": f"`{name}`" for name in FORMS + CURES}
FROM_SCRATCH = {f"genbert-scratch-{name}": name for name in FORMS}
DECODERS = {f"arithmetic-{name}": name for name in [*FORMS[1:], "reversed", "coupled-absolute", "coupled"]}
COMPARED = ["Questions", "Before", "After", "Change", "95% interval"]

Row = dict[str, Any]


def signed(value: float) -> str:
    return f"{value:+.1f}".replace("-", "−") if round(value, 1) else "0.0"


def change(comparison: Row) -> list[str]:
    return [signed(comparison["change"]), " to ".join(map(signed, comparison["interval"]))]


def compared(comparison: Row) -> list[str]:
    scores = [f"{comparison[side]['exact']:.1f}" for side in ["before", "after"]]
    return [f"{comparison['count']:,}", *scores, *change(comparison)]


def em_and_f1(score: Row) -> list[str]:
    return [f"{score[metric]:.1f}" for metric in ["em", "f1"]]


def table(title: str, note: str, head: list[str], lines: Iterable[list[str]]) -> None:
    print(f"\n## {title}\n\n{note}\n")
    for cells in [head, ["---"] * len(head), *lines]:
        print(f"| {' | '.join(cells)} |")


def read(titles: dict[str, str], file: str) -> dict[str, Row]:
    paths = {title: RESULTS / name / file for name, title in titles.items()}
    return {title: json.loads(path.read_text()) for title, path in paths.items() if path.exists()}


def rows(runs: dict[str, Row]) -> list[tuple[list[str], Row]]:
    return [([title, f"`{row['perturbation']}`"], row) for title, run in runs.items() for row in run["rows"]]


def table_1() -> None:
    paper, derived = read(MODELS, "results-paper-rule.json"), read(MODELS, "results.json")
    keys = ["Model", "Perturbation"]
    for title, runs in [("the paper's rule", paper), ("derived golds", derived)]:
        table(
            f"Table 1, with {title}",
            "On all kept questions. The change is in the exact score.",
            [*keys, "Questions", "EM before", "F1 before", "EM after", "F1 after", "Change", "95% interval"],
            (
                [*names, f"{of['count']:,}", *em_and_f1(of["before"]), *em_and_f1(of["after"]), *change(of)]
                for names, row in rows(runs)
                for of in [row["all"]]
            ),
        )
    table(
        "Table 1, where operands moved",
        "The exact score, with derived golds.",
        keys + COMPARED,
        ([*names, *compared(row["operands"])] for names, row in rows(derived)),
    )


def tables_3_and_4() -> None:
    runs, types = read(GENBERTS, "results.json"), ["number", "date", "others"]
    head = ["GenBERT", *(f"{name.title()} {metric}" for name in [*types, "all"] for metric in ["EM", "F1"])]

    def scores(row: Row, side: str | None = None) -> list[str]:
        columns = [*map(row["by_type"].get, types), row["all"]]
        return [cell for column in columns for cell in em_and_f1(column[side] if side else column)]

    table(
        "Table 3: the forms under Factor(100)",
        "By the type of answer, on the kept questions, with derived golds.",
        head,
        (
            [title, *scores(row, "after")]
            for title, run in runs.items()
            for row in run["rows"]
            if row["perturbation"] == "factor:100"
        ),
    )
    lines = ([title, *scores(run["original"][0])] for title, run in runs.items())
    table("Table 4: the forms on the unchanged questions", "By the type of answer.", head, lines)


def genberts_compared() -> None:
    found = json.loads((RESULTS / "genbert-forms.json").read_text())
    for part, subject in [("sums", "moved sums and differences"), ("operands", "all questions whose operands moved")]:
        table(
            f"GenBERT on {subject}",
            "The exact score.",
            ["GenBERT", "Perturbation", *COMPARED],
            (
                [f"`{name}`", f"`{perturbation}`", *compared(comparison)]
                for name, of_run in found[part]["scores"].items()
                for perturbation, comparison in of_run.items()
            ),
        )
        table(
            f"Paired differences on {subject}",
            "The second model's change less the first's, from `report`. Above zero, the second loses less.",
            ["First", "Second", "Perturbation", "Difference", "95% interval", "Finding"],
            (
                [*(f"`{name}`" for name in [*pair["runs"], pair["perturbation"]]), *change(pair), pair["finding"]]
                for pair in found[part]["differences"]
            ),
        )
    table(
        "Three ways to score the same replies",
        "With the paper's rule. [The E-digit page](../docs/e-digit.md#as-the-paper-may-have-scored-it) explains them.",
        ["Form", "Questions", "Scoring", "Number EM", "Number F1", "All EM", "All F1"],
        (
            [f"`{form}`", f"`{data}`", scoring, *em_and_f1(scores["number"]), *em_and_f1(scores["all"])]
            for form, of_form in found["paper_rule"].items()
            for data, scorings in of_form.items()
            for scoring, scores in scorings.items()
        ),
    )


def lengths(title: str, models: dict[str, str]) -> None:
    shown = ["6", "7", "10", "28"]

    def tests(run: Row) -> dict[str, Row]:
        longer = {f"{length} digits": run["by_digits"][length] for length in shown if length in run["by_digits"]}
        return {"In range": run["in_range"], "Both × 100": run["factor:100"], **longer}

    def over_seeds(scores: list[float]) -> list[str]:
        return [f"{figure:.1f}" for figure in [statistics.fmean(scores), min(scores), max(scores)]]

    table(
        title,
        "The exact score on bare sums and differences, over the seeds.",
        ["Model", "Test", "Mean", "Lowest", "Highest"],
        (
            [f"`{model}`", name, *over_seeds(test["exact"])]
            for model, run in read(models, "results.json").items()
            for name, test in tests(run).items()
        ),
    )


if __name__ == "__main__":
    print("# The paper's tables in full\n\n`scripts/paper_tables.py` writes this page from the files beside it.")
    print("[Results](../docs/results.md) and [E-digit](../docs/e-digit.md) give the method. Scores are in percent.")
    table_1()
    tables_3_and_4()
    genberts_compared()
    lengths("GenBERT from scratch", FROM_SCRATCH)
    lengths("A decoder for sums", DECODERS)
