"""Draws docs/lengths.png from the files that scripts/experiments wrote. It needs matplotlib.

python scripts/plot_lengths.py
"""

import statistics

import matplotlib.pyplot as plt
from paper_tables import DECODERS, RESULTS, read

TRAINED_DIGITS = 5
# Okabe and Ito's colours, which stay apart for colour-blind readers.
STYLES = zip(["#000000", "#56b4e9", "#0072b2", "#d55e00", "#e69f00", "#cc79a7", "#009e73"], "os^Dvxp", strict=True)


def main() -> None:
    runs = read(DECODERS, "results.json")
    lengths = max((list(run["by_digits"]) for run in runs.values()), key=len)
    figure, axes = plt.subplots(figsize=(9, 4), layout="constrained")
    axes.axvspan(-0.5, TRAINED_DIGITS - 0.5, color="0.93", linewidth=0)
    axes.text(-0.35, 3, "Lengths seen in training", color="0.3")
    for (title, run), (colour, marker) in zip(runs.items(), STYLES, strict=False):
        seeds = [test["exact"] for test in run["by_digits"].values()]
        places = range(len(seeds))
        axes.plot(places, list(map(statistics.fmean, seeds)), color=colour, marker=marker, markersize=5, label=title)
        axes.fill_between(places, list(map(min, seeds)), list(map(max, seeds)), color=colour, alpha=0.15, linewidth=0)
    axes.set_xticks(range(len(lengths)), lengths)
    axes.set(xlim=(-0.5, len(lengths) - 0.5), xlabel="Digits in each operand (not to scale past 10)", ylabel="Exact, %")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(RESULTS.parent / "docs" / "lengths.png", dpi=110)


if __name__ == "__main__":
    main()
