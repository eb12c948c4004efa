"""A private clone has the commit, and nothing done in it reaches the checkout that it came from."""

from standin.repository import Checkout
from sweeploop import clones
from sweeploop.git import Git


def test_a_clone_shares_no_stash_or_refs_and_has_all_of_a_sparse_checkout(pr, tmp_path):
    ours = pr.checkout
    ours.write("README.md", "An afternoon's work.\n")
    ours.git("stash", "-q")
    ours.git("sparse-checkout", "set", "tests")
    refs = ours.git("for-each-ref")
    clone = clones.make(Git(ours.root, ours.env), tmp_path / "clone", pr.head)
    assert (clone.root / "shop" / "storage.py").exists() and clone.text("status", "--porcelain") == ""
    assert clone.run("stash", "pop").code and clone.text("remote") == ""
    clone.text("branch", "-D", pr.branch)
    assert ours.git("for-each-ref") == refs and clones.source_of(clone) == ours.root


def test_a_clone_that_pushes_has_the_remotes_and_identity_of_a_shallow_checkout(pr, tmp_path):
    ours = Checkout(tmp_path / "shallow", pr.checkout.env)
    pr.checkout.git("clone", "-q", "--depth=1", "-b", pr.branch, "git@github.com:acme/widgets.git", str(ours.root))
    ours.git("config", "user.name", 'A "quoted" \\ name')
    clone = clones.make(Git(ours.root, ours.env), tmp_path / "clone", pr.head, pushes=True)
    clone.text("commit", "--allow-empty", "-m", "Fix")
    clone.text("push", "origin", f"HEAD:{pr.branch}")
    assert pr.remote_head == clone.head() and clone.text("config", "user.name") == 'A "quoted" \\ name'
