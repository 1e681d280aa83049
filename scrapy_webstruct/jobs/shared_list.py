"""One list of sites in Redis, for workers on several machines.

A worker holds a lease on each site that it visits and renews it while it lives. scrapy-redis
gives the connection; its own queues would forget a site the moment a worker took it.
"""

import hashlib
import secrets
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from time import monotonic
from typing import Any, Self

from scrapy.settings import BaseSettings

from scrapy_webstruct.errors import InputError, MissingExtraError, WebstructError
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.inputs.sources import (
    cells_from_json,
    cells_to_json,
    list_file_from_json,
    list_file_to_json,
)
from scrapy_webstruct.inputs.targets import Target, plan_sites
from scrapy_webstruct.jobs.ages import timestamp
from scrapy_webstruct.site.omissions import Omissions
from scrapy_webstruct.site.reports import FAILURES, NO_CONTACTS, SiteReport, pack, unpack

try:
    from redis import AuthenticationError, RedisError, WatchError, exceptions
    from scrapy_redis.connection import get_redis_from_settings
except ImportError:
    raise MissingExtraError.of("redis", "--redis") from None

# 2 has what the list leaves out among its facts, which an older worker would not obey.
FORMAT_VERSION = 2
_OUTAGE_SECONDS = 600
_INCOMPLETE = "incomplete"  # among the statuses, for a site that is found but lost a page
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
    # Each site waits, is leased or is done, and each that is done has a report.
    "count": """
        local done = redis.call('HLEN', statuses)
        local known = done + redis.call('LLEN', queue) + redis.call('ZCARD', leases)
        return {done, redis.call('HLEN', targets), known, redis.call('HLEN', reports)}""",
    "mend": """
        local waiting = {}
        for _, key in ipairs(redis.call('LRANGE', queue, 0, -1)) do waiting[key] = true end
        for _, key in ipairs(redis.call('HKEYS', targets)) do
            if redis.call('HEXISTS', reports, key) == 0 then redis.call('HDEL', statuses, key) end
            if redis.call('HEXISTS', statuses, key) == 0 and not waiting[key]
                and not redis.call('ZSCORE', leases, key) then
                redis.call('RPUSH', queue, key)
            end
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


class _Outage(WebstructError):
    """Redis does not answer, which may pass."""


class SharedList:
    """As a crawl's queue it outlasts an outage of Redis, and never waits for its end."""

    keeps_pages = False

    def __init__(self, settings: BaseSettings, name: str, lease_seconds: float) -> None:
        self.name = name
        self._keys = {part: f"webstruct:{{{name}}}:{part}" for part in _PARTS}
        self._lease_seconds = lease_seconds
        self._worker = secrets.token_hex(8)
        self._held: set[str] = set()
        self._unsent: deque[SiteReport] = deque()
        self._progress: tuple[int, int] | None = None
        self._omissions = Omissions()
        self._revision: bytes | None = None
        self._down_since: float | None = None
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
        with suppress(WebstructError):
            self._send_reports()
            if self._held:
                self._run("renew", *self._held, seconds=0)
        self._redis.close()

    def load(self, site_list: SiteList, omissions: Omissions | None = None) -> None:
        """The first worker stores the list. A later one may bring new cells, but no new address."""
        listed = pack(cells_to_json([site_list.header, site_list.rows, site_list.addresses]))
        file = pack(list_file_to_json(site_list.file))
        digest = hashlib.sha256(cells_to_json(site_list.addresses).encode()).hexdigest()
        with self._explained(), self._redis.pipeline() as transaction, suppress(WatchError):
            transaction.watch(self._keys["facts"])
            if not transaction.exists(*self._keys.values()):
                transaction.multi()
                transaction.hset(self._keys["facts"], mapping={"digest": digest, "list": listed})
                self._store_omissions(transaction, omissions or Omissions())
                for target in plan_sites(site_list.addresses).targets:
                    transaction.hset(self._keys["targets"], target.key, target.to_json())
                    transaction.rpush(self._keys["queue"], target.key)
                transaction.execute()
        if self._fact("digest").decode() != digest:
            raise InputError(
                f"Redis holds another list named {self.name!r}; choose a new --redis-key"
            )
        with self._explained():
            self._redis.hset(self._keys["facts"], mapping={"list": listed, "list_file": file})

    def omissions(self) -> Omissions:
        """As they are now, for another worker may have added to them."""
        if (revision := self._fact("revision")) != self._revision:
            stored = self._fact("omissions")
            self._omissions = Omissions.from_json(stored) if stored else Omissions()
            self._revision = revision
        return self._omissions

    def leave_out(self, asked: Omissions) -> Omissions:
        """Add to what the list leaves out, and give it all."""

        def add(transaction: Any) -> None:
            if not (before := self.omissions()).covers(asked):
                has_reports = transaction.exists(self._keys["reports"])
                transaction.multi()
                self._store_omissions(transaction, before | asked)
                if has_reports:
                    transaction.hset(self._keys["facts"], "has_unerased", 1)

        with self._explained():
            self._redis.transaction(add, self._keys["facts"])
        return self.omissions()

    def _store_omissions(self, transaction: Any, omissions: Omissions) -> None:
        facts = {"omissions": omissions.to_json(), "revision": secrets.token_hex(8)}
        transaction.hset(self._keys["facts"], mapping={"version": FORMAT_VERSION, **facts})

    def has_unerased(self) -> bool:
        """Whether sites were stored before something came to be left out."""
        return bool(self._fact("has_unerased"))

    def erase(self) -> int:
        """Erase what is left out, and give the number of sites that it hit."""
        omissions, count = self.omissions(), 0
        with self._explained():
            for report in self.reports():
                if (left := omissions.of_report(report)) != report:
                    self._redis.hset(self._keys["reports"], report.key, left.to_bytes())
                    count += 1
            self._redis.hdel(self._keys["facts"], "has_unerased")
        return count

    def check_is_whole(self) -> None:
        """Redis may evict a key, and anyone may delete one."""
        if not self._is_whole():
            raise WebstructError(
                f"Redis has lost a part of the list {self.name!r}, so nothing was written; "
                "start a worker, which visits the lost sites again"
            )

    def mend(self) -> None:
        """Queue the sites whose place or report was lost."""
        if self._is_whole():
            return
        with self._explained():
            if not self._redis.exists(self._keys["targets"]):
                targets = plan_sites(self.site_list().addresses).targets
                mapping = {target.key: target.to_json() for target in targets}
                self._redis.hset(self._keys["targets"], mapping=mapping)
        self._run("mend")

    def _is_whole(self) -> bool:
        self._fact("digest")
        done, total, known, reports = self._run("count")
        if not total:
            return not plan_sites(self.site_list().addresses).targets
        return bool(total <= known and done <= reports)

    def site_list(self) -> SiteList:
        site_list = SiteList(*cells_from_json(unpack(self._fact("list"))))
        if stored := self._fact("list_file"):
            site_list.file = list_file_from_json(unpack(stored))
        return site_list

    def site_keys(self) -> list[str]:
        with self._explained():
            return [key.decode() for key in self._redis.hkeys(self._keys["targets"])]

    def reports(self) -> Iterator[SiteReport]:
        with self._explained():
            for _, data in self._redis.hscan_iter(self._keys["reports"], count=200):
                yield SiteReport.from_bytes(data)

    def retry_failed(self) -> None:
        self._run("retry", _INCOMPLETE, *FAILURES)

    def progress(self) -> tuple[int, int]:
        """During an outage, as it last was."""
        if self._progress is None or self._down_since is None:
            with self._patiently() if self._progress else nullcontext():
                done, total, *_ = self._run("count")
                self._progress = done, total
        return self._progress

    def take(self) -> Target | None:
        if self._down_since is not None:
            return None
        with self._patiently():
            self._send_reports()
            while data := self._run("take"):
                target = Target.from_json(data)
                # A worker that was suspended finds its own leases run out.
                if target.key in self._held:
                    continue
                is_excluded = self.omissions().exclusions.blocks_url(target.key)
                self._held.add(target.key)
                if not is_excluded:
                    return target
                self._unsent.append(SiteReport(target.key, NO_CONTACTS))
                self._send_reports()
        return None

    def may_get_more(self) -> bool:
        if (down_since := self._down_since) is None:
            with self._patiently():
                self._send_reports()
                self.mend()
                done, total, *_ = self._run("count")
                return bool(done < total)
        elif monotonic() - down_since > _OUTAGE_SECONDS:
            raise WebstructError(
                f"Redis has not answered for {_OUTAGE_SECONDS // 60} minutes; "
                "start this worker again when it does"
            )
        return True

    def finish(self, report: SiteReport) -> None:
        self._unsent.append(replace(report, crawled_at=timestamp()))
        if self._down_since is None:
            with self._patiently():
                self._send_reports()

    def _send_reports(self) -> None:
        while self._unsent:
            report = self.omissions().of_report(self._better_of(self._unsent[0]))
            status = _INCOMPLETE if report.is_incomplete else report.status
            self._run("finish", report.key, status, report.to_bytes())
            self._held.discard(self._unsent.popleft().key)

    def _better_of(self, report: SiteReport) -> SiteReport:
        with self._explained():
            data = report.reason and self._redis.hget(self._keys["reports"], report.key)
        earlier = SiteReport.from_bytes(data) if data else None
        return earlier if earlier and report.is_worse_than(earlier) else report

    def _keep_leases(self) -> None:
        """Also sees an outage end, as a call that hangs must not hold up the visits."""
        while not self._closed.wait(min(1.0, self._lease_seconds / 4)):
            was_down = self._down_since is not None
            if (held := self._held.copy()) or was_down:
                with suppress(WebstructError):
                    self._run("renew", *held)
                    if was_down:
                        self._down_since = None
                        print("note: Redis answers again", file=sys.stderr)

    @contextmanager
    def _patiently(self) -> Iterator[None]:
        try:
            yield
        except _Outage as error:
            self._down_since = monotonic()
            print(f"note: waiting for {error}", file=sys.stderr)

    def _fact(self, name: str) -> bytes:
        """Empty where the list has no such fact."""
        with self._explained():
            version, value = self._redis.hmget(self._keys["facts"], "version", name)
            has_remains = version is None and self._redis.exists(*self._keys.values())
        if has_remains or (version is None and self._revision is not None):
            raise WebstructError(
                f"Redis has lost the list {self.name!r} and its options; "
                "give crawl the list again, under a new --redis-key"
            )
        if version is None:
            raise InputError(f"Redis holds no list named {self.name!r}; give crawl one first")
        if int(version) > FORMAT_VERSION:
            raise InputError(
                f"the list {self.name!r} in Redis has format {int(version)} and this version "
                f"reads up to {FORMAT_VERSION}; upgrade scrapy-webstruct"
            )
        return bytes(value or b"")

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
            is_silent = isinstance(error, exceptions.ConnectionError | exceptions.TimeoutError)
            may_pass = is_silent and not isinstance(error, AuthenticationError)
            raise (_Outage if may_pass else WebstructError)(f"Redis: {error}") from None
