"""One module for each command, with `configure(parser)` and `run(args, out) -> int`.

A module is imported only when its command runs, so that no command pays for another's imports.
"""
