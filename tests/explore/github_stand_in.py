"""Enough of GitHub's REST API for the real `gh`, served on a Unix socket."""

import io
import json
import re
import tempfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingUnixStreamServer
from urllib.parse import parse_qs, urlsplit

from gitkb.explore.workspace import clock

_ROOT = "/api/v3/repos/team/app"


class StandIn:
    def __init__(self):
        self.comments, self.line_comments, self.runs, self.description = [], [], {}, ""
        self.refuse = None  # (status, message) for every request.
        self.fail_post = None  # "before" or "after" the comment is stored, once.
        self.requests, self.hosts = [], set()

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="gh")  # A socket's path must be short.
        socket = f"{self._folder.name}/api"
        Path(self._folder.name, "config.yml").write_text(f'version: "1"\nhttp_unix_socket: {socket}\n')
        self.environment = {
            "GH_CONFIG_DIR": self._folder.name,
            "GH_HOST": "gh.invalid",
            "GH_ENTERPRISE_TOKEN": "made-up",
            "GH_REPO": "gh.invalid/team/app",
            "GH_NO_UPDATE_NOTIFIER": "1",
            "GH_TELEMETRY": "false",
        }
        self._server = ThreadingUnixStreamServer(socket, _Handler)
        self._server.stand_in = self
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()
        self._folder.cleanup()

    def say(self, body, login="maintainer", on=None):
        comments = self.comments if on is None else on
        comment = {
            "body": body,
            "user": {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"},
            "created_at": clock.stamp(clock.now()),
            "html_url": f"https://gh.invalid/team/app/pull/7#issuecomment-{len(comments) + 1}",
        }
        comments.append(comment)
        return comment

    def add_run(self, number, workflow, log, conclusion="success"):
        """With no log, it is one that GitHub has expired."""
        self.runs[number] = workflow, log, conclusion

    @property
    def posted(self):
        return [comment["body"] for comment in self.comments if comment["user"]["login"] == "reviewer"]

    def answer(self, method, url, body):
        path, query = urlsplit(url).path.removeprefix(_ROOT), parse_qs(urlsplit(url).query)
        self.requests.append((method, path))
        if self.refuse:
            return self.refuse[0], {"message": self.refuse[1]}, {}
        if (method, path) == ("POST", "/issues/7/comments"):
            failure, self.fail_post = self.fail_post, None
            stored = failure != "before" and self.say(json.loads(body)["body"], "reviewer")
            return (502, {"message": "Bad Gateway"}, {}) if failure else (201, stored, {})
        lists = {"/issues/7/comments": self.comments, "/pulls/7/comments": self.line_comments, "/pulls/7/reviews": []}
        if path in lists:
            page, size = int(query.get("page", [1])[0]), int(query["per_page"][0])
            link = f'<https://gh.invalid{_ROOT}{path}?per_page={size}&page={page + 1}>; rel="next"'
            more = {"Link": link} if len(lists[path]) > page * size else {}
            return 200, lists[path][(page - 1) * size : page * size], more
        if path in ("", "/pulls/7"):
            return 200, {"body": self.description}, {}
        if path == "/actions/runs":
            newest = sorted(self.runs, reverse=True)[: int(query["per_page"][0])]
            runs = [{"id": n, "name": self.runs[n][0], "conclusion": self.runs[n][2]} for n in newest]
            return 200, {"workflow_runs": runs}, {}
        if (run := re.fullmatch(r"/actions/runs/(\d+)/logs", path)) and self.runs[int(run[1])][1]:
            return 302, {}, {"Location": f"https://gh.invalid{_ROOT}/archives/{run[1]}"}
        if path.startswith("/archives/"):
            log = self.runs[int(path.removeprefix("/archives/"))][1]
            archive = io.BytesIO()
            with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
                files.writestr("0_build.txt", log)
                files.writestr("build/1_Compile.txt", log)
            return 200, archive.getvalue(), {}
        return 404, {"message": "Not Found"}, {}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.stand_in.hosts.add(self.headers["Host"])
        status, answer, headers = (
            self.server.stand_in.answer(self.command, self.path, body)
            if "Authorization" in self.headers
            else (401, {"message": "Requires authentication"}, {})
        )
        is_archive = isinstance(answer, bytes)
        data = answer if is_archive else json.dumps(answer).encode()
        self.send_response(status)
        kind = "application/zip" if is_archive else "application/json"
        for name, value in (headers | {"Content-Type": kind, "Content-Length": len(data)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_POST = do_HEAD = do_GET

    def log_message(self, *args):
        pass
