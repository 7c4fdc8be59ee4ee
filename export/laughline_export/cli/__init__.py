"""The `train` and `study` commands, which join the command line through entry points."""
