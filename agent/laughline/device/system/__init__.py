"""Installs the service, and checks an installation."""
