"""Invented results of AI systems, and of a judge whose verdicts were checked in part."""

import numpy as np
import pandas as pd


def results(items=200, seed=0, **skills):
    """A row for each question and system."""
    random = np.random.default_rng(seed)
    ease = random.normal(size=items)
    frames = [
        pd.DataFrame(
            {
                "question": [f"zq{n:04}" for n in range(items)],
                "category": np.resize(["maths", "code", "prose", "law"], items),
                "system": name,
                "passed": (ease + skill + 0.6 * random.normal(size=items) > 0).astype(int),
            }
        )
        for name, skill in (skills or {"alpha": 0.6, "beta": 0.5, "gamma": -0.6}).items()
    ]
    return pd.concat(frames, ignore_index=True)


def judged(rows=2000, checked=200, seed=1):
    """The truth is 30% "pass", and the judge says 57%."""
    random = np.random.default_rng(seed)
    truth = random.random(rows) < 0.3
    says = random.random(rows) < np.where(truth, 0.97, 0.4)
    words, seen = np.array(["fail", "pass"]), random.permutation(rows) < checked
    return pd.DataFrame({"human": np.where(seen, words[truth * 1], None), "judge": words[says * 1]})
