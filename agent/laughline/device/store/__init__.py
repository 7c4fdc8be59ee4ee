"""What the device keeps: aggregates, coverage and guided checks, in one SQLite file."""
