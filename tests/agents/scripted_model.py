"""A model on loopback that follows a script, in the wire formats of four coding agents."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


@dataclass
class Call:
    """A tool's call. Text in place of arguments is for a free-form tool."""

    tool: str
    arguments: Json | str
    namespace: str | None = None


Move = Call | str


@dataclass
class Script:
    """What the model has still to do, and the requests that it has answered."""

    moves: list[Move] = field(default_factory=list)
    requests: list[Json] = field(default_factory=list)
    url: str = ""

    def answer(self, request: Json) -> tuple[str, Move]:
        # A request without tools is a client's own errand, such as a title.
        if not request.get("tools"):
            return "errand", "Errand."
        self.requests.append(request)
        move = self.moves.pop(0) if self.moves else "The script is over."
        return str(len(self.requests)), move


def anthropic(number: str, move: Move) -> list[Json]:
    block: Json
    if isinstance(move, Call):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": move.tool}
        block["input"] = {}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(move.arguments)}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": move}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant"}
    start = {**message, "model": "scripted", "content": [], "usage": usage}
    reason = "tool_use" if isinstance(move, Call) else "end_turn"
    return [
        {"type": "message_start", "message": start},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(number: str, move: Move) -> list[Json]:
    item: Json
    if isinstance(move, str):
        content = [{"type": "output_text", "text": move}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(move.arguments, str):
        item = {"type": "custom_tool_call", "input": move.arguments}
    else:
        item = {"type": "function_call", "arguments": json.dumps(move.arguments)}
    if isinstance(move, Call):
        item |= {"name": move.tool, "call_id": f"call_{number}"}
        item |= {"namespace": move.namespace} if move.namespace else {}
    response = {"id": f"resp_{number}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def gemini(_number: str, move: Move) -> list[Json]:
    part: Json = {"text": move}
    if isinstance(move, Call):
        part = {"functionCall": {"name": move.tool, "args": move.arguments}}
    content = {"role": "model", "parts": [part]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


def chat_completions(number: str, move: Move) -> list[Json]:
    delta: Json = {"role": "assistant", "content": move}
    if isinstance(move, Call):
        function = {"name": move.tool, "arguments": json.dumps(move.arguments)}
        call = {"index": 0, "id": f"call_{number}", "type": "function"}
        delta = {"role": "assistant", "tool_calls": [{**call, "function": function}]}
    reason = "tool_calls" if isinstance(move, Call) else "stop"
    choice = {"index": 0, "delta": delta, "finish_reason": reason}
    return [{"id": number, "choices": [choice]}]


FORMATS = {
    "/messages": anthropic,
    "/responses": responses,
    ":streamGenerateContent": gemini,
    "/chat/completions": chat_completions,
}


@contextmanager
def scripted_model() -> Iterator[Script]:
    script = Script()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            path = self.path.partition("?")[0]
            wire = next((it for end, it in FORMATS.items() if path.endswith(end)), None)
            if wire is None:
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in wire(*script.answer(request)):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        script.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield script
        server.shutdown()
