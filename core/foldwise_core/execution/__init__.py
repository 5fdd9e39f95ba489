"""Scheduling, caching and progress of fit jobs, on local or Dask executors."""
