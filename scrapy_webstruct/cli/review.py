"""``scrapy-webstruct review``: check, correct and retrain in the browser."""

import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scrapy_webstruct.errors import MissingExtraError


def command(
    folder: Annotated[
        Path,
        Argument(metavar="JOB|FOLDER", help="A crawl's --job, or saved or annotated pages."),
    ],
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="The port; by default any free one.")
    ] = 0,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Only print the address; open no browser.")
    ] = False,
) -> None:
    """Check and correct results in the browser, and retrain on them."""
    if not all(map(find_spec, ("nh3", "starlette", "uvicorn"))):
        raise MissingExtraError.of("review", "review")

    import gc
    import threading
    import webbrowser

    from scrapy_webstruct.review.opening import open_workspace
    from scrapy_webstruct.review.web.server import ReviewServer, listen

    # An edit on a directory makes millions of objects, and the collector would take half its time.
    gc.set_threshold(100_000)
    with listen(port) as listener, open_workspace(folder, _say) as workspace:
        server = ReviewServer(workspace, listener)
        with suppress(KeyboardInterrupt):
            _say(f"Every edit is saved at once; Ctrl-C ends the review. Open\n{server.url}")
            if not no_browser:
                # A browser in the terminal would block until it is closed.
                threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
            server.run()


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
