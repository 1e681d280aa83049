"""One list of sites in Redis, for workers on several machines.

A worker holds a lease on each site that it visits and renews it while it lives. scrapy-redis
gives the connection; its own queues would forget a site the moment a worker took it.
"""

import hashlib
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

from scrapy.settings import BaseSettings

from scrapy_webstruct.errors import InputError, MissingExtraError, WebstructError
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.inputs.sources import cells_from_json, cells_to_json
from scrapy_webstruct.inputs.targets import Target, plan_sites
from scrapy_webstruct.site.reports import FAILURES, SiteReport, pack, unpack

try:
    from redis import RedisError, WatchError
    from scrapy_redis.connection import get_redis_from_settings
except ImportError:
    raise MissingExtraError.of("redis", "--redis") from None

FORMAT_VERSION = 1
_PARTS = ("facts", "targets", "queue", "leases", "owners", "statuses", "reports")
# Leases go by the server's clock, as the workers' clocks may differ.
_PRELUDE = f"""
local {", ".join(_PARTS)} = unpack(KEYS)
local worker, seconds = ARGV[1], tonumber(ARGV[2])
local time = redis.call('TIME')
local now = time[1] + time[2] / 1e6
"""
_SCRIPTS = {
    "take": """
        local key = redis.call('ZRANGEBYSCORE', leases, '-inf', now, 'LIMIT', 0, 1)[1]
            or redis.call('LPOP', queue)
        if not key then return false end
        redis.call('ZADD', leases, now + seconds, key)
        redis.call('HSET', owners, key, worker)
        return redis.call('HGET', targets, key)""",
    "renew": """
        for index = 3, #ARGV do
            if redis.call('HGET', owners, ARGV[index]) == worker then
                redis.call('ZADD', leases, 'XX', now + seconds, ARGV[index])
            end
        end""",
    "finish": """
        if redis.call('ZSCORE', leases, ARGV[3]) then
            redis.call('HSET', reports, ARGV[3], ARGV[5])
            redis.call('HSET', statuses, ARGV[3], ARGV[4])
            redis.call('HDEL', owners, ARGV[3])
            redis.call('ZREM', leases, ARGV[3])
        end""",
    "retry": """
        local failed = {}
        for index = 3, #ARGV do failed[ARGV[index]] = true end
        local all = redis.call('HGETALL', statuses)
        for index = 1, #all, 2 do
            if failed[all[index + 1]] then
                redis.call('HDEL', statuses, all[index])
                redis.call('RPUSH', queue, all[index])
            end
        end""",
}


class SharedList:
    keeps_pages = False

    def __init__(self, settings: BaseSettings, name: str, lease_seconds: float) -> None:
        self._name = name
        self._keys = {part: f"webstruct:{{{name}}}:{part}" for part in _PARTS}
        self._lease_seconds = lease_seconds
        self._worker = secrets.token_hex(8)
        self._held: set[str] = set()
        self._closed = threading.Event()
        try:
            self._redis = get_redis_from_settings(settings)
        except ValueError as error:
            raise InputError(f"--redis: {error}") from None
        self._scripts = {
            name: self._redis.register_script(_PRELUDE + body) for name, body in _SCRIPTS.items()
        }
        # A thread, so that leases outlast a busy event loop.
        self._renewer = threading.Thread(target=self._keep_leases, daemon=True)
        self._renewer.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Hand unfinished sites to the other workers at once."""
        self._closed.set()
        self._renewer.join()
        if self._held:
            with suppress(WebstructError):
                self._run("renew", *self._held, seconds=0)
        self._redis.close()

    def load(self, site_list: SiteList) -> None:
        """The first worker stores the list; the others must bring the same one."""
        text = cells_to_json([site_list.header, site_list.rows, site_list.addresses])
        digest = hashlib.sha256(cells_to_json(site_list.addresses).encode()).hexdigest()
        facts = {"version": FORMAT_VERSION, "digest": digest, "list": pack(text)}
        with self._explained(), self._redis.pipeline() as transaction, suppress(WatchError):
            transaction.watch(self._keys["facts"])
            if not transaction.exists(self._keys["facts"]):
                transaction.multi()
                transaction.hset(self._keys["facts"], mapping=facts)
                for target in plan_sites(site_list.addresses).targets:
                    transaction.hset(self._keys["targets"], target.key, target.to_json())
                    transaction.rpush(self._keys["queue"], target.key)
                transaction.execute()
        if self._fact("digest").decode() != digest:
            raise InputError(
                f"Redis holds another list named {self._name!r}; choose a new --redis-key"
            )

    def check_is_loaded(self) -> None:
        self._fact("digest")

    def site_list(self) -> SiteList:
        return SiteList(*cells_from_json(unpack(self._fact("list"))))

    def site_keys(self) -> list[str]:
        with self._explained():
            return [key.decode() for key in self._redis.hkeys(self._keys["targets"])]

    def reports(self) -> Iterator[SiteReport]:
        with self._explained():
            for _, data in self._redis.hscan_iter(self._keys["reports"], count=200):
                yield SiteReport.from_bytes(data)

    def retry_failed(self) -> None:
        self._run("retry", *FAILURES)

    def progress(self) -> tuple[int, int]:
        with self._explained():
            return self._redis.hlen(self._keys["statuses"]), self._redis.hlen(self._keys["targets"])

    def take(self) -> Target | None:
        while data := self._run("take"):
            target = Target.from_json(data)
            # A worker that was suspended finds its own leases run out.
            if target.key not in self._held:
                self._held.add(target.key)
                return target
        return None

    def may_get_more(self) -> bool:
        done, total = self.progress()
        return done < total

    def finish(self, report: SiteReport) -> None:
        self._run("finish", report.key, report.status, report.to_bytes())
        self._held.discard(report.key)

    def _keep_leases(self) -> None:
        while not self._closed.wait(self._lease_seconds / 4):
            if held := self._held.copy():
                with suppress(WebstructError):
                    self._run("renew", *held)

    def _fact(self, name: str) -> bytes:
        with self._explained():
            version, value = self._redis.hmget(self._keys["facts"], "version", name)
        if version is None:
            raise InputError(f"Redis holds no list named {self._name!r}; give crawl one first")
        if int(version) > FORMAT_VERSION:
            raise InputError(
                f"the list {self._name!r} in Redis has format {int(version)} and this version "
                f"reads up to {FORMAT_VERSION}; upgrade scrapy-webstruct"
            )
        return bytes(value)

    def _run(self, script: str, *arguments: str | bytes, seconds: float | None = None) -> Any:
        seconds = self._lease_seconds if seconds is None else seconds
        with self._explained():
            return self._scripts[script](
                keys=list(self._keys.values()), args=[self._worker, seconds, *arguments]
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except RedisError as error:
            raise WebstructError(f"Redis: {error}") from None
