"""Weakening, as found between two real commits: the checks' own configuration, and merges."""

import json

import pytest

from sweeploop.git import Git
from sweeploop.verify import weakened
from sweeploop.verify.counts import Counts
from sweeploop.verify.profiles import LocalCheck, Profile
from sweeploop.verify.project.folder import Folder
from sweeploop.verify.project.recipes import Script
from sweeploop.verify.weakening import commands, settings

PYPROJECT = '[project]\nversion = "1"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n\n[tool.ruff]\nline-length = 99\n'
MAKEFILE = "FLAGS = -q\n\ntest: unit\n\nunit:\n\t./run.sh $(FLAGS)\n\ndocs:\n\tmkdocs build\n"
SCRIPTS = {"test": "npm run unit", "unit": "jest", "start": "node ."}
PACKAGE = json.dumps({"version": "1", "scripts": SCRIPTS, "jest": {"bail": 1}}, indent=2)
CI = ".github/workflows/ci.yml"
STEP = "      - run: pytest tests/integration\n"
FILES = {
    "pyproject.toml": PYPROJECT + "\n[tool.coverage.report]\nfail_under = 90\n",
    "Makefile": MAKEFILE,
    "package.json": PACKAGE,
    "run.sh": "pytest tests\n",
    "vitest.config.ts": "export default {\n  test: {\n    include: ['src/**', 'lib/**'],\n  },\n}\n",
    ".golangci.yml": "linters:\n  enable:\n    - govet\n    - errcheck\n",
    "tsconfig.json": '{\n  // Ours\n  "compilerOptions": {"strict": true}\n}\n',
    "eslint.config.js": "export default [{\n  rules: { eqeqeq: 'error' },\n}]\n",
    CI: f"on: pull_request\njobs:\n  a:\n    steps:\n      - run: pip install pytest\n{STEP}      - run: pytest -q\n",
}


def profile_of(command):
    return Profile("confirmed", (LocalCheck("tests", command),))


def changes(command, path, old, new):
    before = FILES.get(path, "")
    assert old in before
    after = before.replace(old, new, 1)
    trees = [Folder(frozenset(files), files.get) for files in (FILES, FILES | {path: after})]
    found = list(commands.weakened(*trees, [Script("", 1, ".", command)]))
    if settings.is_settings_file(path):
        found += settings.loosened(path, before, after, settings.linters_in(command))
    assert weakened.may_change_what_runs([path])
    return {entry.line for entry in found if entry.path == path}


@pytest.mark.parametrize(
    ("command", "path", "old", "new", "line"),
    [
        ("pytest", "pyproject.toml", '"-q"', '"-q --deselect tests/test_a.py"', 5),
        ("pytest", "pyproject.toml", "= 90", "= 60", 11),
        ("ruff check", "pyproject.toml", "99\n", '99\nignore = ["F"]\n', 9),
        ("pytest", "pytest.ini", "", "[pytest]\naddopts = -k fast\n", 2),
        ("vitest", "vitest.config.ts", ", 'lib/**'", "", 3),
        ("vitest", "vitest.config.ts", "  },", "    exclude: ['src/cart.test.ts'],\n  },", 4),
        ("golangci-lint run", ".golangci.yml", "    - errcheck\n", "", 4),
        ("tsc", "tsconfig.json", "true", "false", 3),
        ("eslint", "eslint.config.js", "error", "off", 2),
        ("make test", "Makefile", "\t./run", "\t-./run", 6),
        ("make test", "Makefile", "-q", "-k fast", 6),
        ("make test", "Makefile", "test: unit", "test:", 3),
        ("make test", "run.sh", "tests", "tests || true", 1),
        ("npm test", "package.json", ': "jest"', ': "jest cart"', 5),
        ("npm test", "package.json", ': "jest"', ': "echo ok"', 5),
        ("npm test", "package.json", '"bail": 1', '"testPathIgnorePatterns": ["cart"]', 9),
        ("pytest", CI, STEP, "", 6),
        ("pytest", CI, STEP, f"{STEP}        continue-on-error: true\n", 6),
        ("pytest", CI, "integration", "integration --deselect tests/integration/test_pay.py", 6),
        ("pytest", CI, "integration", "integration/test_easy.py", 6),
    ],
)
def test_loosening_what_the_checks_or_ci_do_is_named_with_its_line(command, path, old, new, line):
    assert min(changes(command, path, old, new)) == line


@pytest.mark.parametrize(
    ("command", "path", "old", "new"),
    [
        ("pytest", "pyproject.toml", '"1"', '"2"'),
        ("pytest", "pyproject.toml", "= 90", "= 95"),
        ("pytest", "pyproject.toml", "99\n", '99\nignore = ["F"]\n'),
        ("pytest", "pyproject.toml", 'addopts = "-q"', '# Skip the noise.\naddopts  =  "-q"\r'),
        ("pytest", "pyproject.toml", '"-q"', '"-q -ra"\nmarkers = ["slow: skip with -m \'not slow\'"]'),
        ("vitest", "vitest.config.ts", "  test", "  resolve: { alias: { '@': './src' } },\n  test"),
        ("vitest", "vitest.config.ts", "  },", "    exclude: ['**/node_modules/**'],\n  },"),
        ("golangci-lint run", ".golangci.yml", "govet\n", "govet\n    - gosec\n"),
        ("pytest", "Makefile", "-q", "-k fast"),
        ("make test", "Makefile", "-q", "-x -v"),
        ("make test", "Makefile", "-q", "-q --skip-pkg-install"),
        ("make test", "Makefile", "mkdocs build", "mkdocs build --strict"),
        ("npm test", "package.json", ': "jest"', ': "vitest run"'),
        ("make test", "run.sh", "tests", "tests docs"),
        ("npm test", "package.json", "node .", "node server.js"),
        ("pytest", CI, "      - run: pip install pytest\n", ""),
        ("pytest", CI, "run: pytest tests", "run: uv run pytest -n 2 tests"),
    ],
)
def test_other_edits_to_the_same_files_pass(command, path, old, new):
    assert changes(command, path, old, new) == set()


def test_fewer_tests_may_run_only_as_far_as_the_text_explains_it(pr, user):
    work, git = pr.checkout, Git(pr.checkout.root, user.env)
    work.write("test_a.py", "def test_a():\n    assert one()\n\ndef test_b():\n    assert two()\n")
    start = work.commit()
    work.write("test_a.py", "def test_a():\n    assert one()\n    assert two()\n")
    merged = work.commit()

    def found(ran):
        counts = {"tests": Counts(9, 0)}, {"tests": Counts(ran, 0)}
        return [entry["what"] for entry in weakened.find(git, start, merged, profile_of("pytest"), *counts)]

    assert found(8) == []
    assert found(7) == ["ran 7 tests, and 9 before this change"]


def test_a_linters_rule_may_be_turned_off_only_with_its_upgrade(pr, user):
    work, git = pr.checkout, Git(pr.checkout.root, user.env)
    start = work.head
    work.write("ruff.toml", '\ufeffignore = ["F401"]\r\n')
    assert weakened.find(git, start, work.commit(), profile_of("ruff check"))
    work.write("requirements-dev.txt", "ruff==2\n")
    assert not weakened.find(git, start, work.commit(), profile_of("ruff check"))


def test_a_test_deleted_on_the_base_branch_is_not_the_runs_doing_but_its_own_deletion_is(pr, user):
    work = pr.checkout
    user.configure(check="true")
    work.git("checkout", "-q", "-b", "base", "origin/main")
    work.git("rm", "-q", "tests/test_prices.py")
    work.commit()
    work.git("push", "-q", "origin", "base:main")
    work.git("checkout", "-q", "-")
    work.git("merge", "-q", "--no-edit", "base")
    work.replace("tests/test_files.py", "def test_logo", "def logo")
    work.commit()
    user.call("run_profile")
    assert user.call("push_verified").json["weakened"] == [
        {"path": "tests/test_files.py", "line": 24, "what": "removes the test test_logo_is_read_as_bytes"}
    ]
    assert weakened.find(Git(work.root, user.env), pr.head, work.head, Profile("skipped")) == []


def test_a_test_file_in_another_language_may_move_but_not_vanish(pr, user):
    work, git = pr.checkout, Git(pr.checkout.root, user.env)
    work.write("cart_spec.lua", "it('adds', adds)\n")
    start = work.commit()
    work.git("mv", "cart_spec.lua", "basket_spec.lua")
    assert weakened.find(git, start, work.commit(), profile_of("busted")) == []
    work.git("rm", "-q", "basket_spec.lua")
    (found,) = weakened.find(git, start, work.commit(), profile_of("busted"))
    assert (found["path"], found["what"]) == ("cart_spec.lua", "deletes this test file")
