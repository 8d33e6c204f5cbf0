"""The daemon of a simulation, and what can be done to it: a kill, a reload, a restore."""

import time
from contextlib import ExitStack, contextmanager, suppress

from monitor.config import Config
from monitor.core.errors import StoreError
from monitor.daemon.startup import Setup
from monitor.store.backup import back_up, copy_all, open_backup
from monitor.store.tables import headline_words, metadata
from tests.support.clockwork import running

LONGEST_TIME_OUT_SECONDS = 60


class KilledError(StoreError):
    """Stands for SIGKILL. From then on the daemon can write nothing, so it can claim no message."""


class Machine:
    def __init__(self, config: Config, database):
        """`database` is the simulation's own handle, which outlives every daemon."""
        self._setup, self._database = Setup.of(config), database
        self._backup = config.reports.folder.parent / "backup.db"
        self._opened = ExitStack()
        self._skipped_seconds = 0
        self._moments_left = None
        self.daemon = None

    def start(self, now):
        self.daemon = self._opened.enter_context(running(self._setup.config, now, self._setup))
        self.daemon.runner.get_loop().time = lambda: time.monotonic() + self._skipped_seconds
        write = self.daemon.database.write

        @contextmanager
        def mortal_write():
            with write() as connection:
                yield connection
                self._live_a_moment()
            self._live_a_moment()

        self.daemon.database.write = mortal_write

    def stop(self):
        self._opened.close()
        self.daemon = None

    def tick(self, now, killed_at=None):
        """Whether it was killed. `killed_at` counts the moments just before and after commits."""
        self.daemon.now, self._moments_left = now, killed_at
        with suppress(KilledError):
            self.daemon.tick()
        if killed := self._moments_left is not None:
            self._moments_left = 0
            self.stop()
        self._moments_left = None
        return killed

    def reload(self, config, now):
        self._setup = Setup.of(config, self._setup)
        if self.daemon:
            self.daemon.now = now
            self.daemon.reload(self._setup)

    def let_time_outs_expire(self):
        """Any thread may call this."""
        self._skipped_seconds += LONGEST_TIME_OUT_SECONDS
        with suppress(AttributeError, RuntimeError):  # The daemon may just have been killed.
            self.daemon.runner.get_loop().call_soon_threadsafe(time.monotonic)

    def back_up(self):
        back_up(self._database, self._backup)

    def restore(self):
        """Postgres is restored under the running daemon, and SQLite with the daemon stopped."""
        if self._database.file:
            self.stop()
        with self._database.write() as connection:
            for table in (headline_words, *reversed(metadata.sorted_tables)):
                connection.execute(table.delete())
        with open_backup(self._backup) as backup:
            copy_all(backup, self._database)
        self._backup.unlink()

    def _live_a_moment(self):
        if self._moments_left is not None:
            self._moments_left -= 1
            if self._moments_left < 0:
                raise KilledError("killed")
