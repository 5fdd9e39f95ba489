"""Every metric as a record, and the sums and formulas behind them."""
