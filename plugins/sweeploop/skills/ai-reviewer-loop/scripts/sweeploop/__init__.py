"""sweeploop clears AI reviewers' findings on a pull request in as few rounds as possible.

This file keeps to syntax that any Python can read, so that an old one gets an explanation.
"""

import sys

__version__ = "0.2.0"

_OLDEST = (3, 9)
_TOO_OLD = (
    '{"status":"error","error":{"code":"python_too_old",'
    '"message":"sweeploop needs Python 3.9 or newer, and this is %d.%d. Nothing was changed.",'
    '"fix":"Run the same command with a newer Python, such as python3.12."}}\n'
)


def main(command=None):  # type: (str | None) -> int
    """Run one script, or with no name the `sweeploop` command."""
    if sys.version_info < _OLDEST:
        sys.stdout.write(_TOO_OLD % sys.version_info[:2])
        return 2
    from sweeploop import cli

    return cli.main(command)
