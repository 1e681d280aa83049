"""The web server, on loopback only."""

import json
import secrets
import socket
from collections.abc import Awaitable, Callable
from contextlib import closing
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from scrapy_webstruct.errors import InputError, WebstructError
from scrapy_webstruct.review.web.api import Api
from scrapy_webstruct.review.web.arguments import Arguments, Json
from scrapy_webstruct.review.web.guard import Guard
from scrapy_webstruct.review.workspace import Workspace

_HOST = "127.0.0.1"
_MAX_BODY_BYTES = 100_000
_STATIC = Path(__file__).with_name("static")


def listen(port: int) -> socket.socket:
    """Port 0 is any free one."""
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise InputError(f"cannot listen on port {port} ({cause}); choose another") from None
    # Connections inherit it. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class ReviewServer:
    def __init__(self, workspace: Workspace, listener: socket.socket) -> None:
        token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
        self.url = f"http://{_HOST}:{port}/{token}/"
        self._listener = listener
        self._api = Api(workspace)
        config = uvicorn.Config(
            Guard(_application(self._api, token), token, port),
            access_log=False,
            lifespan="off",
            log_config=None,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
            ws="none",
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        with closing(self._api):
            self._server.run([self._listener])

    def stop(self) -> None:
        self._server.should_exit = True


def _application(api: Api, token: str) -> ASGIApp:
    reading = (api.overview, api.rows, api.site, api.frame, api.learning, api.export)
    changing = (api.edit, api.undo, api.add_type, api.remove_type, api.learn)
    routes = [
        *(Route(f"/api/{f.__name__}", _endpoint(f)) for f in reading),
        *(Route(f"/api/{f.__name__}", _endpoint(f), methods=["POST"]) for f in changing),
        Mount("/", StaticFiles(directory=_STATIC, html=True)),
    ]
    return Starlette(routes=[Mount(f"/{token}", routes=routes)])


def _endpoint(
    handle: Callable[[Arguments], Json | Response],
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            values = await _body(request) if request.method == "POST" else request.query_params
            answer = await run_in_threadpool(handle, Arguments(values))
        except (InputError, UnicodeEncodeError) as error:
            return _json({"error": str(error)}, 400)
        except (WebstructError, OSError) as error:
            return _json({"error": str(error)}, 500)
        return answer if isinstance(answer, Response) else _json(answer)

    return endpoint


async def _body(request: Request) -> Json:
    body = b""
    async for block in request.stream():
        body += block
        if len(body) > _MAX_BODY_BYTES:
            raise InputError("the request is too large")
    try:
        values = json.loads(body)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise InputError("the request must be a JSON object")
    return values


def _json(values: Json, status: int = 200) -> Response:
    # In ASCII, since a page's text may hold half a surrogate pair.
    return Response(json.dumps(values), status, media_type="application/json")
