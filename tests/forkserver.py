"""Runs gitkb in forks of a process that has imported it already, since imports are most of a short command.

A fork has its own folder, environment, streams and module state, so commands stay as separate as real ones.
It takes its caller's caps on CPU time and memory, but not its process group, terminal or Python's start-up variables.
"""

import atexit
import gc
import importlib
import marshal
import os
import pkgutil
import resource
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path

from startup.sitecustomize import ADDRESS_VARIABLE, PREFIX_VARIABLE, run_forked
from unsynced import stop_sqlite_syncing

_LIBRARIES = ("filelock", "jinja2.sandbox", "json", "pygit2", "rapidfuzz", "Stemmer", "tomllib", "yaml")
# These bring large libraries, which would slow every fork, and their tests mostly run in the test's own process.
_NOT_PRELOADED = (
    "gitkb.__main__",
    "gitkb.agents.server",
    "gitkb.agents.tools",
    "gitkb.agents.wiki",
    "gitkb.wiki.",
    "gitkb.site.",
)


@contextmanager
def fork_server(*more_modules):
    """Starts a server, and gives the environment variables that send gitkb's processes to it."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        address = os.path.join(folder, "forks")
        listener.bind(address)
        listener.listen()
        command = [sys.executable, "-X", "utf8", "-P", "-m", "forkserver", str(listener.fileno()), *more_modules]
        tests = Path(__file__).parent
        env = os.environ | {"PYTHONPATH": _first_on_python_path(tests)}
        with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, pass_fds=[listener.fileno()]):
            listener.close()  # Or a client would wait for ever if the server died.
            yield {
                ADDRESS_VARIABLE: address,
                PREFIX_VARIABLE: sys.prefix,
                "PYTHONPATH": _first_on_python_path(tests / "startup"),
            }


def run_gitkb(argv, *, cwd, env, input, timeout):
    """Does what `subprocess.run` would with `capture_output`, without starting Python at all."""
    with ExitStack() as stack:
        stdin, stdout, stderr = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
        stdin.write(input)
        stdin.seek(0)
        streams = [stdin.fileno(), stdout.fileno(), stderr.fileno()]
        env = {name: str(value) for name, value in env.items()}
        status = run_forked("gitkb", argv[1:], str(cwd), env, streams, timeout)
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(argv, status, stdout.read(), stderr.read())


def _first_on_python_path(folder):
    return os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))


def _serve(listener, more_modules):
    callers = {}

    def report_exits():
        for pid in list(callers):
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                with callers.pop(pid) as caller, suppress(OSError):
                    caller.sendall(b"%d" % os.waitstatus_to_exitcode(status))

    # The signal only wakes the loop, so that nothing touches `callers` between a fork and its entry.
    child_ended, wake = socket.socketpair()
    wake.setblocking(False)
    signal.set_wakeup_fd(wake.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    is_loaded = False
    while True:
        ready, _, _ = select.select([listener, child_ended, sys.stdin], [], [])
        if sys.stdin in ready:  # The test run has ended.
            return
        if child_ended in ready:
            child_ended.recv(4096)
            report_exits()
        if listener in ready:
            if not is_loaded:  # Only now, so that a run of pure tests does not pay for it.
                _preload(more_modules)
                is_loaded = True
            caller, _ = listener.accept()
            pid = os.fork()
            if pid == 0:
                signal.set_wakeup_fd(-1)
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                for inherited in (listener, child_ended, wake, *callers.values()):
                    inherited.close()
                _run_and_exit(caller)
            callers[pid] = caller


def _preload(more_modules):
    import gitkb

    stop_sqlite_syncing()
    modules = [module.name for module in pkgutil.walk_packages(gitkb.__path__, "gitkb.")]
    modules = [name for name in modules if not name.startswith(_NOT_PRELOADED)]
    for name in [*_LIBRARIES, *modules, *more_modules]:
        with suppress(Exception):  # The command that needs a broken module reports it.
            importlib.import_module(name)
    with suppress(Exception):
        _rehearse()
    sys.modules.pop("gitkb.cli.shim", None)  # It is run as a program.
    gc.freeze()  # A collection in a fork would copy every page of memory.


def _rehearse():
    """Takes a few lessons through the loop, so that forks find the templates and regular expressions compiled."""
    from gitkb.cli.main import main

    with tempfile.TemporaryDirectory() as folder, chdir(folder), redirect_stdout(None), redirect_stderr(None):
        subprocess.run(["git", "init", "-q"], check=True)
        for tag in ("PATTERN", "INCIDENT", "REFERENCE"):
            message = f"Retry\n\nKnowledge: [{tag}] Retry the {tag} request"
            subprocess.run(["git", "commit", "-q", "--allow-empty", "-m", message], check=True)
        for command in ("mine", "buffer", "flush", "lint", "search retry", "context a.py", "skills --json"):
            main(command.split())


def _run_and_exit(caller):
    status = 1
    try:
        module = _take_place_of(caller)
        status = _run_as_main(module)
        # What Python does as it exits, short of freeing every module.
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stderr.flush()
        os._exit(status)


def _take_place_of(caller):
    """Takes on the caller's streams, folder, environment, caps and arguments, and gives the module to run."""
    _, streams, _, _ = socket.recv_fds(caller, 1, 3)
    with caller, caller.makefile("rb") as request:
        module, arguments, folder, env, limits = marshal.loads(request.read())
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin = os.fdopen(0, errors="surrogateescape", newline="\n", closefd=False)
    sys.stdout = os.fdopen(1, "w", errors="surrogateescape", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    for kind, limit in limits.items():
        resource.setrlimit(kind, limit)
    sys.argv = ["gitkb", *arguments]
    return module


def _run_as_main(module):
    try:
        runpy.run_module(module, run_name="__main__")
    except SystemExit as ended:
        if not isinstance(ended.code, int | None):
            print(ended.code, file=sys.stderr)
            return 1
        return ended.code or 0
    return 0


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])), more_modules=sys.argv[2:])
