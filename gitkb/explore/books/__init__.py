"""Keeps an exploration's books: the lock around each change, the summary, the end check and the lessons."""
