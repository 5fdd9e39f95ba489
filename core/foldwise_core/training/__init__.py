"""One fit job: preprocessing a fold, tuning, fitting, predicting and permutation importance."""
