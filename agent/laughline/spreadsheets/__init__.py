"""Reads the tables that people save, as CSV or as workbooks."""
