"""Plots precision against recall, and calibration."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from tracegraph.evaluation.report import Report


def write_plots(report: Report, path: Path) -> None:
    """Write both plots as one picture, in the format that the path's suffix names."""
    figure = Figure(figsize=(11, 4.8), layout="constrained")
    figure.suptitle(f"{report.dataset}, protocol {report.protocol}", parse_math=False)
    curves, calibration = figure.subplots(1, 2)
    for method, folds in report.results.items():
        right = report.judged(method).sort(["score", "right"], descending=[True, False])["right"].to_numpy()
        hits, at = np.cumsum(right), np.flatnonzero(right)
        curves.step(hits[at] / sum(fold.links for fold in folds), hits[at] / (at + 1), label=method)
    curves.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02), title="All folds pooled")
    curves.legend(loc="lower left")
    bins = report.calibration()
    calibration.plot([0, 1], [0, 1], ":", color="grey")
    calibration.plot(bins["score"], bins["right"], "o-")
    for count, score, share in bins.select("answers", "score", "right").iter_rows():
        calibration.annotate(f"{count:,}", (score, share), xytext=(5, -11), textcoords="offset points", fontsize=8)
    calibration.set(xlabel="score", ylabel="share that is right", title=f"Calibration of {report.method}, with counts")
    figure.savefig(path, dpi=130)
