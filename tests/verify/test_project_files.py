"""CI's files and task files are read as their own programs would read them, and any text can be read."""

import random

import pytest

from sweeploop.verify.project import ci, following, formats, recipes
from sweeploop.verify.project.folder import Folder

WORKFLOW = """\
on:
  pull_request:
defaults:
  run:
    working-directory: api
jobs:
  test:
    steps:
    - uses: golangci/golangci-lint-action@v9  # pinned
    - run: |
        # first
        cd inner
        pytest \\
          -q && mypy
    - name: Web
      run: >-
        npm run
        lint
      working-directory: "web"
    - run: flaky
      continue-on-error: true
  off:
    if: ${{ false }}
    steps:
      - run: never
  downstream:
    steps:
      - uses: actions/checkout@v4
        with:
          repository: other/project
      - run: theirs
"""
RELEASE = "on:\n  push:\n    tags: [v*]\njobs:\n  a:\n    steps:\n      - run: ship\n"


def folder_of(files):
    return Folder(frozenset(files), files.get)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_ci_is_read_as_commands_with_their_lines_and_folders(ending):
    top = folder_of(
        {
            ".github/workflows/ci.yml": WORKFLOW.replace("\n", ending),
            ".github/workflows/release.yml": RELEASE,
        }
    )
    assert [step[1:] for step in following.follow(top, ci.scripts(top))] == [
        (9, "api", "golangci-lint run"),
        (13, "api/inner", "pytest -q"),
        (13, "api/inner", "mypy"),
        (16, "web", "npm run lint"),
    ]


def test_tasks_that_call_each_other_are_followed_once():
    top = folder_of(
        {"Makefile": "a: b\n\t$(MAKE) a\nb:\n\tnpm test\n", "package.json": '{"scripts": {"test": "make a"}}'}
    )
    found = following.follow(top, [recipes.Script("", 1, ".", "make a")])
    assert sorted(step.text for step in found) == ["make", "make a", "make a", "make a", "make b", "npm test"]


def test_scrambled_files_are_read_without_an_error():
    rng = random.Random(1)
    source = WORKFLOW + '[tool.pdm.scripts]\na = """x"""\ntasks:\n{"scripts": {"a": ["cd ../..", 1]}}\na: $(B) \\\n\tb'
    names = [name for _, names in recipes.RUNNERS.values() for name in names]
    for _ in range(100):
        cuts = (rng.randrange(len(source)) for _ in range(20))
        text = "".join(source[at : at + rng.randrange(40)] + rng.choice("\"'[:#\\\n\t-") for at in cuts)
        top = folder_of(dict.fromkeys([".gitlab-ci.yml", *names], text))
        tasks = [
            script for runner in recipes.RUNNERS for task in recipes.tasks(top, runner).values() for script in task
        ]
        entries = [*formats.toml(text), *following.follow(top, [*ci.scripts(top), *tasks])]
        assert all(1 <= entry.line <= text.count("\n") + 2 for entry in entries)
