"""One table and its shape for each chart. Where a chart is shown is not decided here."""
