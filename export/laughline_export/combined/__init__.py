"""Laughs and vowels of the same people, together."""
