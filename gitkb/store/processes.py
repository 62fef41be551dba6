"""Tells whether a process still runs. `os.kill(pid, 0)` cannot: on Windows it interrupts the process."""


def is_alive(pid: int) -> bool:
    import psutil

    try:
        return pid > 0 and psutil.pid_exists(pid)
    except OverflowError:
        return False


def is_running_git(pid: int) -> bool:
    """Gives False also for a dead child that nobody reaped, and for a number that another program has taken."""
    import psutil

    if not is_alive(pid):
        return False
    try:
        process = psutil.Process(pid)
        return process.name() in ("git", "git.exe") and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
