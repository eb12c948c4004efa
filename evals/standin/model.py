"""A model that follows a script, so that the real `claude` and `codex` run with no account and no network.

    with ScriptedModel([Shell("pytest"), Say({"findings": []})]) as model:
        run(["claude", "-p", ...], env=model.environment(empty_home, path))
        run(["codex", "exec", *model.codex_args, ...], env=model.environment(empty_home, path))

Each request takes the next step. It speaks Anthropic's Messages, and OpenAI's Responses and Chat Completions.
"""

from __future__ import annotations

import json
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple, Union

Json = dict[str, Any]
KEY = "a-made-up-key-for-the-scripted-model"
FRESH, CACHED, OUTPUT = 100, 20, 10  # the tokens that each turn reports


class Say(NamedTuple):
    """End the turn, with prose or with an object as the structured answer."""

    answer: str | Json

    @property
    def text(self) -> str:
        return self.answer if isinstance(self.answer, str) else json.dumps(self.answer)


class Shell(NamedTuple):
    """Run a command through whichever shell tool the host offers."""

    command: str


class Tool(NamedTuple):
    name: str
    input: Json | str  # a string for Codex's free-form tools


class Refuse(NamedTuple):
    status: int
    message: str = "Refused by the script."


Step = Union[Say, Shell, Tool, Refuse]


class ScriptedModel:
    """A step may be a function, which is given the request and returns the step."""

    def __init__(self, steps: Iterable[Step | Callable[[Json], Step]] = ()) -> None:
        self.steps = deque(steps)
        self.requests: list[Json] = []
        self.headers: list[dict[str, str]] = []
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"model": self}))
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> ScriptedModel:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def environment(self, home: Path, path: str) -> dict[str, str]:
        """A whole environment, so that nothing of the user's own settings or logins takes part."""
        for folder in (".claude", ".codex"):
            (home / folder).mkdir(parents=True, exist_ok=True)
        return {
            "PATH": path,
            "HOME": str(home),
            "CLAUDE_CONFIG_DIR": str(home / ".claude"),
            "CODEX_HOME": str(home / ".codex"),
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": KEY,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }

    @property
    def codex_args(self) -> list[str]:
        """Codex takes its provider from arguments, not from the environment."""
        provider = f'name="scripted",base_url="{self.url}/v1",wire_api="responses",env_key="OPENAI_API_KEY"'
        once = "request_max_retries=0,stream_max_retries=0"
        return ["-c", "model_provider=scripted", "-c", f"model_providers.scripted={{{provider},{once}}}"]

    def tool_results(self) -> list[str]:
        """What the host's tools returned, as of the latest request."""
        request = self.requests[-1]
        blocks = [block for turn in request.get("messages", ()) for block in turn["content"] if isinstance(block, dict)]
        found = [block.get("content") for block in blocks if block["type"] == "tool_result"]
        found += [item["output"] for item in request.get("input", ()) if item.get("type", "").endswith("_call_output")]
        return [part if isinstance(part, str) else json.dumps(part) for part in found]

    def take(self, request: Json, headers: dict[str, str]) -> Step:
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            step = self.steps.popleft() if self.steps else Refuse(400, "The script has no more steps.")
        return step(request) if callable(step) else step


def tools_of(request: Json) -> set[str]:
    """The names of the tools on offer. Codex may put them in an item of its input, grouped in namespaces."""
    extra = [item["tools"] for item in request.get("input", ()) if item.get("type") == "additional_tools"]
    groups = [group for listed in (request.get("tools", ()), *extra) for group in listed]
    return {tool["name"] for group in groups for tool in group.get("tools", [group]) if "name" in tool}


def _identifier(kind: str) -> str:
    return f"{kind}_{os.urandom(8).hex()}"


def _messages(step: Say | Shell | Tool, request: Json) -> list[tuple[str, Json]]:
    if isinstance(step, Shell):
        step = Tool("bash" if "bash" in tools_of(request) else "Bash", {"command": step.command})
    elif isinstance(step, Say) and isinstance(step.answer, dict) and "StructuredOutput" in tools_of(request):
        step = Tool("StructuredOutput", step.answer)
    if isinstance(step, Tool):
        opening: Json = {"type": "tool_use", "id": _identifier("toolu"), "name": step.name, "input": {}}
        content, stop = {"type": "input_json_delta", "partial_json": json.dumps(step.input)}, "tool_use"
    else:
        opening, content, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}, "end_turn"
    tokens = {"input_tokens": FRESH, "cache_read_input_tokens": CACHED, "output_tokens": 0}
    envelope = {"id": _identifier("msg"), "type": "message", "role": "assistant", "model": request["model"]}
    return [
        ("message_start", {"message": {**envelope, "content": [], "usage": tokens}}),
        ("content_block_start", {"index": 0, "content_block": opening}),
        ("content_block_delta", {"index": 0, "delta": content}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": {"stop_reason": stop}, "usage": {"output_tokens": OUTPUT}}),
        ("message_stop", {}),
    ]


def _responses(step: Say | Shell | Tool, request: Json) -> list[tuple[str, Json]]:
    if isinstance(step, Shell):
        shell = Tool("exec_command", {"cmd": step.command})
        through_javascript = Tool("exec", f"text(await tools.exec_command({json.dumps(shell.input)}))")
        step = shell if shell.name in tools_of(request) else through_javascript
    if isinstance(step, Say):
        content = [{"type": "output_text", "text": step.text}]
        item: Json = {"type": "message", "id": _identifier("msg"), "role": "assistant", "content": content}
    elif isinstance(step.input, str):
        item = {"type": "custom_tool_call", "call_id": _identifier("call"), "name": step.name, "input": step.input}
    else:
        arguments = json.dumps(step.input)
        item = {"type": "function_call", "call_id": _identifier("call"), "name": step.name, "arguments": arguments}
    tokens = {
        "input_tokens": FRESH + CACHED,
        "input_tokens_details": {"cached_tokens": CACHED},
        "output_tokens": OUTPUT,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": FRESH + CACHED + OUTPUT,
    }
    response = {"id": _identifier("resp")}
    return [
        ("response.created", {"response": response}),
        ("response.output_item.done", {"item": item}),
        ("response.completed", {"response": {**response, "usage": tokens}}),
    ]


class _Handler(BaseHTTPRequestHandler):
    model: ScriptedModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        route = self.path.partition("?")[0].rpartition("/")[2]
        if route not in ("messages", "responses", "completions"):
            step: Step = Refuse(404, "There is no such route.")
        elif route != "completions" and not tools_of(request):  # the host wants a title or a summary
            step = Say("A scripted conversation")
        else:
            step = self.model.take(request, dict(self.headers))
        if isinstance(step, Refuse):
            error = {"type": "error", "error": {"type": "invalid_request_error", "message": step.message}}
            self._send(step.status, "application/json", json.dumps(error))
        elif route == "completions":
            assert isinstance(step, Say), "Chat Completions is scripted without tools"
            choice = {"message": {"role": "assistant", "content": step.text}, "finish_reason": "stop"}
            self._send(200, "application/json", json.dumps({"model": request["model"], "choices": [choice]}))
        else:
            events = (_messages if route == "messages" else _responses)(step, request)
            frames = (f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n" for kind, data in events)
            self._send(200, "text/event-stream", "".join(frames))

    def _send(self, status: int, kind: str, body: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        """Tests read `requests` instead."""
