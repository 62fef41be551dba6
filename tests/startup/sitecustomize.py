"""Hands a gitkb process that is starting over to the fork server (tests/forkserver.py).

Python runs this file first when its folder is on PYTHONPATH, which is how a hook or a shell line gets here.
"""

import _socket  # Importing `socket` would take half as long as starting Python.
import marshal
import os
import resource
import sys

ADDRESS_VARIABLE = "TESTS_FORK_SERVER"
PREFIX_VARIABLE = "TESTS_FORK_SERVER_PREFIX"


def run_forked(module, arguments, folder, env, streams, timeout=None):
    """Has the server run `python -m module` on these three file descriptors, and gives its exit status."""
    descriptors = b"".join(stream.to_bytes(4, sys.byteorder) for stream in streams)
    limits = {kind: resource.getrlimit(kind) for kind in (resource.RLIMIT_CPU, resource.RLIMIT_DATA)}
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.connect(env[ADDRESS_VARIABLE])
        connection.settimeout(timeout)
        connection.sendmsg([b"!"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
        connection.sendall(marshal.dumps((module, arguments, folder, env, limits)))
        connection.shutdown(_socket.SHUT_WR)
        return int(connection.recv(16))
    finally:
        connection.close()


def _module_to_run():
    """Names the module of gitkb's that this process is about to run, if a fork would run the same code."""
    if os.environ.get(PREFIX_VARIABLE) != sys.prefix or not (sys.stdin and sys.stdout and sys.stderr):
        return None
    if sys.argv[0] == os.path.join(sys.prefix, "bin", "gitkb"):
        return "gitkb"
    # Without -P, Python looks in the current folder first, and a test may be about just that.
    if sys.argv[0] == "-m" and sys.flags.safe_path:
        module = sys.orig_argv[-len(sys.argv)]
        return module if module in ("gitkb", "gitkb.cli.shim") else None
    return None


def _hand_over():
    module = _module_to_run()
    if module:
        status = run_forked(module, sys.argv[1:], os.getcwd(), dict(os.environ), (0, 1, 2))
        if status < 0:
            os.kill(os.getpid(), -status)
        os._exit(status)


if __name__ == "sitecustomize":
    _hand_over()
