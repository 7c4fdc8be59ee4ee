"""A study's output: one self-contained page, and the same figures as JSON."""
