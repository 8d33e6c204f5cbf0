"""`run --once`."""

import asyncio

from monitor.config import Config
from monitor.daemon.rounds import open_rounds
from monitor.daemon.startup import Setup, prepared_database
from monitor.daemon.worker import Worker
from monitor.store.database import Database


def run_once(config: Config) -> bool:
    """False if every feed failed."""

    async def once(database: Database) -> bool:
        worker = Worker()
        async with open_rounds(database, config, setup.classifier, worker) as rounds:
            try:
                return await rounds.run_once()
            finally:
                await worker.close()

    setup = Setup.of(config)
    with prepared_database(config) as database:
        return asyncio.run(once(database))
