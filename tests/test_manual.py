"""The manual names only commands, verbs and flags that exist, and its links lead somewhere."""

import argparse
import re
from functools import cache
from urllib.parse import unquote

import pytest

from standin import SCRIPTS
from sweeploop import cli

ROOT = SCRIPTS.parents[4]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("evals/*.md"), SCRIPTS.parent / "SKILL.md"])
PAGES += sorted(SCRIPTS.parent.glob("references/*.md"))
FENCE = r"(?ms)^ *```(\w*)\n(.*?)^ *```$"
SHELLS = ("", "sh", "bash", "console", "shell", "yaml")
OTHER_TOOLS_FLAGS = {"--fix", "--no-verify", "--watch", "--write"}  # which the manual names alone

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
parser_of = cache(cli.parser)


def snippets(text):
    """Each line of a shell block, and each piece of inline code."""
    for language, block in re.findall(FENCE, text):
        if language in SHELLS:
            lines = block.replace("\\\n", " ").splitlines()
            prompted = [line[2:] for line in lines if line.startswith("$ ")]  # then the rest is output
            yield from prompted or lines
    yield from re.findall(r"`([^`]+)`", re.sub(FENCE, "", text).replace("\\|", "¦"))


def commands(snippet):
    """Each command of a pipe or a list, as words. What is quoted is a value, unless it is a script's path."""
    snippet = re.sub(r'"[^"]*/(scripts/\w+\.py)"', r"\1", snippet)
    snippet = re.sub(r"\"[^\"]*\"|'[^']*'", "VALUE", snippet)
    for command in re.split(r"[;&]| \| | \|\| |\$\(", re.sub(r"(^|\s)#.*|\s\d?[<>].*?(?=[;&|]|$)", "", snippet)):
        words = [word.strip("[]()") for word in command.split()]
        while words and re.fullmatch(r"python3?|-|run:|\w+=.*", words[0]):
            del words[0]
        if words:
            yield words


def ours(words):
    """The script and its arguments, for `sweeploop NAME`, `scripts/NAME.py` and a bare `NAME`."""
    if words[0] == "sweeploop" and words[1:] and re.fullmatch(r"[a-z][a-z-]*", words[1]):
        return words[1].replace("-", "_"), words[2:]
    if (script := re.fullmatch(r"(?:.*/)?scripts/([a-z_]+)\.py", words[0])) and script[1] != "hook":
        return script[1], words[1:]
    name = words[0].removesuffix(".py").replace("-", "_")
    return (name, words[1:]) if name in cli.NAMES else None


def flags_of(parser):
    """With those of its verbs."""
    verbs = [verb for a in parser._actions if isinstance(a.choices, dict) for verb in a.choices.values()]
    return set(parser._option_string_actions).union(*map(flags_of, verbs))


def mistakes_in(parser, words):
    """The manual leaves out required values and writes placeholders, so argparse cannot simply parse it."""
    positionals = [action for action in parser._actions if not action.option_strings]
    flag, values = None, 0
    for index, word in enumerate(words):
        if re.match(r"--?[a-z]", word):
            yield from set(re.split("[|¦]", word.partition("=")[0])) - set(parser._option_string_actions)
            flag = parser._option_string_actions.get(word)
            values = 0 if flag is None else flag.nargs if isinstance(flag.nargs, int) else 1
            continue
        if values:
            action, values = flag, values - 1
        else:
            action = positionals.pop(0) if positionals else argparse.Action([], "")
        if isinstance(action.choices, dict) and word in action.choices:
            yield from mistakes_in(action.choices[word], words[index + 1 :])
            return
        if action.choices and word.islower():
            yield from (choice for choice in re.split("[|¦]", word) if choice not in action.choices)


@cache
def flags_in_the_code():
    """Ours, and those that we pass to other programs or look for in their commands."""
    sources = [*SCRIPTS.rglob("*.py"), *ROOT.glob("evals/**/*.py"), ROOT / "tests" / "run.py"]
    named = {flag for path in sources for flag in re.findall(r"--[a-z][\w-]*", path.read_text(encoding="utf-8"))}
    return named.union(*(flags_of(parser_of(name)) for name in cli.NAMES))


def mistakes(text):
    """A flag that stands alone must be in the code, or shown on the same page with another program."""
    found = [words for snippet in snippets(text) for words in commands(snippet)]
    foreign = {word.partition("=")[0] for words in found if not ours(words) and words[0][0] != "-" for word in words}
    known = foreign | OTHER_TOOLS_FLAGS | flags_in_the_code()
    for words in found:
        if re.fullmatch(r"--[a-z][\w-]*", words[0]) and words[0] not in known:
            yield words[0]
        elif call := ours(words):
            name, arguments = call
            if name in cli.NAMES:
                yield from (f"{name} {word}" for word in mistakes_in(parser_of(name), arguments))
            else:
                yield name
        elif re.fullmatch(r"(evals|tests)/[\w/]+\.py", words[0]) and not (ROOT / words[0]).exists():
            yield words[0]


@cache
def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.+)", re.sub(FENCE, "", page.read_text(encoding="utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    prose = re.sub(FENCE, "", page.read_text(encoding="utf-8"))
    links = re.findall(r"(?:\]\(|\b(?:src|srcset|href)=\")([^)\"\s]+)", re.sub(r"`[^`]+`", "", prose))
    if page.is_relative_to(SCRIPTS.parent):
        links += [str(SCRIPTS.parent / path) for path in re.findall(r"`(references/[\w.-]+)`", prose)]
    for link in links:
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if re.match(r"[a-z]{2,}:", link):
            continue
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
            yield link


@each_page
def test_every_command_verb_and_flag_exists(page):
    assert sorted(set(mistakes(page.read_text(encoding="utf-8")))) == []


@each_page
def test_every_relative_link_resolves(page):
    assert list(broken_links(page)) == []


@pytest.mark.parametrize(
    ("text", "mistake"),
    [
        ("`sweeploop fetch-thread`", "fetch_thread"),
        ("`fetch_threads --finish`", "fetch_threads --finish"),
        ("`review-panel pickup 7 --verdict approve`", "review_panel --verdict"),
        ("`review_panel.py pick 7`", "review_panel pick"),
        ("| `detect_profile --save all\\|some` |", "detect_profile some"),
        ("Add `--no-such-flag N`.", "--no-such-flag"),
        (
            '```sh\ngit commit -m "A; b" && python3 "${DIR}/scripts/push_verified.py" --force\n```',
            "push_verified --force",
        ),
        ("```console\n$ sweeploop doctor | sweeploop nurse  # why\nsweeploop is well\n```", "nurse"),
        ("`python3 evals/nothing.py`", "evals/nothing.py"),
    ],
)
def test_a_mistake_would_be_noticed(text, mistake):
    assert list(mistakes(text)) == [mistake]


def test_a_broken_link_would_be_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `cap`\n[a](#the-cap) [b](page.md#gate) [c](gone.md) [d](https://example.com)", "utf-8")
    assert list(broken_links(page)) == ["page.md#gate", "gone.md"]
