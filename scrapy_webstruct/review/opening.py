"""Open a job, or a folder of pages, for review."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.jobs.job import Job, is_job
from scrapy_webstruct.jobs.job_file import FILE_NAME
from scrapy_webstruct.review.corrections.store import Store
from scrapy_webstruct.review.folders import FolderJob, Say, has_pages, read_folder
from scrapy_webstruct.review.workspace import MODEL_FILE, Workspace


@contextmanager
def open_workspace(folder: Path, say: Say) -> Iterator[Workspace]:
    if not folder.is_dir():
        problem = "is not a folder" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {problem}; name a crawl's --job or a folder of pages")
    of_crawl = is_job(folder)
    if not of_crawl and not has_pages(folder):
        raise InputError(f"{folder} holds neither a job ({FILE_NAME}) nor any HTML page")
    # In a folder of pages it is hidden, so that ``extract`` and ``train`` pass it over.
    home = folder / ("review" if of_crawl else ".review")
    with ExitStack() as stack:
        job = stack.enter_context(Job(folder)) if of_crawl else None
        store = stack.enter_context(closing(Store(home)))
        job = job or stack.enter_context(FolderJob(home))
        workspace = Workspace(folder.resolve().name, job, store, home)
        stack.enter_context(closing(workspace.index))
        if isinstance(job, FolderJob):
            read_folder(folder, job, workspace, say)
        workspace.load()
        yield workspace


def catch_up(folder: Path, say: Say) -> None:
    """Around a crawl of the job: migrate its corrections, and let a kept model read new pages."""
    home = folder / "review"
    try:
        with Job(folder) as job, closing(Store(home)) as store:
            workspace = Workspace(folder.name, job, store, home)
            with closing(workspace.index):
                workspace.catch_up()
    except InputError as error:
        # The job has its own copy of the statements, so only the model is missed.
        if (home / MODEL_FILE).exists():
            say(f"note: the model kept in review reads new pages at the next review: {error}")
