"""Runs a command: owns argument errors, printing and exit codes.

A module of `commands/` has a docstring (its help), `arguments(parser)`, `run(args, ctx)` and optionally
`text(result, style)` and `exit_code(result, args)`. `run` returns an object, or a string that is printed as it is.
It imports the lower floors where it uses them, so that help and completion need not load them.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib
import json
import os
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TextIO

from sweeploop import __version__, errors
from sweeploop.errors import ServiceError, SweeploopError, UsageError

if TYPE_CHECKING:
    from sweeploop.clock import Clock
    from sweeploop.context import Context
    from sweeploop.model import Json

COMMANDS = {
    "The loop": (
        "loop_status",
        "work_list",
        "find_siblings",
        "check_fix",
        "detect_profile",
        "run_profile",
        "push_verified",
        "answer_findings",
        "request_rereview",
        "wait_review",
        "rerun_ci",
        "post_receipt",
    ),
    "Beside it": (
        "run_loop",
        "fetch_threads",
        "cluster_findings",
        "sweep_siblings",
        "kept_rules",
        "review_panel",
        "ask_reviewer",
        "pending_review",
        "judge_findings",
        "show_stats",
        "write_report",
        "configure",
        "doctor",
    ),
}
NAMES = tuple(name for group in COMMANDS.values() for name in group)
_NO = ("failed", "no_profile", "unverified", "tests_weakened", "capped", "refused", "no_safe_trigger", "blocked")
EXIT_CODES = {**dict.fromkeys(_NO, 1), "waiting": 4, "error": 3}
INTERRUPTED = 130


class Outcome(NamedTuple):
    result: Json | str
    exit_code: int


class Parser(argparse.ArgumentParser):
    def __init__(self, *args: Any, **options: Any) -> None:
        options |= {"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}
        super().__init__(*args, **options)
        # On verbs too, so that they can come anywhere. `_wants_text` reads them, even when parsing fails.
        self.add_argument("--format", choices=("json", "text"), help="text is for people")
        self.add_argument("--json", action="store_true", help="the same as --format json")

    def error(self, message: str) -> NoReturn:
        fix = f"See `{self.prog} --help`. A value that begins with a dash is written --flag=VALUE."
        raise UsageError("bad_usage", f"{message[0].upper()}{message[1:]}.", fix)


def main(script: str | None = None, *, clock: Clock | None = None) -> int:
    """Run the script of that name, or else the command named by the first argument."""
    argv = sys.argv[1:]
    _prepare_streams()
    if script is None:
        if argv[:1] in ([], ["-h"], ["--help"], ["help"]):
            return _print(_overview(), 0)
        if argv[0] == "--version":
            return _print(f"sweeploop {__version__}", 0)
        if argv[0] == "--complete":
            return _print(_completions(), 0)
    name = script or argv.pop(0).replace("-", "_")
    prog = f"{script}.py" if script else None
    if name in NAMES and argv[:1] in (["-h"], ["--help"]):
        return _print(parser(name, prog).format_help().rstrip(), 0)
    result, code = _run_here(name, argv, prog, clock)
    if isinstance(result, str):
        return _print(result, code)
    terminal = sys.stdout.isatty()
    if _wants_text(argv, default=terminal and script is None):
        plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        return _print(as_text(name, result, colour=terminal and not plain), code)
    if terminal:
        return _print(json.dumps(result, ensure_ascii=False, indent=2), code)
    return _print(json.dumps(result, ensure_ascii=False, separators=(",", ":")), code)


def _prepare_streams() -> None:
    """A stream that was closed before we started is None."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        getattr(sys, name).reconfigure(encoding="utf-8", errors="replace")


def _run_here(name: str, argv: Sequence[str], prog: str | None, clock: Clock | None) -> Outcome:
    import signal
    from pathlib import Path

    from sweeploop.context import Context

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # `nohup` ignores it
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        folder = Path.cwd()
    except OSError:
        gone = UsageError("no_repository", "The current folder no longer exists.", "Change to the checkout.")
        return Outcome(gone.as_json(), gone.exit_code)
    stdin = sys.stdin.buffer if sys.stdin else None
    return execute(name, argv, Context(folder, dict(os.environ), clock=clock, stdin=stdin), prog)


def _print(output: str, code: int) -> int:
    """Returns the exit code, which is a failure's if the result was lost."""
    try:
        print(output, end="\n" if output else "", flush=True)
    except BrokenPipeError:  # as under `| head`
        _discard(sys.stdout)
    except OSError as error:
        _discard(sys.stdout)
        with contextlib.suppress(OSError):
            print(f"sweeploop: the command ran, but its result cannot be printed: {error.strerror}.", file=sys.stderr)
        code = ServiceError.exit_code
    try:
        sys.stderr.flush()
    except OSError:
        _discard(sys.stderr)
    return code


def _discard(stream: TextIO) -> None:
    """Otherwise Python tries to write the rest when it exits, and reports that failure in place of our code."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _completions() -> str:
    from sweeploop import completion

    line = os.environ.get("COMP_LINE", "sweeploop ")
    typed = line[: int(os.environ.get("COMP_POINT", len(line)))]
    return "\n".join(completion.suggest(typed, NAMES, parser))


def execute(name: str, argv: Sequence[str], ctx: Context, prog: str | None = None) -> Outcome:
    """Run one command. Every failure comes back as an error object."""
    try:
        args = parser(name, prog).parse_args(argv)
        command = _module(name)
        result = command.run(args, ctx)
        if isinstance(result, str):
            return Outcome(result, 0)
        if hasattr(command, "exit_code") and (code := command.exit_code(result, args)) is not None:
            return Outcome(result, code)
        return Outcome(result, EXIT_CODES.get(result["status"], 0))
    except KeyboardInterrupt:
        from sweeploop import process

        process.stop_all()
        stopped = SweeploopError("interrupted", "Interrupted.", "Run the same command again to carry on.")
        return Outcome(stopped.as_json(), INTERRUPTED)
    except Exception as error:
        known = _explain(error, ctx)
        return Outcome(known.as_json(), known.exit_code)
    finally:
        ctx.ledger.close()


def parser(name: str, prog: str | None = None) -> argparse.ArgumentParser:
    command = _module(name)
    about, _, example = (command.__doc__ or "").partition("Example:")
    made = Parser(prog or f"sweeploop {name.replace('_', '-')}", description=about, epilog=f"example:{example}")
    command.arguments(made)
    return made


def as_text(name: str, result: Json, *, colour: bool = False) -> str:
    import shutil

    from sweeploop.report import text

    style = text.Style(colour, min(shutil.get_terminal_size((100, 0)).columns, 120))
    if result["status"] == "error":
        return text.failure(text.harmless(result), style)
    render = getattr(_module(name), "text", text.page)
    return str(render(text.harmless(result), style))


def _module(name: str) -> ModuleType:
    if name not in NAMES:
        raise UsageError("bad_usage", f"There is no command {name.replace('_', '-')!r}.", "See `sweeploop --help`.")
    return importlib.import_module(f"sweeploop.commands.{name}")


def _explain(error: Exception, ctx: Context) -> SweeploopError:
    if isinstance(error, SweeploopError):
        return error
    if ctx.env.get("SWEEPLOOP_DEBUG"):
        raise error
    if isinstance(error, OSError) and error.filename:
        return errors.unwritable(error.filename, error.strerror)
    return ServiceError(
        "internal_error",
        f"sweeploop failed unexpectedly: {type(error).__name__}: {error}",
        "Run the command again. If it persists, set SWEEPLOOP_DEBUG=1 and report the traceback.",
    )


def _wants_text(argv: Sequence[str], *, default: bool) -> bool:
    words = [part for argument in argv for part in argument.replace("--json", "--format=json").split("=", 1)]
    chosen = [value for flag, value in zip(words, words[1:]) if flag == "--format"]
    return chosen[-1] == "text" if chosen else default


def _overview() -> str:
    lines = ["usage: sweeploop COMMAND [--help] ...", "", "Clears AI reviewers' findings on a pull request."]
    for heading, names in COMMANDS.items():
        lines += ["", f"{heading}:"]
        lines += [f"  {name.replace('_', '-'):18}{(_module(name).__doc__ or '').splitlines()[0]}" for name in names]
    return "\n".join([*lines, "", "example:", "  sweeploop work-list"])
