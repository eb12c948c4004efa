"""The program inside git.exe. It hands its call to the bridge, and gives back what Linux git said."""

import marshal
import os
import socket
import sys

port, token = os.environ["GIT_BRIDGE"].split(":")
settings = {name: value for name, value in os.environ.items() if name.startswith("GIT_")}
call = (os.getcwd(), sys.argv[1:], settings, sys.stdin.buffer.read())
with socket.create_connection(("127.0.0.1", int(port))) as line:
    line.sendall(token.encode() + marshal.dumps(call, 4))
    line.shutdown(socket.SHUT_WR)
    code, out, err = marshal.loads(line.makefile("rb").read())
sys.stdout.buffer.write(out)
sys.stderr.buffer.write(err)
sys.exit(code)
