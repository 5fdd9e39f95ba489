"""Wording that several answers share."""

from __future__ import annotations

import re

from foldwise_core.findings import Finding

_JARGON = re.compile(
    r"\b(AUC|ROC|F1|R²|RMSE|MAE|PSI|kappa|silhouette|balanced accuracy|held-out|folds?)(?!\w)"
)
_QUOTED = re.compile(r'"[^"]*"')


def per_hundred(share: float) -> str:
    """'55 of 100'. A share is never rounded to none or all unless it is that."""
    if 0 < share < 0.0005:
        return "under 1 of 1,000"
    if 0.9995 <= share < 1:
        return "over 999 of 1,000"
    if 0 < share < 0.01 or 0.99 < share < 1:
        return f"{share * 1000:.0f} of 1,000"
    return f"{share * 100:.0f} of 100"


def has_jargon(text: str) -> bool:
    """Whether the words outside quotation marks need statistics to be understood."""
    return bool(_JARGON.search(_QUOTED.sub("", text)))


def plain_finding(finding: Finding, most_words: int) -> str:
    """What a finding saw, up to the first clause that has jargon or that would be too long."""
    masked = _QUOTED.sub(lambda quoted: "x" * len(quoted[0]), finding.seen)
    ends = [match.start() for match in re.finditer(r"[.:;](?= |$)|, (?=and|which|but)", masked)]
    starts = [finding.seen[:end] for end in (*ends, len(masked))]
    fitting = [text for text in starts if len(text.split()) <= most_words and not has_jargon(text)]
    if fitting:
        return fitting[-1].rstrip(".") + "."
    words = starts[0].split()
    return " ".join(words[:most_words]) + ("…" if len(words) > most_words else ".")
