#!/usr/bin/env python3
"""The gate as an agent host's PreToolUse hook. hooks/gate.sh and hooks/gate.cmd send it the event on stdin.

Any exit code but 0 tells them that nothing was checked, and they try another Python.
"""

import sys

OLDEST = (3, 9)

if sys.version_info < OLDEST:
    raise SystemExit("sweeploop's hook needs Python 3.9 or newer.")
if len(sys.argv) > 1:
    print("usage: hook.py < EVENT.json\n\n" + str(__doc__))
    raise SystemExit(0 if sys.argv[1] in ("-h", "--help") else 2)

from sweeploop.hooks import host  # noqa: E402

raise SystemExit(host.pre_tool_use())
