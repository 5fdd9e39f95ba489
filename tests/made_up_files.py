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


def patients(rows=400, rival=0.0):
    """A monthly hazard of 0.03 times e to the dose, and a follow-up of up to four years."""
    random = np.random.default_rng(0)
    dose, noise = random.normal(size=(2, rows)).round(3)
    times = [
        random.uniform(0, 48, rows),
        random.exponential(1 / (0.03 * np.exp(dose))),
        random.exponential(1 / (rival or 1e-9), rows),
    ]
    first = np.argmin(times, axis=0)
    status = np.array(["censored", "relapse", "death"])[first]
    frame = pd.DataFrame({"dose": dose, "noise": noise, "months": np.min(times, axis=0).round(2)})
    return frame.assign(status=status, died=(first == 1) * 1)


def written(frame, path, **options):
    frame.to_csv(path, index=False, **options)
    return path


def exported(folder, name):
    """From the commands' folder, or from the window's."""
    folder = folder / "tables" if (folder / "tables").is_dir() else folder
    return pd.read_csv(folder / name, encoding="utf-8-sig")
