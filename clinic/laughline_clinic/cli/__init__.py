"""The clinic's commands. They join `laughline` through entry points."""
