"""Whether a sentence can be understood without statistics."""

import re

_JARGON = re.compile(
    r"\b(AUC|ROC|F1|R²|RMSE|MAE|PSI|kappa|silhouette|balanced accuracy|held-out|folds?)(?!\w)"
)


def has_jargon(text):
    """Outside quotation marks, which hold the user's own words."""
    return bool(_JARGON.search(re.sub(r'"[^"]*"', "", text)))
