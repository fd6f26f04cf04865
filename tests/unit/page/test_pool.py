"""The parsers' processes."""
import asyncio
import os

import pytest

from spiders_project.page.pool.parent import Pool
from spiders_project.page.pool.processes import usable_cores


def process_of(page):
    return os.getpid()


def processes_used(page_bytes, count):
    async def run():
        pool = Pool()
        try:
            jobs = (pool.run(process_of, bytes(page_bytes)) for _ in range(count))
            return set(await asyncio.gather(*jobs))
        finally:
            pool.close()

    return asyncio.new_event_loop().run_until_complete(run())


@pytest.mark.skipif(usable_cores() < 2, reason="needs two cores")
def test_a_backlog_is_shared_out():
    assert len(processes_used(100_000, 50)) > 1


def test_only_one_process_grows_for_huge_pages():
    assert len(processes_used(3_000_000, 6)) == 1
