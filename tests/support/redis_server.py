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


@contextmanager
def redis_server():
    """Gives its URL."""
    # Not tmp_path, which may be too long for a socket's name.
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "redis.sock")
        command = ["redis-server", "--port", "0", "--unixsocket", socket, "--save", ""]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as server:
            try:
                while not socket.exists():
                    assert server.poll() is None
                    time.sleep(0.02)
                yield f"unix://{socket}"
            finally:
                server.kill()
