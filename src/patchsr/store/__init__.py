"""The content-addressed store: its keys, its files, and what the jobs that fill it run inside."""
