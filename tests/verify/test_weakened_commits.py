"""Weakening, as found between two real commits: the checks' own configuration, and merges."""

import json

import pytest

from sweeploop.git import Git
from sweeploop.verify import check_settings, weakened
from sweeploop.verify.profiles import Check, Profile

PYPROJECT = '[project]\nversion = "1"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n\n[tool.ruff]\nline-length = 99\n'
MAKEFILE = "FLAGS = -q\n\ntest: unit\n\nunit:\n\t./run.sh $(FLAGS)\n\ndocs:\n\tmkdocs build\n"
SCRIPTS = {"test": "npm run unit", "unit": "jest", "start": "node ."}
PACKAGE = json.dumps({"version": "1", "scripts": SCRIPTS, "jest": {"bail": 1}}, indent=2)
FILES = {
    "pyproject.toml": PYPROJECT,
    "Makefile": MAKEFILE,
    "package.json": PACKAGE,
    "run.sh": "pytest tests\n",
    "tests/conftest.py": "import pytest\n",
    ".github/workflows/ci.yml": "steps:\n  - run: pytest\n",
}


def profile_of(command):
    return Profile("confirmed", (Check("tests", command),))


def changes(command, path, old, new):
    before = FILES.get(path, "")
    assert old in before
    watch = check_settings.Watch(profile_of(command), FILES.get)
    found = watch.changes(path, before, before.replace(old, new, 1)) if watch.covers(path) else []
    return [entry["line"] for entry in found]


@pytest.mark.parametrize(
    ("command", "path", "old", "new", "line"),
    [
        ("pytest", "pyproject.toml", '"-q"', '"-q --deselect tests/test_a.py"', 5),
        ("ruff check", "pyproject.toml", "99\n", '99\nignore = ["F"]\n', 9),
        ("pytest", "pytest.ini", "", "[pytest]\naddopts = -k fast\n", 1),
        ("pytest", "tests/conftest.py", "pytest\n", 'pytest\ncollect_ignore = ["test_a.py"]\n', 2),
        ("make test", "Makefile", "\t./run", "\t-./run", 6),
        ("make test", "Makefile", "-q", "-k fast", 1),
        ("make test", "Makefile", "test: unit", "test:", 3),
        ("make test", "run.sh", "tests", "tests || true", 1),
        ("npm test", "package.json", ': "jest"', ': "jest cart"', 5),
        ("npm test", "package.json", '"bail": 1', '"testPathIgnorePatterns": ["cart"]', 8),
        ("pytest", ".github/workflows/ci.yml", "pytest\n", "pytest\n    continue-on-error: true\n", 3),
    ],
)
def test_an_edit_to_what_the_checks_do_is_named_with_its_line(command, path, old, new, line):
    assert changes(command, path, old, new) == [line]


@pytest.mark.parametrize(
    ("command", "path", "old", "new"),
    [
        ("pytest", "pyproject.toml", '"1"', '"2"'),
        ("pytest", "pyproject.toml", "99", "120"),
        ("pytest", "pyproject.toml", 'addopts = "-q"', '# Quiet.\naddopts  =  "-q"\r'),
        ("pytest", "tests/conftest.py", "pytest\n", "pytest\n\n@pytest.fixture\ndef cart(): ...\n"),
        ("pytest", "Makefile", "-q", "-x"),
        ("make test", "Makefile", "mkdocs build", "mkdocs build --strict"),
        ("npm test", "package.json", "node .", "node server.js"),
        ("npm test", "package.json", '"1"', '"2"'),
    ],
)
def test_other_edits_to_the_same_files_pass(command, path, old, new):
    assert changes(command, path, old, new) == []


def test_a_test_deleted_on_the_base_branch_is_not_the_runs_doing_but_its_own_deletion_is(pr, user):
    work, start, profile = pr.checkout, pr.checkout.head, profile_of("pytest")
    git = Git(work.root, user.env)
    work.git("checkout", "-q", "-b", "base", "origin/main")
    work.git("rm", "-q", "tests/test_prices.py")
    work.commit()
    work.git("checkout", "-q", "-")
    work.git("merge", "-q", "--no-edit", "base")
    assert [entry["path"] for entry in weakened.find(git, start, work.head, profile)] == ["tests/test_prices.py"]
    work.git("push", "-q", "origin", "base:main")
    assert weakened.find(git, start, work.head, profile) == []
    work.replace("tests/test_files.py", "def test_logo", "def logo")
    assert weakened.find(git, start, work.commit(), profile) == [
        {"path": "tests/test_files.py", "line": 24, "what": "removes the test test_logo_is_read_as_bytes"}
    ]
    assert weakened.find(git, start, work.head, Profile("skipped")) == []


def test_a_test_file_in_another_language_may_move_but_not_vanish(pr, user):
    work, git = pr.checkout, Git(pr.checkout.root, user.env)
    work.write("cart_spec.lua", "it('adds', adds)\n")
    start = work.commit()
    work.git("mv", "cart_spec.lua", "basket_spec.lua")
    assert weakened.find(git, start, work.commit(), profile_of("busted")) == []
    work.git("rm", "-q", "basket_spec.lua")
    (found,) = weakened.find(git, start, work.commit(), profile_of("busted"))
    assert (found["path"], found["what"]) == ("cart_spec.lua", "deletes this test file")
