"""GitHub, through the `gh` CLI, which knows the repository and the login."""

import json
import re
import subprocess
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import quote, urlsplit

from gitkb.errors import GitkbError
from gitkb.git.repository import Repository
from gitkb.text.plain import one_line, shorten

MOST_RUNS = 100  # One page.
_REPO = "repos/{owner}/{repo}"
_SECONDS = 120
_DOWNLOAD_SECONDS = 1800
_NEEDS_LOGIN = 4
_CUT_SHORT = ("cancelled", "skipped", "startup_failure", "action_required")


class GitHubError(GitkbError):
    """GitHub could not be asked, or said no. What is local goes on without it."""


class NotFound(GitHubError):
    pass


class Comment(NamedTuple):
    body: str
    author: str
    is_bot: bool
    created: datetime | None
    url: str


class WorkflowRun(NamedTuple):
    id: int
    workflow: str


class GitHub:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo

    def comments(self, pr: int) -> list[Comment]:
        """Reads every page of the conversation, of the comments on lines, and of the reviews."""
        items = list(self._listed(f"{_REPO}/issues/{pr}/comments"))
        for kind in ("comments", "reviews"):
            try:
                items += self._listed(f"{_REPO}/pulls/{pr}/{kind}")
            except NotFound:
                break  # The number is an issue's.
        return list(map(_comment, items))

    def post_comment(self, pr: int, body: str) -> Comment:
        path = f"{_REPO}/issues/{pr}/comments"
        return _comment(self._object("--method", "POST", "--field", "body=@-", path, stdin=body.encode()))

    def description(self, pr: int) -> str:
        return str(self._object(f"{_REPO}/pulls/{pr}").get("body") or "")

    def finished_runs(self, branch: str, most: int) -> list[WorkflowRun]:
        """Lists them oldest first. A run that was cut short has too few warnings to be a baseline."""
        query = f"branch={quote(branch, safe='')}&status=completed&per_page={MOST_RUNS}"
        completed = self._object(f"{_REPO}/actions/runs?{query}").get("workflow_runs") or []
        runs = [run for run in completed if run.get("conclusion") not in _CUT_SHORT]
        return sorted(WorkflowRun(int(run["id"]), one_line(str(run.get("name") or "CI"))) for run in runs[:most])

    def download_logs(self, run: int, archive: Path) -> None:
        with open(archive, "wb") as sink:
            self._api(f"{_REPO}/actions/runs/{run}/logs", sink=sink)

    def _listed(self, path: str) -> Iterator[dict[str, Any]]:
        pages = _documents(self._api("--paginate", f"{path}?per_page=100"))
        return (item for page in pages if isinstance(page, list) for item in page if isinstance(item, dict))

    def _object(self, *arguments: str, stdin: bytes = b"") -> dict[str, Any]:
        answer = next(_documents(self._api(*arguments, stdin=stdin)), None)
        if not isinstance(answer, dict):
            raise GitHubError("GitHub's answer is not a JSON object")
        return answer

    def _api(self, *arguments: str, stdin: bytes = b"", sink: IO[bytes] | None = None) -> str:
        return self._gh("api", *arguments, host=self._host, stdin=stdin, sink=sink)

    @cached_property
    def _host(self) -> str:
        """`gh api` alone takes the owner and the name from the remote, but would ask its default host about them."""
        return self._repo.git.env.get("GH_HOST") or urlsplit(self._gh("browse", "--no-browser").strip()).netloc

    def _gh(self, *arguments: str, host: str = "", stdin: bytes = b"", sink: IO[bytes] | None = None) -> str:
        # Either variable would make gh colour its JSON.
        env = {key: value for key, value in self._repo.git.env.items() if key not in ("GH_FORCE_TTY", "CLICOLOR_FORCE")}
        try:
            done = subprocess.run(
                ["gh", *arguments],
                cwd=self._repo.root,
                env=env | {"GH_PROMPT_DISABLED": "1", "GH_HOST": host},
                input=stdin,
                stdout=sink or subprocess.PIPE,
                stderr=subprocess.PIPE,
                timeout=_DOWNLOAD_SECONDS if sink else _SECONDS,
            )
        except FileNotFoundError as error:
            raise GitHubError("the gh CLI is not on PATH", hint="install it, then run 'gh auth login'") from error
        except subprocess.TimeoutExpired as error:
            raise GitHubError(f"GitHub did not answer within {error.timeout:g} s", hint="try again later") from error
        if done.returncode:
            raise _failure(done.returncode, shorten(one_line(done.stderr.decode(errors="replace")), 300))
        return (done.stdout or b"").decode(errors="replace")


def _failure(status: int, said: str) -> GitHubError:
    said = said.removeprefix("gh: ")
    if re.search(r"(?i)rate limit|HTTP 429", said):
        return GitHubError(f"GitHub's rate limit was reached: {said}", hint="wait, then run the same command again")
    if status == _NEEDS_LOGIN or "HTTP 401" in said:
        return GitHubError("gh is not logged in to GitHub", hint="run 'gh auth login'")
    if re.search("HTTP 4(?:04|10)", said):
        return NotFound(f"GitHub says: {said}", hint="check --pr, and 'gh repo set-default'")
    return GitHubError(f"gh failed: {said or 'it gave no reason'}", hint="'gh auth status' shows how it is set up")


def _documents(text: str) -> Iterator[Any]:
    """Older versions of gh print one JSON array for each page, back to back."""
    rest = text.strip()
    while rest:
        try:
            document, end = json.JSONDecoder().raw_decode(rest)
        except (ValueError, RecursionError) as error:
            raise GitHubError(f"GitHub's answer is not JSON: {error}", hint="try again later") from error
        yield document
        rest = rest[end:].lstrip()


def _comment(item: dict[str, Any]) -> Comment:
    user, created = item.get("user") or {}, item.get("created_at") or item.get("submitted_at")
    login = str(user.get("login") or "")
    return Comment(
        body=str(item.get("body") or ""),
        author=login,
        is_bot=user.get("type") == "Bot" or login.endswith("[bot]"),
        created=datetime.fromisoformat(created) if created else None,
        url=one_line(str(item.get("html_url") or item.get("url") or "")),
    )
