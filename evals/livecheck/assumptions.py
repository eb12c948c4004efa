"""What the stand-in assumes about GitHub, in the order in which it is checked.

Each function's docstring is the assumption, as the report prints it. Each sets up what it needs, so that one
that fails does not take the next with it.
"""

from __future__ import annotations

from collections.abc import Callable

from livecheck.scene import NotChecked, Scene, expect
from sweeploop.clock import iso
from sweeploop.github import (
    account,
    actions,
    checks,
    lookup,
    rest_snapshot,
    review_requests,
    search,
    snapshot,
    values,
    writes,
)
from sweeploop.github.transport import HttpRequest
from sweeploop.model import MAX_BODY_BYTES, Check

Assumption = Callable[[Scene], None]
ALL: list[Assumption] = []
# What one account on one repository cannot bring about, or should not.
OUT_OF_REACH = (
    "throttling, timeouts and server errors",
    "workflow reruns, and other apps' check runs",
    "forks, merge queues and branch rules",
    "app and Actions tokens",
    "review requests, other than to a bot that --reviewer names",
)
_SUBMITTED = {"event": "COMMENT", "body": "A review by the live check."}


def assumed(check: Assumption) -> Assumption:
    ALL.append(check)
    return check


@assumed
def same_viewer(scene: Scene) -> None:
    """GraphQL and REST name the token's account alike."""
    expect("the login", account.through_rest(scene.client).login, scene.login)


@assumed
def dated_answers(scene: Scene) -> None:
    """Each answer is dated, by the clock that dates comments."""
    posted = values.moment(scene.comment("What time is it?")["created_at"])
    expect("within 5 seconds", abs(scene.client.now() - posted) <= 5, True)


@assumed
def whole_snapshot(scene: Scene) -> None:
    """Our query is valid, and gives the head, the branch and the files."""
    pr = scene.read()
    found = (pr.pull.head, pr.pull.head_branch, pr.files, pr.gaps)
    expect("head, branch, files and gaps", found, (scene.git.head(), scene.branch, (scene.file,), ()))


@assumed
def found_by_branch(scene: Scene) -> None:
    """A branch leads to its pull request, through GraphQL and through REST."""
    found = lookup.by_branch(scene.client, scene.place.repo, scene.branch, scene.branch)
    expect("GraphQL", [each.ref.number for each in found], [scene.pr.number])
    owner = scene.place.repo.partition("/")[0]
    listed = scene.client.get(f"{scene.repo}/pulls?state=all&head={owner}:{scene.branch}")
    expect("REST", [each["number"] for each in listed], [scene.pr.number])


@assumed
def missing_is_not_found(scene: Scene) -> None:
    """A pull request that does not exist is NOT_FOUND, and no other error."""
    missing = scene.pr._replace(number=999_999_999)
    expect("the status", scene.refusal(lambda: snapshot.Reader(scene.client).read(missing)), 404)


@assumed
def whole_round(scene: Scene) -> None:
    """A round works: a finding is read, fixed, checked, pushed, answered and resolved, with one receipt."""
    text = "Pass an encoding to `open`."
    scene.review(text, "open(path)", **_SUBMITTED)
    scene.configure(reviewers=["live-check"], bots={"live-check": {"user": scene.login}})
    scene.run("loop_status", "--start")
    findings = scene.run("fetch_threads")["findings"]
    ours = [finding for finding in findings if finding.get("path") == scene.file]
    expect("the flagged lines", [finding["line"] for finding in ours], [scene.line_of("open(path)")])
    head = scene.commit(scene.code().replace("open(path)", 'open(path, encoding="utf-8")'), "Pass an encoding")
    expect("a push before the checks", scene.run("push_verified")["status"], "unverified")
    expect("the checks", scene.run("run_profile")["status"], "passed")
    scene.run("push_verified")
    scene.eventually("the head", lambda: scene.read().pull.head, head)
    answer = {"id": ours[0]["id"], "decision": "fixed", "reply": "It has an encoding now."}
    for _ in range(2):
        scene.run("answer_findings", given={"answers": [answer]})
    thread = scene.thread(text)
    expect("replies and resolution", (len(thread.comments) - 1, thread.resolved), (1, True))
    scene.run("post_receipt")
    scene.run("post_receipt", "--finish")
    marked = [comment for comment in scene.read().comments if comment.mine and "<!-- sweeploop" in comment.body]
    expect("receipts", len(marked), 1)


@assumed
def bot_answers(scene: Scene) -> None:
    """The bot of --reviewer takes our request, and we recognise its review of the head."""
    if scene.reviewer is None:
        raise NotChecked("Pass --reviewer NAME.")
    scene.configure(reviewers=[scene.reviewer])
    asked = scene.run("request_rereview")
    if asked["status"] == "waiting":  # it began by itself, when the pull request was opened
        scene.run("wait_review", "--timeout", "1200")
        asked = scene.run("request_rereview")
    if asked["status"] == "already_reviewed":
        raise NotChecked("It reviewed the head without being asked. Turn its automatic reviews off.")
    expect(f"the request ({asked['message']})", asked["status"], "requested")
    waited = scene.run("wait_review", "--timeout", "1200")
    expect(f"the wait ({waited['message']})", waited["status"], "ready")


@assumed
def bot_reactions(scene: Scene) -> None:
    """GraphQL names a bot as the user of its reaction. Codex's thumbs-up depends on it."""
    listed = scene.client.get_all(f"{scene.issue}/reactions")
    by_bots = {values.author(each["user"]).login for each in listed if each["user"]["login"].endswith("[bot]")}
    if not by_bots:
        raise NotChecked("No bot has reacted to the description.")
    named = {reaction.author.login for reaction in scene.read().reactions}
    expect("bots that GraphQL does not name", sorted(by_bots - named), [])


@assumed
def hidden_markers(scene: Scene) -> None:
    """A comment comes back as it was sent, hidden text included, with REST's id and as our own."""
    body = 'Text, é and 日本語.\n\n<!-- live-check {"a":"<b>"} -->'
    posted = scene.comment(body)
    found = [(each.body, each.mine) for each in scene.read().comments if each.id == posted["id"]]
    expect("the comment", found, [(body, True)])


@assumed
def long_comment(scene: Scene) -> None:
    """A comment may be as long as our longest."""
    body = f"A long comment.\n\n<!-- {'x' * (MAX_BODY_BYTES - 30)} -->"
    expect("its length", len(scene.comment(body)["body"]), len(body))


@assumed
def edits_are_dated(scene: Scene) -> None:
    """An edit is dated, and `since` goes by it."""
    posted = scene.comment("Before.")
    scene.clock.sleep(3)
    writes.edit_comment(scene.client, scene.pr, posted["id"], "After.")
    (found,) = [each for each in scene.read().comments if each.id == posted["id"]]
    expect("edited after it was written", found.updated_at > found.created_at, True)
    recent = scene.client.get_all(f"{scene.issue}/comments?since={iso(found.created_at + 2)}")
    expect("listed", posted["id"] in [each["id"] for each in recent], True)


@assumed
def etags(scene: Scene) -> None:
    """An unchanged list answers 304, and a changed one does not."""
    path = f"{scene.issue}/comments?per_page=100"
    etag = scene.client.get_if_changed(path, None).etag
    expect("unchanged", scene.client.transport.send(HttpRequest("GET", path, etag=etag)).status, 304)
    scene.comment("Something new.")
    scene.eventually("changed", lambda: scene.client.get_if_changed(path, etag).value is not None, True)


@assumed
def paging(scene: Scene) -> None:
    """A REST list says in `Link` whether it has more."""
    scene.comment("One.")
    scene.comment("Two.")
    pages = [scene.client.get_if_changed(f"{scene.issue}/comments?per_page={size}", None) for size in (1, 100)]
    expect("a next page", [page.has_next for page in pages], [True, False])


@assumed
def reactions_as_locks(scene: Scene) -> None:
    """A reaction is 201 when new and 200 when it was there, so it can be a lock."""
    target = scene.comment("React to this.")["id"]
    first, second = (writes.react(scene.client, scene.pr, target) for _ in range(2))
    expect("new, new again, the same", (first[1], second[1], first[0] == second[0]), (True, False, True))
    writes.unreact(scene.client, scene.pr, target, first[0])
    expect("new after its removal", writes.react(scene.client, scene.pr, target)[1], True)


@assumed
def ranges(scene: Scene) -> None:
    """A thread's `line` is the last of its range, and it knows its commit and its review."""
    review = scene.review("A range.", "return total", lines=2, **_SUBMITTED)
    thread, last = scene.thread("A range."), scene.line_of("return total")
    found = (thread.start_line, thread.line, thread.commit, thread.review_id)
    expect("lines, commit and review", found, (last - 1, last, scene.git.head(), review["id"]))


@assumed
def outside_the_diff(scene: Scene) -> None:
    """One comment outside the diff makes the whole review 422, and nothing of it stays."""
    before = len(scene.own_reviews())
    stray = [{"path": scene.file, "line": 5000, "side": "RIGHT", "body": "Too far down."}]
    expect("the status", scene.refusal(lambda: scene.review("", "def mean", comments=stray, **_SUBMITTED)), 422)
    expect("reviews", len(scene.own_reviews()), before)


@assumed
def no_own_approval(scene: Scene) -> None:
    """An author cannot approve their own pull request."""
    request = {"event": "APPROVE", "body": "Approved."}
    expect("the status", scene.refusal(lambda: scene.client.write("POST", f"{scene.pull}/reviews", request)), 422)


@assumed
def replies(scene: Scene) -> None:
    """A reply joins its thread inside an empty review, which we do not count as a review."""
    scene.review("Reply to this.", "def mean", **_SUBMITTED)
    pr, before = scene.read(), len(scene.own_reviews())
    writes.reply(scene.client, pr, scene.thread("Reply to this."), "A reply.")
    expect("the thread", [each.body for each in scene.thread("Reply to this.").comments[1:]], ["A reply."])
    added = scene.own_reviews()[before:]
    expect("new reviews", [(each["body"], each["state"]) for each in added], [("", "COMMENTED")])
    counted = [sum(review.mine for review in each.reviews) for each in (pr, scene.read())]
    expect("reviews that count", counted[1], counted[0])


@assumed
def resolving(scene: Scene) -> None:
    """Threads resolve in one call, twice without harm, and say who resolved them."""
    texts = ("Resolve this.", "And this.")
    for text in texts:
        scene.review(text, "def read", **_SUBMITTED)
    threads = [scene.thread(text) for text in texts]
    expect("may resolve", all(thread.can_resolve for thread in threads), True)
    for _ in range(2):
        writes.resolve(scene.client, threads)
    for thread in map(scene.thread, texts):
        expect("resolved, by", (thread.resolved, thread.resolved_by.login), (True, scene.login))


@assumed
def drafts(scene: Scene) -> None:
    """A draft review shows as ours, hides its comments, and blocks a second draft and any reply."""
    scene.review("Published.", "def read", **_SUBMITTED)
    thread, draft = scene.thread("Published."), scene.review("Not yet.", "def mean")
    try:
        pr = scene.read()
        shown = any(each.comments[0].body == "Not yet." for each in pr.threads)
        expect("a draft, and its comment shown", (pr.has_draft_review, shown), (True, False))
        expect("a second draft", scene.refusal(lambda: scene.review("Nor this.", "def mean")), 422)
        expect("a reply", scene.refusal(lambda: writes.reply(scene.client, pr, thread, "Swallowed?")), 422)
    finally:
        scene.client.write("DELETE", f"{scene.pull}/reviews/{draft['id']}")


@assumed
def moved_and_changed_lines(scene: Scene) -> None:
    """After a push, a thread follows a line that moved, loses one that changed, and keeps its first commit."""
    scene.review("This moves.", "return file", **_SUBMITTED)
    scene.review("This changes.", "total = sum", **_SUBMITTED)
    before, line = scene.git.head(), scene.line_of("return file")
    scene.push("# One more line.\n" + scene.code().replace("sum(numbers)", "sum(numbers, 0)"))
    scene.eventually("the moved line", lambda: scene.thread("This moves.").line, line + 1)
    changed = scene.thread("This changes.")
    expect("outdated, line and commit", (changed.outdated, changed.line, changed.commit), (True, None, before))


@assumed
def pushes_are_dated(scene: Scene) -> None:
    """A push is listed with its time, and `refs/pull/N/head` follows it."""
    head = scene.push(scene.code() + "# The end.\n")
    scene.eventually(
        "its time is known", lambda: bool(review_requests.pushes(scene.client, scene.read().pull).head), True
    )
    ref = f"refs/pull/{scene.pr.number}/head"
    scene.eventually(ref, lambda: scene.git.text("ls-remote", "origin", ref)[: len(head)], head)


@assumed
def statuses(scene: Scene) -> None:
    """A commit status is among the head's checks, and a later one replaces it."""
    path = f"{scene.repo}/statuses/{scene.git.head()}"
    for state in ("pending", "failure"):
        scene.client.write("POST", path, {"context": "live-check", "state": state, "description": "Made up."})

    def conclusions() -> list[str | None]:
        return [check.conclusion for check in scene.read().checks if check.name == "live-check"]

    scene.eventually("its conclusions", conclusions, ["failure"])


@assumed
def actions_jobs(scene: Scene) -> None:
    """An Actions job knows its workflow and its run, and its log is under its check run's id."""

    def jobs() -> list[Check]:
        return [check for check in scene.read().checks if check.app == checks.ACTIONS and check.id]

    def ended() -> list[Check]:
        return [job for job in jobs() if job.conclusion in ("success", "failure")]

    scene.clock.sleep(15)  # for the last push to start them
    if not jobs():
        raise NotChecked("The repository has no workflow that runs on pull requests.")
    scene.eventually("a job has ended", lambda: bool(ended()), True)
    job = ended()[0]
    expect("a workflow and a run", (bool(job.workflow), bool(job.run_id)), (True, True))
    scene.eventually("a log", lambda: bool(actions.job_log(scene.client, scene.place.repo, job)), True)


@assumed
def mergeability(scene: Scene) -> None:
    """GitHub soon works out that a new file conflicts with nothing."""
    scene.eventually("conflicts", lambda: scene.read().pull.conflicts, False)


@assumed
def rest_agrees(scene: Scene) -> None:
    """REST, which we fall back on, shows the same comments, reviews and threads as GraphQL."""
    readings = (scene.read(), rest_snapshot.read(scene.client, scene.pr))
    for part in ("comments", "reviews"):
        graphql, rest = ({each.id for each in getattr(pr, part) if each.mine} for pr in readings)
        expect(f"the ids of our {part}", rest, graphql)
    graphql, rest = ({(each.comments[0].id, each.line, each.commit) for each in pr.threads} for pr in readings)
    expect("the threads", rest, graphql)


@assumed
def searching(scene: Scene) -> None:
    """Search finds the account's open pull request."""
    terms = f"is:pr is:open author:@me repo:{scene.place.repo}"

    def is_found() -> bool:
        return scene.pr.number in [pr.pull.ref.number for pr in search.pulls(scene.client, terms)]

    scene.eventually("found", is_found, True)
