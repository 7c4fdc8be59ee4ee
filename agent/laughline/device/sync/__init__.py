"""The link to a clinic, and the device's side of it."""
