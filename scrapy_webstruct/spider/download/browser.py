"""Setting scrapy-playwright up with a Chromium that cannot reach the network by itself."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from scrapy.settings import BaseSettings

from scrapy_webstruct.components.config import Config
from scrapy_webstruct.errors import InputError, MissingExtraError
from scrapy_webstruct.spider.download.fetcher import ASSET_SLOT
from scrapy_webstruct.spider.download.handlers import ManyHostsHandler

try:
    from playwright.sync_api import Error as BrowserError
    from playwright.sync_api import sync_playwright
    from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
except ImportError:
    raise MissingExtraError.of("browser", "Rendering") from None

BROWSER_SLOT = "webstruct-browser"
PAGES_AT_ONCE = 4

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
# What the renderer does not answer itself (sockets, WebRTC, pop-ups, prefetching) finds no host.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)


class BrowserHandler(ManyHostsHandler, ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    pass


def set_up_browser(settings: BaseSettings, config: Config) -> None:
    options = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
    options["executable_path"] = _chromium(config.chromium or options.get("executable_path"))
    options["args"] = [*options.get("args", ()), *_NO_NETWORK]
    # Ctrl-C is Scrapy's to handle; a browser that died of it would fail the pages in hand.
    options.setdefault("handle_sigint", False)
    options.setdefault("chromium_sandbox", config.chromium_sandbox)
    if not (settings["PLAYWRIGHT_CDP_URL"] or settings["PLAYWRIGHT_CONNECT_URL"]):
        # Playwright's blocking calls refuse a thread in which an event loop runs.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(_check_starts, options).result()
    slots = {
        BROWSER_SLOT: {"concurrency": PAGES_AT_ONCE, "delay": 0},
        ASSET_SLOT: {"concurrency": 6 * PAGES_AT_ONCE, "delay": 0},
    }
    handlers = {
        scheme: BrowserHandler if handler is ManyHostsHandler else handler
        for scheme, handler in settings.getdict("DOWNLOAD_HANDLERS").items()
    }
    for name, value in {
        "PLAYWRIGHT_LAUNCH_OPTIONS": options,
        "DOWNLOAD_SLOTS": slots | settings.getdict("DOWNLOAD_SLOTS"),
        "DOWNLOAD_HANDLERS": handlers,
    }.items():
        settings.set(name, value, settings.getpriority(name) or 0)


def _check_starts(options: dict[str, Any]) -> None:
    """Before the first site, or each page that needs the browser would be stored as failed."""
    with sync_playwright() as playwright:
        try:
            playwright.chromium.launch(**options).close()
        except BrowserError as error:
            if options["chromium_sandbox"] and "sandbox" in error.message.lower():
                raise InputError(
                    "Chromium's sandbox cannot start here, as it cannot for root or in many "
                    "containers; -s WEBSTRUCT_CHROMIUM_SANDBOX=False runs pages' scripts without it"
                ) from None
            cause = error.message.partition("\n")[0]
            raise InputError(f"{options['executable_path']} does not start ({cause})") from None


def _chromium(named: str | None) -> str:
    if named:
        if path := shutil.which(named):
            return path
        raise InputError(f"WEBSTRUCT_CHROMIUM={named!r}: there is no such program")
    if path := next(filter(None, map(shutil.which, _PROGRAMS)), None):
        return path
    raise InputError("rendering needs chromium on the PATH, or its path in WEBSTRUCT_CHROMIUM")
