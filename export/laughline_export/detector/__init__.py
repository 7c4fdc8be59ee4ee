"""Trains the laugh detector: a network distilled from a speech encoder, and the forest that decides."""
