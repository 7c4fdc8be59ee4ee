"""The clinic's web app."""
