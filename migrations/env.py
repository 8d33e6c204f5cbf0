"""Runs migrations inside the write transaction that `Database.prepare` has opened."""

from alembic import context

from monitor.store.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
