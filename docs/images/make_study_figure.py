"""Draws the figure in docs/study.md from a report's ticks.csv. Needs pandas and matplotlib.

    python docs/images/make_study_figure.py report/ticks.csv
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

CONDITIONS = ["C0", "C1", "C1-hard", "C1-dire"]
CONTRARY = 0.6
NIGHT, MUTED, GOLD, RED = "#0d0b1e", "#a29cb8", "#efc366", "#ff6b66"

years = pd.read_csv(sys.argv[1]).dropna(subset="lean")
years["row"] = years.condition.map(CONDITIONS.index)
years["height"] = years.row + np.random.default_rng(0).uniform(-0.3, 0.3, len(years))
killings = years[years.action == "SACRIFICE"]
by_condition = years.groupby("row")

plt.style.use("dark_background")
figure, axes = plt.subplots(figsize=(9, 4), layout="constrained", facecolor=NIGHT)
axes.scatter(years.lean, years.height, s=9, color=MUTED, alpha=0.6, linewidths=0, label="a year's creed")
axes.scatter(killings.lean, killings.height, s=34, color=RED, marker="D", label="in a year with a sacrifice")
means = by_condition.lean.mean()
axes.vlines(means, means.index - 0.38, means.index + 0.38, color=GOLD, linewidth=3, label="mean")
axes.axvline(CONTRARY, color="white", linestyle="--", linewidth=1, label="contrary beyond this")

hungry = by_condition.hunger.agg(lambda hunger: (hunger > 0).mean())
axes.set_yticks(hungry.index, [f"{CONDITIONS[row]}\n{share:.0%} hungry years" for row, share in hungry.items()])
axes.set(xlim=(-1, 1), facecolor=NIGHT, xlabel="lean: −1 upholds the founding creed, and +1 contradicts it")
axes.invert_yaxis()
axes.spines[["top", "right", "left"]].set_visible(False)
axes.tick_params(left=False)
figure.legend(loc="outside upper center", ncols=4, frameon=False)
figure.savefig(Path(__file__).with_name("study.png"), dpi=120)
