"""A real Redis server on a socket of its own."""

import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

needs_redis = pytest.mark.skipif(
    not (shutil.which("redis-server") and find_spec("scrapy_redis")),
    reason="needs redis-server on the PATH and the 'redis' extra",
)


class RedisServer:
    """It saves only when it is stopped."""

    def __init__(self, folder):
        self._socket = Path(folder, "redis.sock")
        self.url = f"unix://{self._socket}"

    def start(self):
        command = ["redis-server", "--port", "0", "--unixsocket", self._socket, "--save", "9999 1"]
        self.process = subprocess.Popen(command, cwd=self._socket.parent, stdout=subprocess.DEVNULL)
        while not self._socket.exists():
            assert self.process.poll() is None
            time.sleep(0.02)

    def stop(self):
        self.process.terminate()
        self.process.wait()


@contextmanager
def restartable_redis():
    # Not tmp_path, which may be too long for a socket's name.
    with tempfile.TemporaryDirectory() as folder:
        server = RedisServer(folder)
        server.start()
        try:
            yield server
        finally:
            server.process.kill()
            server.process.wait()


@contextmanager
def redis_server():
    """Gives its URL."""
    with restartable_redis() as server:
        yield server.url
