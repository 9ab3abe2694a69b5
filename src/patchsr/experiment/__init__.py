"""From configs and overrides to a graph of content-addressed jobs, and those jobs' code."""
