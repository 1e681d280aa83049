"""Extractors that misbehave on request. Worker processes import them from here."""

import os
import re
import signal
import time
from pathlib import Path

from scrapy_webstruct.contacts.items import Contact, Result
from scrapy_webstruct.errors import PageTooLargeError


class UnpicklableError(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


class ObedientExtractor:
    """Does what the page says, and otherwise gives the page and its process back."""

    def extract(self, html, url=None, encoding=None):
        match html:
            case "die":
                os.kill(os.getpid(), signal.SIGKILL)
            case "exit":
                os._exit(7)
            case "sleep":
                time.sleep(600)
            case "nap":
                time.sleep(0.02)
            case "work":
                end = time.process_time() + 0.02
                while time.process_time() < end:
                    pass
            case "spin":
                Path(url).write_text("spinning")
                re.fullmatch("(a+)+b", "a" * 99)  # Holds the GIL for good.
            case "too large":
                raise PageTooLargeError("too large")
            case "odd error":
                raise UnpicklableError("salt", "pepper")
            case "print":
                print("chatter", flush=True)
            case "threads":
                html = os.environ["OPENBLAS_NUM_THREADS"]
        return Result(html, contacts=[Contact(url=url, site=str(os.getpid()), hours=encoding)])


class UnloadableExtractor:
    """Notes each attempt to load it, and then raises or ends the process."""

    def __init__(self, log, *, dies):
        self.log, self.dies = log, dies

    def __setstate__(self, state):
        with state["log"].open("a") as log:
            log.write("attempt\n")
        if state["dies"]:
            os._exit(3)
        raise ValueError("the weights are gone")
