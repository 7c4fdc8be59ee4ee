"""Reads the tables that people save, and writes cells that a spreadsheet shows as they are."""
