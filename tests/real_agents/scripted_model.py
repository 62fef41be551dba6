"""Runs a command beside a model server that plays a script: `scripted_model.py STEPS REQUESTS COMMAND...`.

Each request that offers tools gets the next of the tool calls in STEPS, and is added to REQUESTS as a line of JSON.
"""

import json
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

PORT = 8765
DONE = "Done."


def anthropic(step, number):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": DONE}
    if step:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["arguments"])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if step else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def responses(step, number):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": DONE}]}
    if step:
        item = {"call_id": f"call_{number}", "name": step["tool"]}
        if isinstance(step["arguments"], str):
            item |= {"type": "custom_tool_call", "input": step["arguments"]}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(step["arguments"])}
    yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}"}}


def chat_completions(step, number):
    delta = {"role": "assistant", "content": DONE}
    if step:
        function = {"name": step["tool"], "arguments": json.dumps(step["arguments"])}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [call]}
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
    yield chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if step else "stop"}]}


def gemini(step, number):
    part = {"functionCall": {"name": step["tool"], "args": step["arguments"]}} if step else {"text": DONE}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


DIALECTS = {
    "/messages": anthropic,
    "/responses": responses,
    "/chat/completions": chat_completions,
    ":streamGenerateContent": gemini,
}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        dialect = next((dialect for ending, dialect in DIALECTS.items() if path.endswith(ending)), None)
        if dialect is None:
            self.send_error(404)
            return
        step = None
        if request.get("tools"):  # The others ask for a title or a summary.
            self.server.requests.append(request)
            step = next(self.server.steps, None)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in dialect(step, len(self.server.requests)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def main(steps, requests, *command):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this runs only in a network namespace that has nothing but loopback")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    server.steps, server.requests = iter(json.loads(Path(steps).read_text())), []
    Thread(target=server.serve_forever, daemon=True).start()
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, timeout=240).returncode
    finally:
        Path(requests).write_text("".join(json.dumps(request) + "\n" for request in server.requests))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
