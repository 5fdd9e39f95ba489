"""Do the raters agree? Their labels or marks, where nobody is the truth."""
