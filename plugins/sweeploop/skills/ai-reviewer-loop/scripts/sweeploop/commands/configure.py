"""Show, get, set and unset settings; import gh-review-loop's; install the git hook.

With no verb it shows each setting in force, and where it comes from. The keys:

  cap                  rounds on one pull request (max_rereview_requests)
  growth               percent that the diff may grow by (max_growth_percent)
  reviewers            only these bots;  default_reviewers: whom to ask when none has reviewed
  judge.KEY            mode, agent, model, base_url, key_command, timeout_seconds, command, args, extra_args
  bots.NAME.KEY        login, user, trigger, clean, severity.LEVEL
  rules                patterns that guard every branch, as a JSON list
  checks.NAME          a check's command; add .required, .working_directory or .timeout_seconds for the rest
  checks.KEY           parallel, working_directory, timeout_seconds;  `set checks skip` means no gate

Example:
  sweeploop configure set cap 5
  sweeploop configure set reviewers codex coderabbit --here
  sweeploop configure set checks.tests "pytest -x"
  sweeploop configure set judge.mode=once judge.agent=claude
  sweeploop configure --import ~/.config/gh-review-loop/preferences.json
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop.commands import flags
from sweeploop.errors import UsageError
from sweeploop.model import Json

if TYPE_CHECKING:
    from sweeploop.config import Source
    from sweeploop.context import Context
    from sweeploop.report.text import Style

_VERBS: dict[str, tuple[int | str, str | None, str]] = {
    "show": (0, None, "each setting in force, and where it comes from"),
    "get": (1, "KEY", "one setting, or all those under a key"),
    "set": ("+", "WORD", "KEY VALUE, or several KEY=VALUE"),
    "unset": ("+", "KEY", "go back to the next layer's value, or the default"),
    "import": ("?", "FILE", "merge gh-review-loop's preferences into yours; by default, from its usual place"),
}
_HOOK_FLAGS = {
    ("--install-git-hook",): "add the gate to this checkout's pre-push hook",
    ("--uninstall-git-hook", "--remove-git-hook"): "take it out again",
}


class _Flag(argparse.Action):
    """A verb that is spelled as a flag."""

    def __call__(self, _: argparse.ArgumentParser, args: argparse.Namespace, words: object, __: object = None) -> None:
        args.flagged = [*args.flagged, (self.option_strings[0].removeprefix("--"), words)]


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(flagged=[], words=None)
    verbs = parser.add_subparsers(
        dest="verb", title="verbs (each can also be spelled as a flag: --set)", metavar="VERB"
    )
    for verb, (count, metavar, purpose) in _VERBS.items():
        own = verbs.add_parser(verb, help=purpose, description=purpose, argument_default=argparse.SUPPRESS)
        if count:
            own.add_argument("words", nargs=count, metavar=metavar)
        _options(own)
        shown = purpose if verb == "import" else argparse.SUPPRESS
        parser.add_argument(f"--{verb}", action=_Flag, dest="flagged", nargs=count, metavar=metavar, help=shown)
    for names, purpose in _HOOK_FLAGS.items():
        parser.add_argument(*names, action=_Flag, dest="flagged", nargs=0, help=purpose)
    _options(parser)


def _options(parser: argparse.ArgumentParser) -> None:
    layer = parser.add_argument_group("whose settings (default: yours, for every repository)")
    layer.add_argument("--here", "--local", action="store_true", help="yours, for this checkout's repository")
    layer.add_argument("--repo", metavar="OWNER/NAME", help="yours, for that repository")
    layer.add_argument("--team", action="store_true", help="the checkout's .sweeploop.json, for you to commit")
    flags.dry_run(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.configure import verbs

    asked = list(args.flagged)
    if args.verb:
        asked.append((args.verb, args.words))
    if len(asked) > 1:
        fix = "To set several keys: set KEY=VALUE KEY=VALUE."
        raise UsageError("bad_usage", "Only one verb can be given.", fix)
    verb, typed = next(iter(asked), ("show", None))
    words = [typed] if isinstance(typed, str) else list(typed or ())
    call = verbs.SettingsCall(verb, words, _layer(args, verb), args.repo, args.dry_run)
    return verbs.perform(ctx, call)


def _layer(args: argparse.Namespace, verb: str) -> Source:
    for_one_repository = args.here or args.repo
    if args.team and (for_one_repository or verb not in ("set", "unset")):
        problem = "--team goes only with set or unset, and with no other layer."
        raise UsageError("bad_usage", problem, "Drop one flag.")
    if args.team:
        return "team"
    if not for_one_repository:
        return "user"
    if verb not in ("show", "get", "set", "unset"):
        problem = f"--{verb} takes neither --here nor --repo."
        raise UsageError("bad_usage", problem, "Drop that flag.")
    return "repository"


def text(result: Json, style: Style) -> str:
    from sweeploop.report import settings

    return settings.page(result, style)
