"""Small invented files for tests of the window, the commands and projects."""

import numpy as np
import pandas as pd


def customers(rows=300, seed=0):
    random = np.random.default_rng(seed)
    months = random.integers(1, 60, rows)
    plan = random.choice(["basic", "plus", "family"], rows)
    calls = random.normal(3, 1.5, rows).round(2)
    odds = -0.06 * months + 0.8 * calls + (plan == "basic") - 1.8
    return pd.DataFrame(
        {
            "customer_id": [f"C{seed}{n:05d}" for n in range(rows)],
            "months": months,
            "plan": plan,
            "calls": calls,
            "left": np.where(random.random(rows) < 1 / (1 + np.exp(-odds)), "Yes", "No"),
        }
    )


def written(frame, path, **options):
    frame.to_csv(path, index=False, **options)
    return path


def exported(folder, name):
    """From the commands' folder, or from the window's."""
    folder = folder / "tables" if (folder / "tables").is_dir() else folder
    return pd.read_csv(folder / name, encoding="utf-8-sig")
