#!/usr/bin/env python3
"""The gate as an agent host's PreToolUse hook. hooks/hooks.json and pi/gate.js send it their events on stdin."""

import sys

OLDEST = (3, 9)

if sys.version_info < OLDEST:
    raise SystemExit("sweeploop's hook needs python3 to be 3.9 or newer, so this command was not checked.")
if len(sys.argv) > 1:
    print("usage: hook.py < EVENT.json\n\n" + str(__doc__))
    raise SystemExit(0 if sys.argv[1] in ("-h", "--help") else 2)

from sweeploop.loop import hook  # noqa: E402

raise SystemExit(hook.pre_tool_use())
