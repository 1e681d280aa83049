"""How many requests one server address gets at once, however many sites it holds.

As in TCP, the number rises by one for each round of answers and halves when the server refuses.
So a small host is spared, and a large CDN is soon used in full.
"""

import asyncio
from collections import deque
from time import monotonic

_FIRST_LIMIT = 5
_SLOWER_NEAR_REFUSAL = 50
# A request that hangs must not keep the server's other sites waiting for its whole time-out.
_SECONDS_A_PLACE, _SECONDS_IF_NEVER_ANSWERED = 5.0, 1.0
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.5, 10.0
_HOSTS_KEPT_ALIVE = 3


class Server:
    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(min(_FIRST_LIMIT, most))
        self._places: set[Place] = set()
        self._waiting: deque[tuple[Place, asyncio.Future[None]]] = deque()
        self._is_paused = False
        self._last_cut = 0.0
        self._too_many = float("inf")
        self._refused_at: dict[str, int] = {}
        self._hosts: set[str] = set()
        self.answering_schemes: set[str] = set()

    @property
    def is_shared(self) -> bool:
        """If so, idle connections of its many sites would add up."""
        return len(self._hosts) > _HOSTS_KEPT_ALIVE

    def try_to_enter(self, place: "Place") -> bool:
        if not self.is_shared:
            self._hosts.add(place.host)
        if self._waiting or not self._has_room():
            return False
        self._admit(place)
        return True

    async def enter(self, place: "Place") -> None:
        if not self.try_to_enter(place):
            turn = asyncio.get_running_loop().create_future()
            self._waiting.append((place, turn))
            await turn

    def leave(self, place: "Place") -> None:
        self._places.discard(place)
        self._admit_waiting()

    def note_answer(self, place: "Place") -> None:
        self.answering_schemes.add(place.scheme)
        # A site that answers after all had been refused for our load, not for a fault of its own.
        if (load := self._refused_at.pop(place.host, 0)) > 1:
            self._too_many = load
        if self._waiting:
            rounds = _SLOWER_NEAR_REFUSAL if self._limit + 2 >= self._too_many else 1
            self._limit = min(self._most, self._limit + 1 / (rounds * self._limit))

    def note_refusal(self, place: "Place", retry_after: float = 0.0) -> None:
        """A site that keeps refusing counts once, and so do refusals that come together."""
        if place.host in self._refused_at:
            return
        self._refused_at[place.host] = place.load
        if place.since <= self._last_cut:
            return
        self._last_cut = monotonic()
        if self._limit < 2:
            pause = min(max(retry_after, _SHORTEST_PAUSE), _LONGEST_PAUSE)
            self._is_paused = True
            asyncio.get_running_loop().call_later(pause, self._end_pause)
        self._limit = max(1.0, self._limit / 2)

    def _end_pause(self) -> None:
        self._is_paused = False
        self._admit_waiting()

    def _has_room(self) -> bool:
        return len(self._places) < int(self._limit) and not self._is_paused

    def _admit_waiting(self) -> None:
        while self._waiting and self._has_room():
            place, turn = self._waiting.popleft()
            if not turn.cancelled():
                self._admit(place)
                turn.set_result(None)

    def _admit(self, place: "Place") -> None:
        self._places.add(place)
        has_answered = place.scheme in self.answering_schemes
        seconds = _SECONDS_A_PLACE if has_answered else _SECONDS_IF_NEVER_ANSWERED
        place.server, place.since, place.load = self, monotonic(), len(self._places)
        place.expiry = asyncio.get_running_loop().call_later(seconds, self.leave, place)


class Place:
    """One request's share of its server. Behind a proxy the server stays unknown.

    ``load`` is the number of places that were taken when it got its own.
    """

    def __init__(self, host: str, scheme: str) -> None:
        self.host = host
        self.scheme = scheme
        self.server: Server | None = None
        self.since = 0.0
        self.load = 0
        self.expiry: asyncio.TimerHandle | None = None

    def __enter__(self) -> "Place":
        return self

    def __exit__(self, *_: object) -> None:
        if self.server and self.expiry:
            self.expiry.cancel()
            self.server.leave(self)
