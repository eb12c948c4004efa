"""Which checking tools a command runs, and whether it is fit to be a check."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from sweeploop.verify.project.recipes import Script

Kind = Literal["tests", "lint", "types", "format", "build"]


class Tool(NamedTuple):
    stack: str
    kind: Kind
    pattern: str

    def name_in(self, command: str) -> str:
        """As the command spells it. Empty if it does not run this tool."""
        pattern = rf"(?<![\w.:=@])(?<!\w-|--)(?:{self.pattern})(?![\w./:=-])"
        return next(iter(re.findall(pattern, command)), "")


_BY_STACK: dict[str, dict[Kind, tuple[str, ...]]] = {
    "python": {
        "tests": (r"py\.?test", "unittest", r"manage\.py test", "hatch test", "tox", "nox"),
        "lint": (r"ruff(?: check)?(?! format)", "flake8", "pylint", "hatch fmt"),
        "types": ("mypy", "(?:based)?pyright", "ty check", "pyrefly check"),
        "format": ("ruff format", "black", "isort"),
    },
    "node": {
        "tests": (
            *("jest", "vitest", "_?mocha", "ava", "tap", "uvu", "jasmine", "karma", "borp"),
            *(r"(?:node|tsx) (?:\S+ )*--test", "(?:bun|deno|ng|react-scripts|playwright) test"),
        ),
        "lint": (
            *("eslint", "biome lint", "biome (?:check|ci)", "oxlint", "xo"),
            *("tslint", "stylelint", "deno lint"),
        ),
        "types": ("(?:vue-)?tsc", "tsgo", "tsd", "svelte-check", "deno check"),
        "format": ("prettier", "biome format", "dprint", "oxfmt", "deno fmt"),
    },
    "rust": {
        "tests": ("cargo (?:test|nextest)",),
        "lint": ("cargo clippy",),
        "format": ("cargo fmt",),
    },
    "go": {
        "tests": ("(?:rich)?go test|gotestsum",),
        "lint": ("golangci-lint", "go vet", "staticcheck"),
        "format": ("gofmt|gofumpt|goimports|go fmt",),
    },
    "ruby": {
        "tests": ("rspec", "(?:rake|rails) (?:test|spec)|rake$"),
        "lint": ("rubocop", "standardrb"),
    },
    "php": {
        "tests": ("phpunit|pest|artisan test",),
        "lint": ("phpcs",),
        "types": ("phpstan", "psalm"),
        "format": ("php-cs-fixer", "pint"),
    },
    "maven": {"tests": (r"mvnw? (?:\S+ )*(?:test|verify|install|package)",)},
    "gradle": {"tests": (r"gradlew? (?:\S+ )*(?:test|check|build)",)},
    "dotnet": {"tests": ("dotnet test",), "format": ("dotnet format",)},
    "cmake": {"tests": ("ctest",)},
    "elixir": {"tests": ("mix test",), "lint": ("mix credo",), "format": ("mix format",)},
    "swift": {"tests": ("swift test",), "lint": ("swiftlint",)},
    "dart": {"tests": ("(?:dart|flutter) test",), "lint": ("(?:dart|flutter) analyze",)},
}
TOOLS = [
    Tool(stack, kind, pattern)
    for stack, kinds in _BY_STACK.items()
    for kind, patterns in kinds.items()
    for pattern in patterns
]

# These name a tool without running it.
_MENTIONS = (
    r"\b(?:pip3?|pipx|npm|pnpm|yarn|bun|uv|tool|gem|go|cargo|brew|composer|component) (?:\S+ )?"
    r"(?:install|i|add|get|require|sync)\b"
    r"|^(?:if |! )*(?:which|hash|command -v|type|rm|mkdir|curl|cat|cp)\b"
    r"|--version\b|^(?:export )?\w+=\S*$"
)
_FORMATTER = (
    r"(?<![\w=-])(?:ruff format|black|isort"
    r"|(?:cargo|go|deno|hatch|dprint) fmt|(?:dotnet|mix|dart) format"
    r"|php-cs-fixer fix|pint|oxfmt)(?![\w./=-])"
)
_ONLY_LOOKS = r" --(?:check|diff|dry-run|verify|test|list-different|set-exit)| -c\b"
_FLAWS = {
    "watches for changes": (
        r"--watch(?:All)?(?![\w=-]| false)|\b(?:watchexec|nodemon|entr|ptw|bacon)\b"
        r"|\b(?:cargo|vitest|dotnet) watch\b|\bvitest dev\b|\b(?:tsc|mocha)\b.* -w\b"
    ),
    "rewrites files": (
        r"--(?:fix|write|apply|auto-?correct|in-place|update-?[sS]napshot)(?![\w=]|-dry|-type)"
        r"|\b(?:gofmt|gofumpt|goimports|prettier|shfmt)\b.* -w\b|\b(?:jest|vitest)\b.* -u\b"
        r"|\brubocop\b.* -[aA]\b|\bphpcbf\b|spotless(?:A|:a)pply"
        r"|\bgo (?:get(?! (?:-[vtd] )*\./\.\.\.$)|mod tidy(?! -diff))\b"
        rf"|^(?!.*(?:{_ONLY_LOOKS})).*{_FORMATTER}"
    ),
    "runs hooks that may rewrite files": r"\b(?:pre[-_]commit|prek|lefthook) run\b|\blint-staged\b",
    "needs containers or a running application": (
        r"\b(?:docker|podman)(?:[ -]compose| run| exec| build)\b"
        r"|\bplaywright test\b|\bcypress (?:run|open)\b"
    ),
    "publishes or uploads": (
        r"\b(?:npm|pnpm|yarn|cargo|uv|poetry) publish\b(?!.*--dry-run)|\bgit push\b|\bgh release\b"
        r"|\b(?:semantic-release|twine upload|terraform apply|kubectl|codecov|coveralls)(?![\w./-])"
    ),
}


def used_by(commands: Iterable[Script]) -> list[Tool]:
    return list(dict.fromkeys(tool for command in commands for tool in in_command(command.text)))


@functools.lru_cache(maxsize=4096)
def in_command(text: str) -> list[Tool]:
    if re.search(_MENTIONS, text):
        return []
    return [tool for tool in TOOLS if tool.name_in(text)]


def flaw(commands: list[Script]) -> str | None:
    """Why these commands cannot serve as a check."""
    texts = [command.text for command in commands]
    if all(re.match(r"echo\b|exit\b|true$", text) for text in texts):
        return "checks nothing"
    for reason, pattern in _FLAWS.items():
        for text in texts:
            only_mentions = re.search(_MENTIONS, text) and " get " not in text
            if not only_mentions and re.search(pattern, text):
                return reason
    return None
