"""Keeps a device on Wi-Fi, in a service that has neither sound nor stored data."""
