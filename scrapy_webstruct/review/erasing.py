"""Erase what a job leaves out from the files that its review wrote."""

import shutil
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from scrapy_webstruct.jobs.running_job import RunningJob
from scrapy_webstruct.review.corrections import annotated
from scrapy_webstruct.review.corrections.store import Store
from scrapy_webstruct.review.workspace import MODEL_FILE, PAGES_FOLDER, is_withheld


def erase_job(job: RunningJob) -> tuple[int, Path | None]:
    """Gives the number of sites that lost something, and the review's model if that went too.

    The job goes last, so that it still says what is to be erased if this is cut short.
    """
    home = job.folder / "review"
    if not home.is_dir():
        return len(job.erase()), None
    # While it is open, no review can start and write back what it has read.
    with closing(Store(home)) as store:
        sites = [site for site in store.sites() if is_withheld(site, job, store)]
        model = _erase_files(home, sites)
        store.erase(sites)
        return len({*sites, *job.erase()}), model


def _erase_files(home: Path, sites: Collection[str]) -> Path | None:
    for site in sites:
        if (folder := annotated.folder_of(home / PAGES_FOLDER, site)).exists():
            shutil.rmtree(folder)
    # A model has weights for the words of the pages that it learnt from.
    model = home / MODEL_FILE
    if not (sites and model.exists()):
        return None
    model.unlink()
    return model
