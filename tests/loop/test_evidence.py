"""`fixed` needs a change that touches the finding, and lasts only while that change does."""

from types import SimpleNamespace

import pytest

from loop_stories import fix_and_answer, new_head, push, step
from standin import shop
from standin.reviewers import CodeRabbit, Gemini, Issue
from sweeploop.loop.state import evidence, fixes
from sweeploop.loop.state.evidence import NamedPlace
from sweeploop.loop.state.items import Answer, Item
from sweeploop.loop.state.sources import Sources
from sweeploop.model import Finding

SEEN, FIXED, HEAD = "a" * 40, "b" * 40, "c" * 40
SEND = """\
const LIMIT = 5
const DELAY = 2

function send(url, body) {
  if (!url) {
    throw new Error('no url')
  }
  const size = body.length
  log(url)
  return post(url, body)
}

function parseKey(text) {
  return text
}
"""
FLAGGED = "  const size = body.length\n"
GUARD = "  if (!body) {\n    return null\n  }\n"
FINDING = Finding("f", "codex", "high", "Guard it", "See `config.js` too.", "send.js", 8, commit=SEEN)
FILES = {"send.js": SEND, "config.js": "retries = 1\n", "caller.js": "function run(b) {\n  send(u, b)\n}\n"}


def edit(old, new, path="send.js", files=FILES):
    assert old in files[path]
    return {**files, path: files[path].replace(old, new)}


def renamed(files):
    return {name.replace("send", "lib/post"): text for name, text in files.items()}


def scene(commits, head):
    """As without a checkout, so that a case costs no repository."""
    sources = Sources(None, None, "acme/widgets")
    sources.lines = lambda commit, path: commits[commit].get(path, "").splitlines()
    pull = SimpleNamespace(head=head, base="")
    return SimpleNamespace(sources=sources, pull=pull, pr=SimpleNamespace(pull=pull, files=tuple(commits[head])))


def found(files, reply="", where="", finding=FINDING):
    session = scene({SEEN: FILES, FIXED: files}, FIXED)
    return evidence.find(session, Item(finding, "open", 0), reply, NamedPlace.read(where, None))


OTHER_FUNCTION = edit("return text", "return Number(text)")
CALLER = edit("send(u, b)", "send(u, b ?? '')", "caller.js")
SEND_FUNCTION = SEND[SEND.index("function send") : SEND.index("function parseKey")]
EVIDENCE = {
    "its line": (edit("body.length", "body?.length"), "", "", True),
    "a line added to its function": (edit("  log(url)\n", "  log(url)\n  check(body)\n"), "", "", True),
    "a line taken from its function": (edit("  log(url)\n", ""), "", "", True),
    "its file deleted": ({"config.js": FILES["config.js"]}, "", "", True),
    "a file that the finding names": (edit("1", "2", "config.js"), "", "", True),
    "a file that the reply names": (CALLER, "Done in caller.js.", "", True),
    "a function that the reply names": (OTHER_FUNCTION, "`parseKey` checks it.", "", True),
    "a constant that the reply names": (edit("LIMIT = 5", "LIMIT = 6"), "`LIMIT` is higher.", "", True),
    "a commit that the reply names": (OTHER_FUNCTION, f"See {FIXED[:7]}.", "", True),
    "where, a file": (CALLER, "", ".\\caller.js", True),
    "where, a line": (OTHER_FUNCTION, "", "send.js:13-14", True),
    "nothing": (FILES, "Done in send.js.", "send.js", False),
    "another file": (CALLER, "Done.", "", False),
    "another function": (OTHER_FUNCTION, "`send` checks it.", "", False),
    "a new function right below": (edit("body)\n}\n", "body)\n}\nfunction b() {\n  c()\n}\n"), "", "", False),
    "a blank line": (edit("  log(url)\n", "  log(url)\n\n"), "", "", False),
    "a rename": (renamed(FILES), "", "", False),
    "its function moved": ({**FILES, "send.js": SEND_FUNCTION + SEND.replace(SEND_FUNCTION, "")}, "", "", False),
    "where, an unchanged file": (CALLER, "", "config.js", False),
    "where, an unchanged function": (edit("LIMIT = 5", "LIMIT = 6"), "", "send.js:14", False),
    "where, outside the repository": (CALLER, "", "../caller.js", False),
    "a commit to another file": (CALLER, f"See {FIXED[:7]}.", "", False),
}


@pytest.mark.parametrize(("files", "reply", "where", "counts"), EVIDENCE.values(), ids=EVIDENCE)
def test_only_a_change_that_is_pointed_at_is_evidence(files, reply, where, counts):
    assert (found(files, reply, where) is not None) == counts


def test_outside_a_function_a_neighbouring_line_is_no_evidence_but_an_insertion_is():
    finding = FINDING._replace(line=1)
    assert not found(edit("DELAY = 2", "DELAY = 3"), finding=finding)
    assert found(edit("const DELAY", "assert(LIMIT)\nconst DELAY"), finding=finding)


def test_the_comment_above_a_function_is_part_of_it():
    documented = edit("function send", "/**\n * Posts it.\n */\nfunction send")
    assert found(documented, finding=FINDING._replace(line=4))
    session = scene({SEEN: documented, FIXED: edit("return post", "return await post", files=documented)}, FIXED)
    assert evidence.find(session, Item(FINDING._replace(line=5), "open", 0))


NOTE = "  // The body may be null, and then we return nothing.\n"
GUARDED = edit(FLAGGED, GUARD + FLAGGED)
REPLACED = edit("body.length", "sizeOf(body)")
BOTH = edit("log(url)", "log(masked(url))", files=REPLACED)
LATER = {
    "a guard reverted": (GUARDED, FILES, True),
    "reverted, in a renamed file": (GUARDED, renamed(FILES), True),
    "reverted, beside other work": (GUARDED, edit("log(url)", "debug(url)"), True),
    "a line reverted": (REPLACED, OTHER_FUNCTION, True),
    "one of two neighbours reverted": (BOTH, edit("log(url)", "log(masked(url))"), True),
    "a removal reverted": (edit(FLAGGED, ""), FILES, True),
    "reverted in the file it names": (edit("1", "2", "config.js"), FILES, True),
    "a deleted file restored": ({"config.js": FILES["config.js"]}, FILES, True),
    "a guard commented out": (GUARDED, edit(FLAGGED, GUARD.replace("  ", "  // ") + FLAGGED), True),
    "only its comment is left": (edit(FLAGGED, NOTE + GUARD + FLAGGED), edit(FLAGGED, NOTE + FLAGGED), True),
    "a line reverted, and indented anew": (REPLACED, edit("  ", "\t"), True),
    "a guard reverted, and indented anew": (GUARDED, edit("  ", "\t"), True),
    "a guard reverted, and other work in its place": (GUARDED, edit(FLAGGED, "  count()\n" + FLAGGED), True),
    "a comment reverted": (edit(FLAGGED, NOTE + FLAGGED), FILES, True),
    "kept, and indented anew": (GUARDED, edit("  ", "\t", files=GUARDED), False),
    "an indentation kept": (edit(FLAGGED, "  " + FLAGGED), edit(FLAGGED, "  " + FLAGGED, files=OTHER_FUNCTION), False),
    "a guard became a call": (GUARDED, edit(FLAGGED, "  requireSome(body)\n" + FLAGGED), False),
    "a guard gave way to a new line": (GUARDED, edit("body.length", "body?.length"), False),
    "a line gave way to a guard": (REPLACED, GUARDED, False),
    "the other neighbour reverted": (BOTH, REPLACED, False),
    "kept, in a renamed file": (GUARDED, renamed(GUARDED), False),
    "reworded": (REPLACED, edit("body.length", "count(body)"), False),
    "moved up and reworded": (GUARDED, edit("  if (!url)", "  if (body == null) return null\n  if (!url)"), False),
    "moved to the caller": (GUARDED, edit("  send(", f"{GUARD}  send(", "caller.js"), False),
    "the file deleted": (GUARDED, {"config.js": FILES["config.js"]}, False),
}


@pytest.mark.parametrize(("fixed", "later", "is_dropped"), LATER.values(), ids=LATER)
def test_a_fix_is_dropped_only_when_the_place_is_as_it_was_and_the_fix_is_nowhere(fixed, later, is_dropped):
    answer = Answer("fixed", "", 0, FIXED, found(fixed).proof)
    session = scene({SEEN: FILES, FIXED: fixed, HEAD: later}, HEAD)
    assert fixes.dropped(session.sources, session.pr, FINDING, answer) == is_dropped


def test_a_where_that_only_repeats_the_file_leaves_the_findings_own_change_watched():
    larger = edit("return text", "return Number.parseInt(text.trim(), 10) + LIMIT", files=REPLACED)
    assert found(larger, where="send.js").proof["line"] == FINDING.line


def test_a_fix_whose_commit_cannot_be_read_any_more_is_not_called_dropped():
    answer = Answer("fixed", "", 0, FIXED, found(GUARDED).proof)
    session = scene({SEEN: FILES, FIXED: {}, HEAD: GUARDED}, HEAD)
    assert not fixes.dropped(session.sources, session.pr, FINDING, answer)


def test_next_names_what_a_push_left_untouched_and_a_refusal_says_how_to_point(github, pr, codex, user):
    first, second = user.findings()
    shop.fix(pr.checkout, ("shop/storage.py", 7))
    pr.checkout.write("shop/files.py", "ENCODING = 'utf-8'\n")
    push(user)
    assert (step(user)["findings"], step(user)["untouched"]) == ([first["id"], second["id"]], [second["id"]])
    writes = len(github.writes)
    refused = user.answer([first, second]).json
    assert [entry["id"] for entry in refused["refused"]] == [second["id"]] and '"where"' in refused["message"]
    assert len(github.writes) == writes
    rules = ("--reply", f"{first['id']} fixed|Done.", "--reply", f"{second['id']} fixed where=shop/files.py:1|Here.")
    assert user.call("answer_findings", *rules).outcome == (0, "ok")
    assert all(thread.resolved for thread in codex.threads)


def test_a_fix_is_refused_while_more_of_it_is_unpushed_or_uncommitted(pr, codex, user):
    findings = user.findings()
    shop.fix(pr.checkout)
    push(user)
    pr.checkout.replace("shop/storage.py", "utf-8", "utf-8-sig")
    assert "not committed" in user.answer(findings).json["message"]
    pr.checkout.commit()
    assert "not pushed" in user.answer(findings).json["message"]


def test_a_head_older_than_the_findings_commit_is_no_fix(pr, user):
    older = pr.head
    shop.fix(pr.checkout)
    push(user)
    Gemini(pr).review(Issue("shop/storage.py", 7, "Name the encoding once"))
    findings = user.findings()
    pr.checkout.git("reset", "-q", "--hard", older)
    pr.checkout.git("push", "-q", "--force")
    assert user.answer(findings).outcome == (1, "refused")


def test_a_late_review_of_an_old_head_is_answered_only_where_the_push_touched_it(pr, codex, user):
    old = pr.head
    fix_and_answer(user, ("shop/storage.py", 7), ("shop/storage.py", 12))
    gemini = Gemini(pr)
    gemini.review(Issue("shop/billing.py", 7, "Name the encoding"), commit=old)
    assert step(user)["action"] == "fix"
    gemini.review(Issue("shop/storage.py", 7, "Name the encoding"), commit=old)
    assert (step(user)["action"], len(step(user)["findings"])) == ("answer", 1)


def test_a_finding_that_names_no_commit_is_held_to_the_head_of_its_time(pr, user):
    shop.fix(pr.checkout, ("shop/storage.py", 7))
    push(user)
    pr.review("maintainer", "Please name the encoding in shop/storage.py.").commit = None
    findings = user.findings("--humans")
    new_head(pr)
    assert user.answer(findings, "fixed", "Done.", "--humans", "--dry-run").outcome == (1, "refused")
    pr.push({"shop/storage.py": pr.read("shop/storage.py").replace('"w"', '"w", encoding="utf-8"')})
    assert user.answer(findings, "fixed", "Done.", "--humans", "--dry-run").outcome == (0, "dry_run")


@pytest.mark.parametrize("how", ["revert and rename", "force-push"])
def test_a_fix_that_was_dropped_is_open_again_on_any_machine(pr, codex, user, new_user, how):
    original, text = pr.head, pr.read("shop/storage.py")
    fix_and_answer(user)
    if how == "force-push":
        pr.push({"more.txt": "x\n"}, onto=original)
    else:
        pr.checkout.git("mv", "shop/storage.py", "shop/orders.py")
        pr.checkout.write("shop/orders.py", text)
        push(user)
    for findings in (user.findings(), new_user().findings("--pr", pr.url)):
        assert ["no longer" in finding["reopened"] for finding in findings] == [True, True]
    assert user.answer(findings).outcome == (1, "refused")


def test_a_fix_that_was_rebased_or_reworded_stays_fixed(pr, codex, user):
    original = pr.head
    fix_and_answer(user)
    pr.push({"shop/storage.py": pr.read("shop/storage.py").replace('"utf-8"', "UTF8")}, onto=original)
    assert user.findings() == []


def test_a_finding_that_is_raised_again_needs_a_new_change(pr, user):
    rabbit, nit = CodeRabbit(pr), Issue("shop/reports.py", 7, "Lock the report")
    rabbit.asleep = True
    rabbit.nitpick(nit)
    fix_and_answer(user)
    rabbit.nitpick(nit)
    (finding,) = user.findings()
    new_head(pr)
    assert "raised it again" in finding["reopened"] and user.answer([finding]).outcome == (1, "refused")
    pr.push({"shop/reports.py": pr.read("shop/reports.py").replace("with open", "with lock, open")})
    assert user.answer([finding]).outcome == (0, "ok")


def test_what_a_merge_of_the_base_brought_is_no_fix(pr, user):
    Gemini(pr).review(Issue("shop/billing.py", 18, "Round the total", "prices.py returns a float."))
    findings = user.findings()
    pr.move_base({"shop/prices.py": shop.BASE["shop/prices.py"] + "\n\nVAT = 20\n"})
    pr.checkout.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
    pr.checkout.push()
    assert user.answer(findings).outcome == (1, "refused")


def test_after_a_maintainers_reply_the_same_change_is_not_the_fix_again(pr, codex, user):
    fix_and_answer(user)
    codex.threads[0].reply("maintainer", "This is not fixed.")
    (finding,) = user.findings()
    assert "answer agreed" in user.answer([finding], "fixed", "It is now.").json["message"]
    assert (
        user.call("answer_findings", "--reply", f"{finding['id']} fixed where=shop/storage.py:7|Here.").exit_code == 0
    )
