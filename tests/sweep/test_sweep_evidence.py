"""What the sweep reports by itself: shared shapes, what a fix replaced, copies, and places that a comment names."""

import pytest
from sweep_scenes import high, swept, write

from sweeploop import patches
from sweeploop.sweep import shared, sweep

OPENS = """
    def load(path):
        with open(path) as file:  FLAG
            return file.read()

    def save(path, text):
        with open(  FLAG
            path, "w"
        ) as file:
            file.write(text)

    def log(target):
        return open(target, "a")  SIBLING

    def logo(path):
        return open(path, "rb")

    def terms(path):
        return open(path, encoding="utf-8"), archive.open(path)

    def open(path): ...
"""
ENCODING = "`open()` uses the locale's codec. Pass `encoding=`."


@pytest.mark.parametrize("body", [ENCODING, "Le codage dépend de la machine."], ids=["quoted", "unquoted"])
def test_the_shape_that_two_sites_share_is_found_and_can_be_read(tmp_path, body):
    result, expected = swept(tmp_path, {"a.py": OPENS}, body)
    assert (result["status"], result["pattern"], high(result)) == ("found", "`open(…)`", expected)
    assert (result["siblings"][0]["code"], result["siblings"][0]["why"]) == (
        'return open(target, "a")',
        "also `open(…)`",
    )


def test_crlf_and_a_byte_order_mark_change_nothing(tmp_path):
    plain, _ = swept(tmp_path, {"a.py": OPENS}, ENCODING)
    file = tmp_path / "a.py"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert sweep([{"id": "c1", "findings": plain["findings"]}], tmp_path, ["a.py"]).sweeps == [plain]


SHARED = {
    "`shell=True` lets the name inject a command.": """
        subprocess.run(command, shell=True)  FLAG
        subprocess.run(other, check=True, shell=True)  FLAG
        subprocess.run(third, shell=True)  SIBLING
        subprocess.run(command, shell=False)
        subprocess.run(["ls"])
    """,
    "The key is interpolated into what `execute` runs.": """
        db.execute(f"SELECT * FROM a WHERE id = {key}")  FLAG
        db.execute("SELECT * FROM b WHERE id = " + key)  FLAG
        db.execute(f"DELETE FROM b WHERE id = {name}")  SIBLING
        db.execute("SELECT * FROM a")
    """,
    "Not every server sends this key.": """
        self.name = reply["name"]  FLAG
        self.size = reply["size"]  FLAG
        self.kind = reply["kind"]  SIBLING
        self.date = reply.get("date")
    """,
    "Its result is ignored.": """
        socket.close()  FLAG
        stream.close()  FLAG
        self.pipe.close()  SIBLING
        error = pipe.close()
    """,
}


@pytest.mark.parametrize("body", SHARED)
def test_a_site_that_differs_where_the_flagged_ones_agree_is_not_sure(tmp_path, body):
    result, expected = swept(tmp_path, {"a.py": SHARED[body]}, body)
    assert high(result) == expected


def test_one_site_is_no_evidence_however_many_reviewers_flag_it(tmp_path):
    write(tmp_path, {"a.py": "a = eval(x)\nb = eval(y)"})
    findings = [{"path": "a.py", "line": 1, "body": "`eval` is unsafe."}] * 2
    assert "siblings" not in sweep([{"id": "c1", "findings": findings}], tmp_path, ["a.py"]).sweeps[0]


def test_a_name_that_two_sites_merely_use_is_no_shape(tmp_path):
    text = "a = width * 2  FLAG\nb = [height, width]  FLAG\nc = width - 1"
    assert "siblings" not in swept(tmp_path, {"a.py": text}, "`width` is undefined.")[0]


def test_families_never_mix_but_dialects_do(tmp_path):
    files = {"a.js": "x = eval(a)  FLAG\ny = eval(b)  FLAG", "b.ts": "x = eval(c)  SIBLING"}
    result, expected = swept(tmp_path, {**files, "c.py": "x = eval(a)", "d.txt": "x = eval(a)"}, "`eval` is unsafe.")
    assert {(sibling["path"], sibling["line"]) for sibling in result["siblings"]} == expected


def fixed(root, text, old, new, *, applied=False):
    write(root, {"a.py": f"{new if applied else old}\n{text}"})
    fix = patches.parse(f"--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-{old}\n+{new}\n")
    clusters = [{"id": "c1", "findings": [{"path": "a.py", "line": 1, "body": "Wrong."}]}]
    return {line for _, line in high(*sweep(clusters, root, ["a.py"], fix=fix).sweeps)}


@pytest.mark.parametrize("applied", [False, True])
def test_a_fix_shows_what_was_wrong_whether_or_not_it_is_applied(tmp_path, applied):
    text = "b = fetch(other)\nc = decode(cached)\nd = decode(fetch(url, retries=2))"
    assert fixed(tmp_path, text, "a = decode(fetch(url))", "a = decode(fetch(url, retries=3))", applied=applied) == {2}


def test_only_lines_that_hold_what_the_fix_replaced_are_listed(tmp_path):
    assert fixed(tmp_path, "b = yaml.load(s)\nc = json.load(s)", "a = yaml.load(t)", "a = yaml.safe_load(t)") == {2}
    assert fixed(tmp_path, "b = max(delay, 1)", "fee = max(weight, 5)", "fee = max(weight, 4)") == set()


def test_a_shape_that_is_everywhere_is_only_possible_and_new_lines_come_first(tmp_path):
    text = "x = eval(first)  FLAG\n" * 2 + "".join(f"y = eval(text{n})\n" for n in range(25))
    result, _ = swept(tmp_path, {"a.py": text}, "`eval` is unsafe.", {"added_lines": {"a.py": {1, 25, 26}}})
    assert (len(result["siblings"]), result["more"], high(result)) == (20, 5, set())
    assert [(s["line"], s.get("preexisting")) for s in result["siblings"][:3]] == [(25, None), (26, None), (3, True)]


def test_no_finding_is_anothers_sibling_and_an_unmapped_one_anchors_nothing(tmp_path):
    write(tmp_path, {"a.py": "total = price * count - discount\n" * 3})
    extras = [{"line": 1}, {"line": 2, "state": "outdated"}, {"line": 2, "state": "outdated", "mapped": True}, {}]
    extras += [{"line": 99}, {"path": None}]
    clusters = [{"id": "c", "findings": [{"path": "a.py", "body": "Tax is missing.", **extra}]} for extra in extras]
    sweeps = sweep(clusters, tmp_path, ["a.py"]).sweeps
    assert [entry["status"] for entry in sweeps] == ["found", "no_anchor", "found", *["no_anchor"] * 3]
    assert high(*sweeps) == {("a.py", 3)}


def test_files_that_cannot_be_searched_are_skipped_and_counted(tmp_path):
    root, line = tmp_path / "root", "total = price * count - discount;"
    files = {"a.js": line, "big.js": f"{line}\n" * 60_000, "packed.js": line * 300, "blob.js": f"{line}\0"}
    root.mkdir()
    for path, text in {**files, "../outside.js": line}.items():
        (root / path).write_text(text)
    (root / "link.js").symlink_to(tmp_path / "outside.js")
    clusters = [{"id": "c1", "findings": [{"path": "a.js", "line": 1}]}]
    result = sweep(clusters, root, [*files, "link.js", "../outside.js", "deleted.js"])
    assert result.sweeps[0]["status"] == "none"
    assert result.skipped == {"too_large": 1, "minified": 1, "binary": 1, "missing_or_outside": 3}


def test_a_sweep_that_fails_costs_only_its_own_siblings(tmp_path, monkeypatch):
    write(tmp_path, {"a.py": "x = 1\n" + "total = price * count - discount\n" * 2})
    monkeypatch.setattr(shared, "shape_of", lambda sites: None if sites[0].lines[0] == 2 else 1 / 0)
    clusters = [{"id": f"c{line}", "findings": [{"path": "a.py", "line": line}]} for line in (1, 2)]
    result = sweep(clusters, tmp_path, ["a.py"])
    assert [(entry["status"], len(entry["findings"])) for entry in result.sweeps] == [("failed", 1), ("found", 1)]
    assert "c1 failed" in result.warnings[0]


def test_a_block_finds_its_copies_whatever_their_comments_and_layout(tmp_path):
    files = {
        "a.py": "total = price * count\ntotal -= discount\nbook(total)  FLAG",
        "b.py": "def f():\n    total = price*count  SIBLING\n    # why\n    total -= discount  # x\n\n    book(total)",
        "c.py": "total = price * count\ntotal -= coupon\nbook(total)",
    }
    result, expected = swept(tmp_path, files, "Tax is due before the reduction.", start_line=1)
    assert high(result) == expected
    assert (result["siblings"][0]["line"], result["siblings"][0]["why"]) == (6, "copy of the block at a.py:1")


def test_any_other_text_is_matched_exactly(tmp_path):
    text = "[a]\nverify = never\nproxy = none  FLAG\n[b]\n verify = never  SIBLING\nproxy = none\n[c]\nverify = never"
    result, expected = swept(tmp_path, {"a.ini": text}, "Certificates are not checked.", start_line=2)
    assert (result["pattern"], high(result)) == ("copies of the block at a.ini:2", expected)


def test_a_generic_block_is_refused_with_the_reason(tmp_path):
    block = "\tif err != nil {\n\t\treturn err\n\t}"
    text = f"func f() {{\n{block}  FLAG\n{block}\n{block}\n}}"
    result, _ = swept(tmp_path, {"a.go": text}, "The order is lost at this point.", start_line=2)
    assert (result["status"], "proves nothing" in result["reason"]) == ("too_generic", True)


NUMBERED = {path: "".join(f"v{n} = {n}\n" for n in range(1, 31)) for path in ("shop/a.py", "shop/b.py")}


def named(root, body, options=None, **finding):
    write(root, NUMBERED)
    findings = [{"id": "f", "path": "shop/a.py", "line": 5, "body": body, **finding}]
    (result,) = sweep([{"id": "c1", "findings": findings}], root, list(NUMBERED), **(options or {})).sweeps
    return " ".join(f"{site['path'][5]}{site.get('start_line', '')}:{site['line']}" for site in result.get("named", ()))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Also applies to: 16-16, 20-23", "a:16 a20:23"),
        ("The same goes for Lines 5, 9, and 12.", "a:9 a:12"),
        ("See `b.py:7`, shop/b.py#L9-L10 and L14. And line 3.", "b:7 b9:10 b:14 a:3"),
        ("In `shop/b.py` (lines 2 and 4), and at line 8 of a.py.", "b:2 b:4 a:8"),
        ("`json.loads` on line 9 and `path.read_text()` on line 11", "a:9 a:11"),
        ("Line 7 of `lib/other.py`, other.py:8, line 400, line 0, or 12 lines in all", ""),
        ("A deadline 9 days on.\n\n```\nline 12\n```\nhttps://example.com/b.py#L3", ""),
    ],
)
def test_the_places_that_a_comment_names_are_listed(tmp_path, body, expected):
    assert named(tmp_path, body) == expected


def test_a_named_place_follows_later_edits_and_goes_once_it_is_edited(tmp_path):
    (patch,) = patches.parse(
        "--- a/shop/a.py\n+++ b/shop/a.py\n@@ -6,0 +7,2 @@\n+v7 = 7\n+v8 = 8\n@@ -20 +22 @@\n-x\n+y\n"
    )
    assert named(tmp_path, "Lines 12 and 20 too.", {"since": {"f": {"shop/a.py": patch}}}) == "a:14"
    assert named(tmp_path, "Line 12 too.", state="outdated") == ""
