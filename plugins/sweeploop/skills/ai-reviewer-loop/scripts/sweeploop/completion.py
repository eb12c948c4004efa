"""Shell completion: `complete -C "sweeploop --complete" -o default sweeploop`, in bash or after zsh's bashcompinit."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence


def suggest(line: str, commands: Sequence[str], parser_of: Callable[[str], argparse.ArgumentParser]) -> list[str]:
    """What may finish the last word of `line`."""
    _, *before, word = f"{line}\0".split()
    if not before:
        options = [name.replace("_", "-") for name in commands]
    elif (name := before[0].replace("-", "_")) in commands:
        options = _options(parser_of(name), before[1:])
    else:
        options = []
    return [option for option in options if option.startswith(word[:-1])]


def _options(parser: argparse.ArgumentParser, before: list[str]) -> list[str]:
    options: list[str] = []
    for action in parser._actions:  # argparse has no public list of them
        if before and before[-1] in action.option_strings and action.nargs != 0:
            return [str(choice) for choice in action.choices or ()]
        if isinstance(action.choices, dict) and (verb := next((w for w in before if w in action.choices), None)):
            return _options(action.choices[verb], before)
        options += action.option_strings or action.choices or []
    return options
