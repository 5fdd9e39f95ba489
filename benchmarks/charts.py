"""How long a chart takes to redraw and paint, and whether redrawing grows the memory.

python benchmarks/charts.py [REDRAWS]
"""

import statistics
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from PySide6.QtWidgets import QApplication

from foldwise_core.figure import Figure
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.widgets.theme import apply_theme

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import sample_figures as samples


def figures() -> dict[str, Figure]:
    rows = pd.DataFrame(np.random.default_rng(0).random((1_000_000, 8))).add_prefix("column ")
    return {
        "matrix, 2 classes": samples.heatmap(),
        "matrix, 26 classes": samples.big_heatmap(26),
        "matrix, 71 classes": samples.big_heatmap(71),
        "12 curves of 3,000 points": samples.lines([f"Model {n}" for n in range(12)], 3000),
        "20,000 points": samples.points(20_000),
        "histogram": samples.bars(),
        "leaderboard of 12": samples.ranges([f"Model {n}" for n in range(11)]),
        "table of 1,000,000 rows": samples.table(rows),
    }


def main(redraws: int) -> None:
    app = QApplication(["charts", "-platform", "offscreen"])
    apply_theme(app)
    print("| Figure | Redraw and paint, median ms | Memory growth, MB |\n|---|---|---|")
    for name, figure in figures().items():
        view = FigureView()
        view.show()
        seconds, memory = [], []
        for _ in range(redraws):
            start = time.thread_time()
            view.show_figure(figure)
            app.processEvents()
            seconds.append(time.thread_time() - start)
            memory.append(psutil.Process().memory_info().rss)
        growth = (memory[-1] - memory[redraws // 10]) / 1e6
        print(f"| {name} | {statistics.median(seconds) * 1000:.0f} | {growth:.1f} |", flush=True)
        view.close()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
