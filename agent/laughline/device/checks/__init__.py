"""Guided checks. They run inside the listener, and the page that drives them gets only a `View`."""
