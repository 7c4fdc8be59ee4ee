"""Sustained vowels: their measures, the checks on a take, and what a model reads."""
