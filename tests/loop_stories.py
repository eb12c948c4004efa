"""Steps that the loop's tests share."""

from standin import shop


def step(user, *args):
    return user.call("loop_status", *args).json["next"]


def fetch(user, *args):
    return user.call("fetch_threads", *args).json


def states(result):
    return {reviewer["name"]: reviewer["state"] for reviewer in result["reviewers"]}


def verified_commit(user):
    """Commits the checkout's edits, having passed a check that costs nothing."""
    user.configure(check="exit 0")
    commit = user.checkout.commit()
    assert user.call("run_profile").outcome == (0, "passed")
    return commit


def push(user):
    commit = verified_commit(user)
    assert user.call("push_verified").outcome == (0, "pushed")
    return commit


def fix_and_answer(user, *places):
    """The first half of a round."""
    findings = user.findings()
    shop.fix(user.checkout, *places)
    push(user)
    assert user.answer(findings).outcome == (0, "ok")


def ask_and_wait(user):
    assert user.call("request_rereview").outcome == (0, "requested")
    assert user.call("wait_review", "--timeout", 300).outcome == (0, "ready")


def receipt(pr):
    (body,) = [comment.body for comment in pr.comments if "sweeploop:receipt" in comment.body]
    return body


def new_head(pr, number=1):
    """A push that is not the loop's."""
    return pr.push({"notes.txt": f"Revision {number}.\n"})
