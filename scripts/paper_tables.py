"""Prints the tables of docs/results.md and docs/e-digit.md from the files that scripts/experiments wrote.

python scripts/paper_tables.py
"""

import json
import statistics
from pathlib import Path
from typing import Any

RESULTS = Path(__file__).resolve().parent.parent / "results"
FORMS = ["original", "digit", "10-based", "10e-based", "e-digit"]
MODELS = {
    "naqanet": "NAQANet",
    "numnet": "NumNet",
    "numnet-plus": "NumNet+",
    "genbert-original": "GenBERT",
    "numnet-plus-blind": "Blind NumNet+",
}
GENBERTS = {f"genbert-{form}": f"`{form}`" for form in FORMS}
DECODERS = {f"arithmetic-{name}": name for name in [*FORMS[1:], "reversed", "coupled-absolute", "coupled"]}
TITLES = {
    "original": "Unchanged",
    "factor:100": "Factor(100)",
    "factor:100 after": "After Factor(100)",
    "factor:100 change": "In the change",
}

Row = dict[str, Any]


def signed(value: float) -> str:
    return f"{value:+.1f}".replace("-", "−") if round(value, 1) else "0.0"


def change(comparison: Row, key: str = "change") -> str:
    return f"{signed(comparison[key])} ({' to '.join(map(signed, comparison['interval']))})"


def before_and_after(comparison: Row, metric: str) -> str:
    return f"{comparison['before'][metric]:.1f} → {comparison['after'][metric]:.1f}"


def em_and_f1(score: Row) -> str:
    return f"{score['em']:.1f} / {score['f1']:.1f}"


def table(title: str, lines: list[list[str]], head: list[str]) -> None:
    print(f"\n{title}\n")
    for cells in [head, ["---"] * len(head), *lines]:
        print(f"| {' | '.join(cells)} |")


def read(titles: dict[str, str], file: str) -> dict[str, Row]:
    paths = {title: RESULTS / name / file for name, title in titles.items()}
    return {title: json.loads(path.read_text()) for title, path in paths.items() if path.exists()}


def by_perturbation(runs: dict[str, Row]) -> list[tuple[str, tuple[Row, ...]]]:
    columns = zip(*(run["rows"] for run in runs.values()), strict=True)
    return [(f"`{rows[0]['perturbation']}`", rows) for rows in columns]


def row_of(run: Row, perturbation: str) -> Row:
    return next(row for row in run["rows"] if row["perturbation"] == perturbation)


def table_1() -> None:
    paper, derived = read(MODELS, "results-paper-rule.json"), read(MODELS, "results.json")
    lines = [["Original", *(em_and_f1(run["original"][0]["all"]) for run in paper.values())]]
    for name, rows in by_perturbation(paper):
        lines.append([name, *(f"{em_and_f1(row['all']['after'])}; {change(row['all'])}" for row in rows)])
    table("The paper's rule: EM / F1; the change in exact", lines, ["", *paper])

    for items, metric, head in [("all", "f1", "Kept"), ("operands", "exact", "Questions")]:
        lines = [
            [name, f"{rows[0][items]['count']:,}"]
            + [f"{before_and_after(row[items], metric)}; {change(row[items])}" for row in rows]
            for name, rows in by_perturbation(derived)
        ]
        table(f"Derived golds, {items}: {metric}; the change in exact", lines, ["", head, *derived])


def forms_with_derived_golds() -> None:
    runs, types = read(GENBERTS, "results.json"), ["number", "date", "others"]
    head = ["Form", *map(str.title, types), "All"]

    def columns(row: Row) -> list[Row]:
        return [*map(row["by_type"].get, types), row["all"]]

    lines = [[title, *map(em_and_f1, columns(run["original"][0]))] for title, run in runs.items()]
    table("Decoded, unchanged: EM / F1", lines, head)

    rows = {title: row_of(run, "factor:100") for title, run in runs.items()}
    lines = [
        [title, *(f"{em_and_f1(of['before'])} → {em_and_f1(of['after'])}" for of in columns(row))]
        for title, row in rows.items()
    ]
    table("Decoded, factor:100 with derived golds, on the kept questions: EM / F1", lines, head)

    def computed(row: Row, when: str) -> str:
        operations = [row["by_operation"][name] for name in ["sum", "difference"]]
        return f"{sum(of['count'] * of[when]['exact'] / 100 for of in operations):.0f}"

    lines = [
        [title, before_and_after(row["operands"], "exact"), change(row["operands"])]
        + [f"{computed(row, 'before')} → {computed(row, 'after')}"]
        for title, row in rows.items()
    ]
    table("Operands moved by factor:100", lines, ["Form", "Exact", "Change", "Sums and differences right"])


def forms_compared() -> None:
    compared = json.loads((RESULTS / "genbert-forms.json").read_text())
    for items in ["all", "number"]:
        lines = [
            [f"`{form}`", *(em_and_f1(scoring[items]) for data in run.values() for scoring in data.values())]
            for form, run in compared["paper_rule"].items()
        ]
        head = [
            f"{TITLES[data]}, {scoring}" for data, of in compared["paper_rule"]["original"].items() for scoring in of
        ]
        table(f"The paper's rule, {items}: EM / F1", lines, ["Form", *head])

    figures = ["original", "factor:100 after", "factor:100 change"]
    lines = [
        [f"`{pair['form']}` − `{pair['less']}`", *(change(pair[name], "difference") for name in figures)]
        for pair in compared["differences"]
    ]
    table("Differences between forms, in exact", lines, ["", *(TITLES[name] for name in figures)])


def lengths() -> None:
    def over_seeds(test: Row | None) -> str:
        if test is None:
            return ""
        mean, least, most = statistics.fmean(test["exact"]), min(test["exact"]), max(test["exact"])
        return f"{mean:.1f}" if least == most else f"{mean:.1f} ({least:.1f}–{most:.1f})"

    shown = ["6", "7", "10", "28"]
    lines = [
        [f"`{title}`", *map(over_seeds, [run["in_range"], run["factor:100"], *map(run["by_digits"].get, shown)])]
        for title, run in read(DECODERS, "results.json").items()
    ]
    head = ["", "In range", "Both × 100", *(f"{length} digits" for length in shown)]
    table("Sums: exact, as the mean over seeds and their range", lines, head)


if __name__ == "__main__":
    table_1()
    if read(GENBERTS, "results.json"):
        forms_with_derived_golds()
        forms_compared()
    lengths()
