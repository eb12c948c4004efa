"""Runs a script of sweeploop on the stand-in's clock: `launch.py SCRIPTS_FOLDER PORT SCRIPT ARGUMENT...`."""

import signal
import socket
import sys


class SharedClock:
    def __init__(self, port: int) -> None:
        self.port = port

    def now(self) -> float:
        return self._ask(0)

    def sleep(self, seconds: float) -> None:
        self._ask(seconds)

    def _ask(self, seconds: float) -> float:
        with socket.socket() as line:
            line.connect(("127.0.0.1", self.port))
            line.sendall(f"POST /_clock/{seconds} HTTP/1.0\r\n\r\n".encode())
            return float(line.makefile("rb").read().rpartition(b"\n")[2])


if __name__ == "__main__":
    sys.path[0], port, script = (sys.argv.pop(1) for _ in range(3))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs inherit it ignored
    from sweeploop import cli

    raise SystemExit(cli.main(script, clock=SharedClock(int(port))))
