"""The computer that a program runs on: its settings, files, logs, processes and services."""
