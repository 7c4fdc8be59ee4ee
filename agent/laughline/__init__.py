"""Laughline: hears laughs, screens them, and keeps only aggregates."""
