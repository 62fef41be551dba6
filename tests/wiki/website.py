"""A real web site on loopback, and pages to put on it."""

import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: dict
    body: bytes


class Website:
    def __init__(self, latency=0.0):
        self.routes, self.requests = {}, []
        self.latency = latency
        self.most_at_once = 0
        self._answering = set()
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site._answer(self)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def url(self, path=""):
        return f"http://127.0.0.1:{self._server.server_port}{path}"

    def serve(self, path, body="", content_type="text/html; charset=utf-8", status=200, headers=None):
        return self.handle(path, lambda _: (status, {"Content-Type": content_type, **(headers or {})}, body))

    def redirect(self, path, target, status=302):
        return self.serve(path, status=status, headers={"Location": target})

    def handle(self, path, route):
        """`route` takes the request and returns status, headers and a body, which may be an iterator of bytes."""
        self.routes[path] = route
        return self.url(path)

    def _answer(self, handler):
        sent = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        request = Request(handler.path, dict(handler.headers), sent)
        self.requests.append(request)
        self._answering.add(handler)
        self.most_at_once = max(self.most_at_once, len(self._answering))
        time.sleep(self.latency)
        self._answering.discard(handler)
        route = self.routes.get(handler.path) or self.routes.get(handler.path.partition("?")[0].rstrip("/"))
        status, headers, body = route(request) if route else (404, {}, b"")
        body = body.encode() if isinstance(body, str) else body
        handler.send_response(status)
        if isinstance(body, bytes):
            headers, body = {"Content-Length": len(body), **headers}, [body]
        for name, value in headers.items():
            handler.send_header(name, str(value))
        handler.end_headers()
        for chunk in body:
            handler.wfile.write(chunk)


def html(title, *blocks, head=""):
    content = "\n".join(block if block.startswith("<") else f"<p>{block}</p>" for block in blocks)
    return f"""<!DOCTYPE html>
<html><head>{head}<title>{title} | Example</title></head>
<body><nav><a href="/">Start</a><a href="/jobs">Careers menu</a></nav>
<article><h1>{title}</h1>
{content}
</article><footer>Legal notice</footer></body></html>"""


def published(day):
    return f'<meta property="article:published_time" content="{day}">'


def rss(*items):
    """Each item is a title, a link and, optionally, a date."""
    entries = "".join(
        f"<item><title>{title}</title><link>{link}</link>{''.join(f'<pubDate>{day}</pubDate>' for day in days)}</item>"
        for title, link, *days in items
    )
    return (
        f'<?xml version="1.0"?><rss version="2.0"><channel><title>News</title><link>/</link>{entries}</channel></rss>'
    )


def sitemap(*urls, lastmod=None):
    changed = f"<lastmod>{lastmod}</lastmod>" if lastmod else ""
    entries = "".join(f"<url><loc>{url}</loc>{changed}</url>" for url in urls)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
