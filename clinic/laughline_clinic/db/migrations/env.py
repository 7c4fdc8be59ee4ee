"""Alembic runs this, on the connection and within the transaction that `open_clinic` gives it."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
