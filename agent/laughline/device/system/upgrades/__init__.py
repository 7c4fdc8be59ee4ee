"""Nightly upgrades: the release that the clinic offers, and the security updates of the system."""
