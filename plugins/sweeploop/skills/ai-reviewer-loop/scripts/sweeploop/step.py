"""The one next step, which every script of the loop prints as `next`."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple, Optional

from sweeploop.model import Json

Action = Literal[
    "choose_reviewer",
    "choose_profile",
    "fix",
    "fix_ci",
    "verify",
    "commit",
    "push",
    "answer",
    "request",
    "wait",
    "ask_user",
    "finish",
]

# Why a step was chosen, where code has to tell two steps with one action apart.
Cause = Literal[
    "tests_weakened",
    "merge_base",  # of `fix`: its command merges the base branch in
    "conflicts",  # of `fix`: a merge has stopped, and `files` are to be resolved
    "new_replies",  # of `answer`: replies to read, though no round may be spent on them
    "ci",  # of `wait`: the reviewers are done, and CI is not
]


class Option(NamedTuple):
    """One of the user's choices."""

    text: str
    restart_with: str = ""  # flags with which the run is started again, to take this option

    def worded(self, start_command: str) -> str:
        if self.restart_with:
            return f"{self.text}: {start_command} {self.restart_with}"
        return self.text


class Step(NamedTuple):
    action: Action
    reason: str
    command: str = ""  # of `ask_user`, the one that ends the run
    options: tuple[Option, ...] = ()
    cause: Optional[Cause] = None
    details: Mapping[str, object] = {}  # further keys of the JSON, such as `findings`
    evidence: Callable[[], Json] = dict  # those that cost requests, read only if the step is shown

    def as_json(self, start_command: str = "loop_status --start") -> Json:
        options = [option.worded(start_command) for option in self.options]
        if self.action == "ask_user" and self.command:
            options.append("Stop here: run the command.")
        fields = {
            "action": self.action,
            "cause": self.cause,
            "reason": self.reason,
            "command": self.command,
            "options": options,
            **self.details,
            **self.evidence(),
        }
        return {key: value for key, value in fields.items() if value}
