"""Texts in which the second half shares no telling word with the first."""

import pandas as pd

_WORDS = {
    "animal": ("dog cat horse sheep goat rabbit", "puppy kitten pony lamb tiger wolf"),
    "vehicle": ("car bus truck train van taxi", "lorry tram motorbike jeep sedan tractor"),
}
_FRAMES = ("Yesterday I saw a {} near the house", "There is a {} in this photo of ours")


def texts(half):
    rows = [
        (frame.format(word), kind)
        for kind, halves in _WORDS.items()
        for word in halves[half].split()
        for frame in _FRAMES
    ]
    return pd.DataFrame(rows, columns=["note", "kind"])
