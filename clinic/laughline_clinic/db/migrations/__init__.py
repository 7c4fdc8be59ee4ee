"""Alembic's revisions of the clinic's database. Each is named for the format that it leads to."""
