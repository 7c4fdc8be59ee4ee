"""Sending aggregates to a clinic, and collecting them there."""
