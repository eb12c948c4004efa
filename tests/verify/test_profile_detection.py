"""Detection names the runner that the repository really uses, and every choice is saved through flags."""

import json
import os

import pytest

from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.verify import detect, profiles

TESTS = {"tests/test_a.py": "def test_a(): ..."}
UNITTEST = {"tests/test_a.py": "class A(unittest.TestCase): ..."}


def package(**scripts):
    return json.dumps({"scripts": scripts})


def workflow(*commands):
    steps = "".join(f"      - name: A step\n        run: {command}\n" for command in commands)
    return {".github/workflows/ci.yml": f"on: [pull_request]\njobs:\n  ci:\n    steps:\n{steps}"}


RUFF = "ruff check ."
TOOLS = "[dependency-groups]\ndev = ['ruff', 'mypy']\n[tool.ruff]\n[tool.mypy]\nfiles = ['a']\n"
GROUPS = '[dependency-groups]\nlint = ["ruff"]\ntyping = ["mypy"]\ndev = [{include-group = "lint"}]\n'
JEST = {"package.json": package(test="jest")}


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({"README.md": ""}, {}),
        (TESTS, {"tests": "python3 -m pytest"}),
        (UNITTEST, {"tests": "python3 -m unittest discover -s tests"}),
        (UNITTEST | {"manage.py": ""}, {"tests": "python3 manage.py test"}),
        (
            TESTS | {"pyproject.toml": "\ufeff" + TOOLS.replace("\n", "\r\n"), "uv.lock": ""},
            {"tests": "uv run pytest", "lint": "uv run ruff check .", "types": "uv run mypy"},
        ),
        (
            TESTS | {"pyproject.toml": '[project.optional-dependencies]\ntest = [\n "pytest>=8",\n]', "uv.lock": ""},
            {"tests": "uv run --extra test pytest"},
        ),
        (TESTS | {"pyproject.toml": "[tool.poetry]"}, {"tests": "poetry run pytest"}),
        (JEST, {"tests": "npm test"}),
        (JEST | {"pnpm-lock.yaml": ""}, {"tests": "pnpm test"}),
        (JEST | {"yarn.lock": ""}, {"tests": "yarn test"}),
        (JEST | {"bun.lock": ""}, {"tests": "bun run test"}),
        ({"package.json": '{"packageManager": "pnpm@9", "scripts": {"test": "x"}}'}, {"tests": "pnpm test"}),
        ({"package.json": package(test='echo "Error: no test specified"', lint="eslint --fix .")}, {}),
        ({"package.json": package(**{"test": "jest --watch", "test:ci": "jest"})}, {"tests": "npm run test:ci"}),
        ({"package.json": "{not json"}, {}),
        ({"go.mod": ""}, {"tests": "go test ./...", "lint": "go vet ./..."}),
        (
            {"Cargo.toml": "[workspace]", "crates/a/Cargo.toml": ""},
            {"tests": "cargo test --workspace", "lint": "cargo clippy --workspace --all-targets"},
        ),
        (
            {"go.mod": "", "Makefile": ".PHONY: test\ntest: build\n\tgo test -race\nformat:\n\tgofmt -w ."},
            {"tests": "make test", "lint": "go vet ./..."},
        ),
        ({"justfile": "lint := 'x'\ntest *args:\n  bats ."}, {"tests": "just test"}),
        (
            {"api/pyproject.toml": "", "api/uv.lock": "", "api/test_a.py": "", "web/package.json": package(test="x")},
            {"api:tests": "uv run pytest", "web:tests": "npm test"},
        ),
        (
            {"package.json": '{"workspaces": []}', "yarn.lock": "", "apps/a/package.json": package(test="x")},
            {"apps/a:tests": "yarn test"},
        ),
        (JEST | {"pnpm-workspace.yaml": "packages:", "a/package.json": package(test="x")}, {"tests": "pnpm test"}),
        ({"Makefile": "test:\n\tcd web && npm test", "web/package.json": package(test="x")}, {"tests": "make test"}),
        (
            {"Makefile": "lint:\n\teslint web", "web/package.json": package(test="x", lint="y")},
            {"lint": "make lint", "web:tests": "npm test"},
        ),
        ({"pyproject.toml": "", "api/setup.py": "", "api/test_a.py": ""}, {"api:tests": "python3 -m pytest"}),
        (JEST | {"_examples/a/go.mod": "", "node_modules/b/package.json": package(test="x")}, {"tests": "npm test"}),
        (JEST | TESTS | {"setup.py": ""}, {"tests": "npm test", "python-tests": "python3 -m pytest"}),
        # What the project installs
        (
            TESTS | {"pyproject.toml": "[tool.mypy]\n[tool.ruff]\n[tool.pyright]\n", "uv.lock": 'name = "a"'},
            {"tests": "uv run --with pytest pytest"},
        ),
        (
            {"pyproject.toml": "[tool.mypy]\n[tool.ruff]\n", "requirements-dev.txt": "ruff==1\n"},
            {"lint": f"python3 -m {RUFF}"},
        ),
        ({"setup.cfg": "[mypy]\n[flake8]\n", "poetry.lock": 'name = "flake8"'}, {"lint": "poetry run flake8"}),
        (
            {"pyproject.toml": GROUPS + "[tool.ruff]\nfix = true\n[tool.mypy]\n", "uv.lock": "", "src/a.py": ""},
            {"lint": "uv run ruff check --no-fix .", "types": "uv run --group typing mypy src"},
        ),
        ({"package.json": package(lint="tslint ."), "yarn.lock": "jest@29:"}, {}),
        ({"Makefile": "test:\n\tpytest", "poetry.lock": ""}, {"tests": "poetry run make test"}),
        # What a task leads to
        ({"justfile": "loop args:\n  cargo watch -x '{{ args }}'\ntest: (loop 'test')\n"}, {}),
        ({"Makefile": "GO ?= go\nlint: tools\n\tgolint\ntools:\n\t$(GO) get -u x/golint\n"}, {}),
        ({"Makefile": "lint:\n\t./tidy.sh", "tidy.sh": "#!/bin/sh\nblack .\n"}, {}),
        ({"Makefile": "fmt:\n\tblack --check . || echo 'Run black .'"}, {"format": "make fmt"}),
        ({"package.json": package(lint="npm run -w web lint"), "web/package.json": package(lint="xo --fix")}, {}),
        (
            {"package.json": package(**{"lint": "biome lint --write .", "lint:check": "biome lint ."})},
            {"lint": "npm run lint:check"},
        ),
        ({"package.json": package(test="playwright test", format="prettier --write .")}, {}),
        ({"package.json": package(test="react-scripts test")}, {"tests": "npm test -- --watchAll=false"}),
        (JEST | {"Makefile": "test:\n\tpytest"}, {"tests": "make test", "node-tests": "npm test"}),
        (JEST | {"website/package.json": package(build="vitepress build")}, {"tests": "npm test"}),
        # What CI runs
        (workflow("cargo test") | {"Cargo.toml": "", "rustfmt.toml": ""}, {"tests": "cargo test"}),
        (
            workflow("cargo test", "cargo clippy -- -D warnings") | {"Cargo.toml": ""},
            {"tests": "cargo test", "lint": "cargo clippy -- -D warnings"},
        ),
        (workflow("cargo test") | {"Cargo.toml": "", "tools/gen/go.mod": ""}, {"tests": "cargo test"}),
        (workflow("./gradlew build") | {"build.gradle": "", "gradlew": ""}, {"tests": "./gradlew check"}),
        (
            workflow("npm run style", "npm run spec", "npm run spec:e2e")
            | {"package.json": package(**{"style": "eslint .", "spec": "mocha", "spec:e2e": "jest"})},
            {"tests": "npm run spec", "lint": "npm run style"},
        ),
        (workflow("sh ci/all.sh") | {"ci/all.sh": "go test ./..."}, {"tests": "sh ci/all.sh"}),
        (
            {".gitlab-ci.yml": "lint:\n  script:\n  - npx eslint src\n", "package.json": "{}"},
            {"lint": "npx --no-install eslint src"},
        ),
        (workflow("node --test lib") | {"package.json": "{}"}, {"tests": "node --test lib"}),
        (workflow("go test ./...", "install staticcheck bin/") | {"go.mod": ""}, {"tests": "go test ./..."}),
        (workflow("make ci") | {"Makefile": "ci:\n\tpytest\n\ttwine upload dist/*"}, {}),
        ({"Makefile": "check: all\n\t./run-tests"}, {"tests": "make check"}),
        # More kinds of project
        ({"composer.json": '{"scripts": {"test": ["@unit"], "unit": "phpunit"}}'}, {"tests": "composer test"}),
        ({"composer.json": "{}", "phpunit.xml": ""}, {"tests": "composer exec -- phpunit"}),
        ({"A.sln": "", "src/A/A.csproj": "", "src/A.Tests/A.Tests.csproj": ""}, {"tests": "dotnet test A.sln"}),
        (
            {"CMakeLists.txt": "enable_testing()", "src/CMakeLists.txt": "enable_testing()"},
            {"tests": "cmake -B build && cmake --build build && ctest --test-dir build --output-on-failure"},
        ),
        (TESTS | {"pyproject.toml": "[tool.hatch.envs.hatch-test]"}, {"tests": "hatch test"}),
        (TESTS | {"pyproject.toml": '[tool.hatch.envs.default.scripts]\ntest = "pytest"'}, {"tests": "hatch run test"}),
        (TESTS | {"pyproject.toml": '[tool.pdm.scripts]\ntest = {cmd = "pytest"}'}, {"tests": "pdm run test"}),
        ({"Taskfile.yml": "tasks:\n  test:\n    cmds:\n      - go test ./...\n"}, {"tests": "task test"}),
    ],
)
def test_the_real_runner_is_detected(tmp_path, files, wanted):
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text, encoding="utf-8")
    git = Git(tmp_path, os.environ)
    git.text("init", "-q", "--template=")
    proposal = detect.propose(git, {"PATH": str(tmp_path)})
    assert {check.name: check.command for check in proposal.checks} == wanted
    assert all(check.folder == (check.name.rpartition(":")[0] or ".") for check in proposal.checks)
    assert bool(proposal.missing) == bool(wanted)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"source": "guessed"}, "source"),
        ({"checks": []}, "checks"),
        ({"Checks": []}, 'spelled "checks"'),
        ({"checks": [{"name": "a"}]}, "command"),
        ({"checks": [{"name": "a", "command": "x", "required": "false"}]}, "true or false"),
        ({"checks": [{"name": "a", "command": "x"}, {"name": "A", "command": "y"}]}, "same name"),
        ({"timeout_seconds": 0}, "timeout_seconds"),
        ({"working_directory": "a/../../b"}, "inside the checkout"),
    ],
)
def test_a_profile_that_cannot_be_understood_is_an_error_and_not_an_open_gate(change, problem):
    with pytest.raises(UsageError, match=problem):
        profiles.parse({"checks": [{"name": "a", "command": "x"}]} | change, "here")


def test_a_newcomer_is_offered_four_choices_and_the_saved_one_runs(user):
    user.preferences.unlink()
    assert user.call("run_profile").outcome == (1, "no_profile")
    offer = user.call("detect_profile").json
    assert [option["label"] for option in offer["options"]] == ["All detected", "Tests only", "Skip", "Customize"]
    assert user.call("detect_profile", "--save", "all", "--dry-run").outcome == (0, "dry_run")
    assert not user.preferences.exists()
    assert "unittest discover" in user.call("detect_profile", "--save", "tests", "--format", "text").stdout
    assert user.call("run_profile").outcome == (0, "passed")
    user.call("detect_profile", "--save", "skip")
    assert user.call("run_profile").outcome == (0, "skipped")


def test_a_task_that_was_passed_over_is_shown_with_the_reason(pr, user):
    pr.checkout.write("Makefile", "lint:\n\truff check --fix\n")
    passed_over = {"command": "make lint", "working_directory": ".", "why": "rewrites files"}
    assert user.call("detect_profile").json["passed_over"] == [passed_over]


def test_flags_customize_the_saved_profile_and_keep_what_they_do_not_know(user):
    user.configure(profiles={"ACME/Widgets": {"note": "mine", "checks": [{"name": "tests", "command": "true"}]}})
    flags = "--optional LINT --directory lint=shop --timeout 30 --timeout lint=90 --parallel"
    assert user.call("detect_profile", "--check", "lint=A=1 ruff check", *flags.split()).outcome == (0, "ok")
    saved = user.preferences.read_text()
    lint = {"name": "lint", "command": "A=1 ruff check", "required": False}
    assert json.loads(saved)["profiles"] == {
        "ACME/Widgets": {
            "note": "mine",
            "source": "customized",
            "working_directory": ".",
            "timeout_seconds": 30,
            "parallel": True,
            "checks": [
                {"name": "tests", "command": "true", "required": True},
                lint | {"working_directory": "shop", "timeout_seconds": 90},
            ],
        }
    }
    for bad in ("--check lint", "--remove nope", "--remove lint --remove tests", "--directory lint=x", "--timeout 0"):
        assert user.call("detect_profile", *bad.split()).exit_code == 2, bad
    assert user.preferences.read_text() == saved
