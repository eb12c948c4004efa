"""The entry of git's pre-push hook.

The script that `configure.py --install-git-hook` writes into a user's repository looks for this
very file, and calls `pre_push()`. Those scripts outlive upgrades, so neither the file nor the
function may move or be renamed.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path

from sweeploop.context import Context
from sweeploop.hooks import verdicts


def pre_push() -> int:
    """Git lists on stdin the refs that it is about to update, and pushes only if this returns 0."""
    updates = sys.stdin.buffer.read().decode(errors="replace")
    reason = verdicts.on_updates(Context(Path.cwd(), dict(os.environ)), updates)
    if reason is None:
        return 0
    print(reason, file=sys.stderr)
    return 1
