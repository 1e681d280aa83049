import base64
import json

import pytest

from tests.stored.expected import FORMAT_1, UNFINISHED, check_records, check_table, hosts_asked
from tests.stored.sites import PAGES, through
from tests.support.firms import read_table
from tests.support.redis_server import needs_redis, redis_server
from tests.support.server import Server, read_lines, run_cli

pytestmark = needs_redis


@pytest.fixture
def redis_url():
    import redis

    dump = json.loads((FORMAT_1 / "redis.json").read_text())
    with redis_server() as url, redis.Redis.from_url(url) as server:
        # A lease ends at a time of the server's clock, so it moves with the clock.
        passed = server.time()[0] - dump["time"]
        for key, value in dump["keys"].items():
            for name, data in value.get("hash", {}).items():
                server.hset(key, name, base64.b64decode(data))
            for member in value.get("list", []):
                server.rpush(key, member)
            for member, end in value.get("zset", {}).items():
                server.zadd(key, {member: end + passed})
        yield url


def test_a_worker_does_the_leased_and_the_waiting_site_and_collect_gives_all(redis_url, tmp_path):
    def collect(status):
        outputs = ("-o", "out.jsonl", "--table", "out.csv")
        run_cli("collect", "--redis", redis_url, *outputs, cwd=tmp_path, status=status)
        check_records(read_lines(tmp_path / "out.jsonl"), "redis-contacts.jsonl")
        return read_table(tmp_path / "out.csv")

    check_table(collect(status=1), is_finished=False)
    with Server(PAGES) as proxy:
        worker = ("crawl", FORMAT_1 / "list.xlsx", "--redis", redis_url)
        run_cli(*worker, cwd=tmp_path, env=through(proxy))
    assert hosts_asked(proxy) == UNFINISHED
    check_table(collect(status=0), is_finished=True)
