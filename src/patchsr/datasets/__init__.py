"""Datasets: which files they hold, and fetching those files verified."""
