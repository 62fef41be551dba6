"""Keeps SQLite from waiting for the disk, as `core.fsync = none` keeps git. Only a power cut could tell."""

import sqlite3
from functools import partial


class _Unsynced(sqlite3.Connection):
    def execute(self, statement, parameters=(), /):
        if statement.startswith("PRAGMA synchronous ="):
            statement = "PRAGMA synchronous = OFF"
        return super().execute(statement, parameters)


def stop_sqlite_syncing():
    sqlite3.connect = partial(sqlite3.connect, factory=_Unsynced)
