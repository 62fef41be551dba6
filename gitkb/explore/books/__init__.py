"""Keeps an exploration's books: the lock around each change, the summary and the end check."""
