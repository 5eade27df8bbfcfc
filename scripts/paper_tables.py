"""Prints the tables of docs/results.md from the files that scripts/experiments wrote.

python scripts/paper_tables.py
"""

import json
from pathlib import Path
from typing import Any

RESULTS = Path(__file__).resolve().parent.parent / "results"
MODELS = {"naqanet": "NAQANet", "numnet": "NumNet", "numnet-plus": "NumNet+", "numnet-plus-blind": "Blind NumNet+"}

Row = dict[str, Any]


def signed(value: float) -> str:
    return f"{value:+.1f}".replace("-", "−") if round(value, 1) else "0.0"


def change(comparison: Row) -> str:
    return f"{signed(comparison['change'])} ({' to '.join(map(signed, comparison['interval']))})"


def before_and_after(comparison: Row, metric: str) -> str:
    return f"{comparison['before'][metric]:.1f} → {comparison['after'][metric]:.1f}"


def table(title: str, lines: list[list[str]], head: list[str]) -> None:
    print(f"\n{title}\n")
    for cells in [head, ["---"] * len(head), *lines]:
        print(f"| {' | '.join(cells)} |")


def read(file: str) -> dict[str, Row]:
    paths = {title: RESULTS / name / file for name, title in MODELS.items()}
    return {title: json.loads(path.read_text()) for title, path in paths.items() if path.exists()}


def by_perturbation(runs: dict[str, Row]) -> list[tuple[str, tuple[Row, ...]]]:
    columns = zip(*(run["rows"] for run in runs.values()), strict=True)
    return [(f"`{rows[0]['perturbation']}`", rows) for rows in columns]


def main() -> None:
    paper, derived = read("results-paper-rule.json"), read("results.json")
    plain = [run["original"][0]["all"] for run in paper.values()]
    lines = [["Original", *(f"{score['em']:.1f} / {score['f1']:.1f}" for score in plain)]]
    for name, rows in by_perturbation(paper):
        scores = [row["all"] for row in rows]
        lines.append([name, *(f"{all['after']['em']:.1f} / {all['after']['f1']:.1f}; {change(all)}" for all in scores)])
    table("The paper's rule: EM / F1; the change in exact", lines, ["", *paper])

    lines = [
        [name, f"{rows[0]['all']['count']:,}"]
        + [f"{before_and_after(row['all'], 'f1')}; {change(row['all'])}" for row in rows]
        for name, rows in by_perturbation(derived)
    ]
    table("Derived golds, all kept questions: F1; the change in exact", lines, ["", "Kept", *derived])

    lines = [
        [name, f"{rows[0]['operands']['count']:,}"]
        + [f"{before_and_after(row['operands'], 'exact')}; {change(row['operands'])}" for row in rows]
        for name, rows in by_perturbation(derived)
    ]
    table("Derived golds, operands moved: exact; its change", lines, ["", "Questions", *derived])


if __name__ == "__main__":
    main()
