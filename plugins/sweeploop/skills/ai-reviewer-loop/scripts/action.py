#!/usr/bin/env python3
"""The one step of the GitHub Action. action.yml gives it its inputs as environment variables."""

import sys

OLDEST = (3, 9)

if sys.version_info < OLDEST:
    raise SystemExit("::error::sweeploop needs Python 3.9 or newer. Name one with the action's `python` input.")
if len(sys.argv) > 1:
    print("usage: action.py\n\n" + str(__doc__))
    raise SystemExit(0 if sys.argv[1] in ("-h", "--help") else 2)

from sweeploop.commands.action import step  # noqa: E402

raise SystemExit(step.main())
