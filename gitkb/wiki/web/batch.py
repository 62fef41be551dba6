"""Many fetches at once: one worker for each host, so that no host is hurried and a slow one delays only itself."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import TypeVar

from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.web.urls import is_web_url, origin_of

T = TypeVar("T")
MAX_HOSTS_AT_ONCE = 16


def fetch_all(urls: Sequence[str], fetch: Callable[[str], T]) -> Iterator[T | SourceError]:
    """Yields each URL's result or failure, in order, as soon as it is there."""
    results: list[Future[T | SourceError]] = [Future() for _ in urls]
    by_host: dict[str, list[int]] = {}
    for index, url in enumerate(urls):
        by_host.setdefault(origin_of(url) if is_web_url(url) else "", []).append(index)
    hosts: SimpleQueue[list[int]] = SimpleQueue()
    for indexes in by_host.values():
        hosts.put(indexes)
    abandoned = Event()

    def work() -> None:
        while True:
            try:
                indexes = hosts.get_nowait()
            except Empty:
                return
            for index in indexes:
                if not abandoned.is_set():
                    results[index].set_result(_outcome(urls[index], fetch))

    # Daemons, so that Ctrl-C does not wait for a slow server.
    for _ in range(min(len(by_host), MAX_HOSTS_AT_ONCE)):
        Thread(target=work, daemon=True).start()
    try:
        yield from (result.result() for result in results)
    finally:
        abandoned.set()


def _outcome(url: str, fetch: Callable[[str], T]) -> T | SourceError:
    try:
        return fetch(url)
    except SourceError as error:
        return error
    except Exception as error:  # whatever one page does to a parser, the others go on
        return SourceError(f"cannot read {url}: {type(error).__name__}: {error}")
