"""A pass is about the commit: the checks see nothing of the folder that a fresh clone would lack."""

import os
import subprocess
import sys

import pytest

from standin.repository import Checkout

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the checks use a POSIX shell")


@pytest.fixture
def work(pr, codex, user):
    pr.checkout.write(".git/info/exclude", "lib/\n.env\nnode_modules/\n.venv/\ndist/\n")
    return pr.checkout


def check(user, command):
    user.configure(check=command)
    return user.call("run_profile").json


def test_a_folder_that_is_the_commit_is_checked_in_place_and_once(user, work):
    work.write(".env", "LOCAL=1\n")
    user.call("loop_status", "--start")
    work.write("shop/new.py", "import os\nos.environ['.env']\n")
    assert "left_out" not in check(user, "pwd >> ~/runs")
    work.commit()
    assert user.call("run_profile").json["next"]["action"] == "push"
    assert (user.home / "runs").read_text() == f"{work.root}\n"


def hide_an_edit(work):
    work.git("update-index", "--assume-unchanged", "README.md")
    work.write("README.md", "hidden\n")


def hide_a_mode(work):
    work.git("config", "core.fileMode", "false")
    (work.root / "README.md").chmod(0o755)


def rely_on_an_empty_folder(work):
    (work.root / "uploads").mkdir()
    work.write("shop/new.py", "FOLDER = 'uploads'\n")


@pytest.mark.parametrize(
    ("spoil", "command", "named"),
    [
        (lambda work: work.write("shop/lib/db.py", ""), "test -e shop/lib/db.py", "shop/lib/"),
        (hide_an_edit, "grep -q hidden README.md", "README.md"),
        (hide_a_mode, "test -x README.md", "README.md"),
        (rely_on_an_empty_folder, "test -d uploads", "uploads/"),
    ],
)
def test_what_a_fresh_clone_would_lack_cannot_make_the_checks_pass(user, work, spoil, command, named):
    user.call("loop_status", "--start")
    spoil(work)
    assert subprocess.run(command, shell=True, cwd=work.root).returncode == 0
    result = check(user, command)
    assert (result["status"], result["left_out"]) == ("failed", [named])
    assert "commit alone" in result["warnings"][0]["message"]


def test_an_ignored_file_that_the_commit_names_is_left_out_even_without_a_run(user, work):
    work.write("shop/lib/db.py", "")
    work.write("shop/new.py", "from shop.lib import db\n")
    work.commit()
    assert check(user, "test -e shop/lib/db.py")["status"] == "failed"


def test_a_new_file_in_an_old_ignored_folder_can_be_added_and_its_neighbours_cannot(user, work):
    work.write("lib/private.py", "MINE = 1\n")
    user.configure(check="true")
    user.call("loop_status", "--start")
    work.write("lib/db.py", "")
    work.git("add", "-f", "lib")
    assert "Commit lib/db.py. " in user.call("run_profile").json["next"]["reason"]


def test_a_submodule_counts_as_committed_and_its_commit_must_be_published(user, work):
    inner = Checkout(work.root / "money", work.env)
    work.git("init", "-q", "money")
    inner.write("rate", "old\n")
    inner.commit()
    work.commit()
    work.push()
    user.call("loop_status", "--start")
    inner.write("rate", "new\n")
    assert "old" in check(user, "cat money/rate && grep -q new money/rate")["checks"][0]["tail"]
    inner.commit()
    assert user.call("run_profile", "--commit", "Bump").outcome == (0, "passed")
    assert "none of its remotes" in user.call("push_verified").json["message"]


def test_dependencies_are_borrowed_but_the_projects_own_code_is_the_commits(user, work):
    work.write("packages/core/index.js", "committed\n")
    work.write("src/app/__init__.py", "WHOSE = 'committed'\n")
    work.commit()
    work.write("node_modules/left-pad/index.js", "borrowed\n")
    (work.root / "node_modules" / "@acme").mkdir()
    (work.root / "node_modules" / "@acme" / "core").symlink_to("../../packages/core")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", work.root / ".venv"], check=True)
    packages = next(work.root.glob(".venv/lib/*/site-packages"))
    (packages / "app.pth").write_text(f"{work.root / 'src'}\nimport __editable___shop_finder\n")
    (packages / "__editable___shop_finder.py").write_text(
        "import importlib.util, sys\nclass Finder:\n  def find_spec(self, name, *_):\n    if name == 'mapped':\n"
        f"      return importlib.util.spec_from_file_location(name, '{work.root}/src/app/__init__.py')\n"
        "sys.meta_path.append(Finder())\n"
    )
    work.write("dist/built.js", "the user's build\n")
    work.write("packages/core/index.js", "unfinished\n")
    work.write("src/app/__init__.py", "WHOSE = 'unfinished'\n")
    work.write("../library/index.js", "a neighbour\n")
    user.call("loop_status", "--start")
    seen = check(
        user,
        "test -e ../library/index.js &&"
        f"cat node_modules/*/index.js node_modules/@acme/core/index.js {work.root}/packages/core/index.js dist/*;"
        ".venv/bin/python -Bc 'import app, mapped; print(app.WHOSE, mapped.WHOSE)'; echo $UV_NO_SYNC;"
        "rm -r node_modules/* dist/*; false",
    )
    assert seen["checks"][0]["tail"] == "borrowed\ncommitted\ncommitted\nthe user's build\ncommitted committed\n1"
    assert work.read("node_modules/left-pad/index.js") and work.read("dist/built.js")


def test_a_check_that_installs_the_project_leaves_the_users_environment_leading_to_their_checkout(user, work):
    written = (".venv/lib/python3/site-packages/app.pth", ".venv/bin/app")
    for path in (*written, "mine.txt"):
        work.write(path, "")
    user.call("loop_status", "--start")
    assert check(user, f"pwd | tee {' '.join(written)}; chmod +x .venv/bin/app")["left_out"] == ["mine.txt"]
    assert [work.read(path) for path in written] == [f"{work.root}\n"] * 2
    assert os.access(work.root / ".venv/bin/app", os.X_OK)


def test_maven_builds_afresh_and_pnpm_is_kept_out_of_the_users_packages(user, work):
    work.write(".git/info/exclude", "target/\nnode_modules/\n")
    for path in ("target/maven-status/list", "target/classes/mine.txt", "node_modules/.pnpm/lock.yaml", "mine.txt"):
        work.write(path, "")
    user.call("loop_status", "--start")
    seen = check(user, "ls target/classes 2>&-; echo $pnpm_config_verify_deps_before_run; false")
    assert seen["checks"][0]["tail"] == "false"


def test_reading_and_checking_write_nothing_to_the_repository_even_if_it_is_sparse(user, work):
    def contents():
        return {path: path.read_bytes() for path in (work.root / ".git").rglob("*") if path.is_file()}

    work.git("sparse-checkout", "set", "shop")
    before = contents()
    user.call("loop_status", "--start")
    work.write("data/customers.dump", os.urandom(100).hex())
    work.write("shop/prices.py", "FIXED = True\n")
    assert check(user, "true")["next"]["action"] == "commit"
    assert len(user.findings()) == 2 and contents() == before
