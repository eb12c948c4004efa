"""What the sweep learns from the code, the comment and the fix, and what it then reports."""

import pytest
from sweep_scenes import high, swept, write

from sweeploop import patches
from sweeploop.sweep import sweep

OPENS = """
    def load(path):
        with open(path) as file:  FLAG
            return file.read()

    def save(target, text):
        with open(target, "w") as file:  SIBLING
            file.write(text)

    def logo(path):
        with open(path, "rb") as file:
            return file.read()

    def terms(path):
        with open(path, encoding="utf-8") as file:
            return file.read()
"""
ENCODING = "`open()` uses the locale's codec. Pass the encoding."


def test_the_pattern_and_each_reason_can_be_read(tmp_path):
    result, expected = swept(tmp_path, {"a.py": OPENS}, ENCODING)
    assert (result["status"], result["pattern"], high(result)) == ("found", "`open($_)` without `encoding=`", expected)
    assert result["siblings"][0]["why"] == "also `open($_)` without `encoding=`"
    assert result["siblings"][0]["code"] == 'with open(target, "w") as file:'


def test_crlf_and_a_byte_order_mark_change_nothing(tmp_path):
    plain, _ = swept(tmp_path, {"a.py": OPENS}, ENCODING)
    file = tmp_path / "a.py"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert sweep([{"id": "c1", "findings": plain["findings"]}], tmp_path, ["a.py"]).sweeps == [plain]


STRUCTURAL = {
    "A mutable default is shared between calls.": """
        def a(items=[], limit=3): ...  FLAG
        def b(name, seen={}): ...  SIBLING
        def c(items=None, pair=()): ...
        c(items=[])
    """,
    "Raising inside `except` without `from` loses the cause.": """
        try:
            go()
        except KeyError:
            raise Missing(name)  FLAG
        except OSError:
            raise Broken("disk")  SIBLING
        except ValueError as error:
            raise Invalid(name) from error
        raise Missing(name)
    """,
    "A bare `except` also catches Ctrl-C.": """
        try: a()
        except:  FLAG
            log()
        try: b()
        except:  SIBLING
            retry()
        try: c()
        except OSError:
            log()
    """,
    "`shell=True` lets the name inject a command.": """
        subprocess.run(command, shell=True)  FLAG
        subprocess.run(other, check=True, shell=True)  SIBLING
        subprocess.run(command, shell=False)
        subprocess.run(["ls"])
    """,
    "The key is interpolated into the SQL. Bind it instead of using an f-string.": """
        db.execute(f"SELECT * FROM a WHERE id = {key}")  FLAG
        db.execute(f"DELETE FROM b WHERE id = {name}")  SIBLING
        db.execute("SELECT * FROM a WHERE id = ?", (key,))
    """,
}


@pytest.mark.parametrize("body", STRUCTURAL)
def test_a_defect_of_structure_is_found(tmp_path, body):
    result, expected = swept(tmp_path, {"a.py": STRUCTURAL[body]}, body)
    assert high(result) == expected


def test_a_second_site_shows_what_a_vague_comment_is_about(tmp_path):
    text = """
        a = render(shuffle(cards))  FLAG
        b = store(shuffle(deck), 2)  FLAG
        c = shuffle(names)  SIBLING
        d = render(page)
        e = store(page, 2)
    """
    result, expected = swept(tmp_path, {"a.py": text}, "This is not safe.")
    assert high(result) == expected


FETCHES = """
    a = decode(fetch(url))  FLAG
    b = fetch(other)  SIBLING
    c = decode(cached)
    d = decode(fetch(url, retries=2))
"""


@pytest.mark.parametrize(
    "extra",
    [
        {"suggestion": "a = decode(fetch(url, retries=3))"},
        {"body": "Flaky.\n\n```suggestion\na = decode(fetch(url, retries=3))\n```"},
        {"body": "Flaky.\n\n```diff\n-a = decode(fetch(url))\n+a = decode(fetch(url, retries=3))\n```"},
    ],
)
def test_a_proposed_patch_shows_what_is_wrong_and_what_is_already_right(tmp_path, extra):
    result, expected = swept(tmp_path, {"a.py": FETCHES}, **{"body": "Flaky.", **extra})
    assert (result["pattern"], high(result)) == ("`fetch($_)` without `retries=`", expected)


@pytest.mark.parametrize("applied", [False, True])
def test_a_fix_teaches_whether_or_not_it_is_applied(tmp_path, applied):
    old, new = "a = decode(fetch(url))", "a = decode(fetch(url, retries=3))"
    write(tmp_path, {"a.py": FETCHES.replace(old, new) if applied else FETCHES})
    fix = patches.parse(f"--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-{old}\n+{new}\n")
    clusters = [{"id": "c1", "findings": [{"path": "a.py", "line": 1, "body": "Flaky."}]}]
    assert high(*sweep(clusters, tmp_path, ["a.py"], fix=fix).sweeps) == {("a.py", 2)}


def test_a_site_with_the_clean_up_beside_it_is_left_alone(tmp_path):
    text = """
        func a() {
        \tresp, err := client.Do(req)  FLAG
        \tuse(resp, err)
        }
        func b() {
        \tresp, err := client.Do(other)  SIBLING
        \tuse(resp, err)
        }
        func c() {
        \tresp, err := client.Do(req)
        \tdefer resp.Body.Close()
        }
    """
    fixed = "\tresp, err := client.Do(req)\n\tdefer resp.Body.Close()"
    result, expected = swept(tmp_path, {"a.go": text}, "The response of `Do` leaks.", suggestion=fixed)
    assert high(result) == expected


def test_a_remark_about_one_place_finds_nothing(tmp_path):
    text = "fee = max(round(weight * rate), 5)  FLAG\nwait = max(round(delay), 1)\nsize = max(width, height)"
    result, _ = swept(tmp_path, {"a.py": text}, "Why 5? The fee for a light `weight` starts at 4 in the tariff.")
    assert high(result) == set()


def test_a_long_list_is_cut_and_lines_of_this_pull_request_come_first(tmp_path):
    text = "x = eval(first)  FLAG\n" + "".join(f"y = eval(text{n})\n" for n in range(25))
    result, _ = swept(tmp_path, {"a.py": text}, "`eval` is unsafe.", {"added_lines": {"a.py": {1, 25, 26}}})
    assert (len(result["siblings"]), result["more"]) == (20, 5)
    assert [(s["line"], s.get("preexisting")) for s in result["siblings"][:3]] == [(25, None), (26, None), (2, True)]


def test_no_finding_is_anothers_sibling_and_an_unmapped_one_anchors_nothing(tmp_path):
    write(tmp_path, {"a.py": "a = eval(x)\nb = eval(y)\nc = eval(z)"})
    extras = [{"line": 1}, {"line": 2, "state": "outdated"}, {"line": 2, "state": "outdated", "mapped": True}, {}]
    extras += [{"line": 99}, {"path": None}]
    clusters = [{"id": "c", "findings": [{"path": "a.py", "body": "`eval` is unsafe.", **extra}]} for extra in extras]
    sweeps = sweep(clusters, tmp_path, ["a.py"]).sweeps
    assert [entry["status"] for entry in sweeps] == ["found", "no_anchor", "found", *["no_anchor"] * 3]
    assert high(*sweeps) == {("a.py", 3)}


def test_files_that_cannot_be_searched_are_skipped_and_counted(tmp_path):
    root, line = tmp_path / "root", "b = eval(y);"
    files = {"a.js": "a = eval(x)", "big.js": f"{line}\n" * 160_000, "packed.js": line * 300, "blob.js": f"{line}\0"}
    root.mkdir()
    for path, text in {**files, "../outside.js": line}.items():
        (root / path).write_text(text)
    (root / "link.js").symlink_to(tmp_path / "outside.js")
    clusters = [{"id": "c1", "findings": [{"path": "a.js", "line": 1, "body": "`eval` is unsafe."}]}]
    result = sweep(clusters, root, [*files, "link.js", "../outside.js", "deleted.js"])
    assert result.sweeps[0]["status"] == "none"
    assert result.skipped == {"too_large": 1, "minified": 1, "binary": 1, "missing_or_outside": 3}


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
    text = "[web]\nverify = false\nretries = 0  FLAG\n[db]\n verify = false  SIBLING\nretries = 0\n[x]\nverify = false"
    result, expected = swept(tmp_path, {"a.ini": text}, "Certificates are not checked.", start_line=2)
    assert (result["pattern"], high(result)) == ("copies of the block at a.ini:2", expected)


def test_a_generic_block_is_refused_with_the_reason(tmp_path):
    block = "\tif err != nil {\n\t\treturn err\n\t}"
    text = f"func f() {{\n{block}  FLAG\n{block}\n{block}\n}}"
    result, _ = swept(tmp_path, {"a.go": text}, "The order is lost at this point.", start_line=2)
    assert result["status"] == "too_generic"
    assert "boilerplate" in result["reason"]


QUOTING_THE_PLACE = {
    "`history=[]` is shared between calls. Use `history=None` and `history = history or []`.": (
        "a.py",
        """
        def refund(order, history=[]):  FLAG
            history.append(order)
        def pay(order, seen=[]):  SIBLING
            seen.append(order)
        def look(order, limit=1, key=None):
            return limit
        """,
    ),
    "`requests.get(url, headers=HEADERS)` hangs forever if the server stalls. Pass `timeout=10`.": (
        "a.py",
        """
        import requests
        page = requests.get(url, headers=HEADERS)  FLAG
        sent = requests.post(target, json=order)  SIBLING
        fast = requests.get(target, timeout=3)
        """,
    ),
    "`parseInt(req.query.page)` has no radix. Use `parseInt(req.query.page, 10)`.": (
        "a.js",
        """
        const page = parseInt(req.query.page);  FLAG
        const size = parseInt(options.size) || 10;  SIBLING
        const red = parseInt(colour, 16);
        """,
    ),
    "Assigning `user.name` to `el.innerHTML` allows XSS. Use `el.textContent = user.name`.": (
        "a.js",
        """
        el.innerHTML = user.name;  FLAG
        box.innerHTML = `<b>${message}</b>`;  SIBLING
        box.textContent = message;
        """,
    ),
}


@pytest.mark.parametrize("body", QUOTING_THE_PLACE)
def test_local_names_that_a_comment_quotes_are_not_asked_of_siblings(tmp_path, body):
    path, code = QUOTING_THE_PLACE[body]
    result, expected = swept(tmp_path, {path: code}, body)
    assert high(result) == expected


ALREADY_RIGHT = {
    "The result of `malloc` is not checked for NULL before use.": (
        "a.c",
        """
        char *p = malloc(n);  FLAG
        p[0] = 1;
        int *q = malloc(4 * m);  SIBLING
        q[0] = 2;
        int *r = malloc(8);
        if (!r) return;
        """,
    ),
    "`fetch` does not reject on HTTP errors. Check `res.ok` before calling `res.json()`.": (
        "a.ts",
        """
        async function user(id) {
          const res = await fetch(`/users/${id}`);  FLAG
          return res.json();
        }
        async function orders() {
          const reply = await fetch("/orders");  SIBLING
          return reply.json();
        }
        async function stock() {
          const reply = await fetch("/stock");
          if (!reply.ok) throw new Error("no stock");
          return reply.json();
        }
        """,
    ),
    "`json.loads` raises on a damaged file, and nothing handles it. Wrap it in try/except.": (
        "a.py",
        """
        import json
        orders = json.loads(path.read_text())  FLAG
        prices = json.loads(text)  SIBLING
        try:
            stock = json.loads(text)
        except ValueError:
            stock = {}
        """,
    ),
    "`try!` crashes when the file is missing.": (
        "a.swift",
        """
        let data = try! Data(contentsOf: url)  FLAG
        let order = try! decoder.decode(Order.self, from: data)  SIBLING
        let maybe = try? decoder.decode(Item.self, from: data)
        """,
    ),
    "Quote `$BUILD`: an unquoted variable is split on spaces.": (
        "a.sh",
        """
        rm -rf $BUILD  FLAG
        cp $SOURCE out/  SIBLING
        rm -rf "$SCRATCH"
        """,
    ),
}


@pytest.mark.parametrize("body", ALREADY_RIGHT)
def test_a_site_that_has_the_protection_asked_for_is_no_sibling(tmp_path, body):
    path, code = ALREADY_RIGHT[body]
    result, expected = swept(tmp_path, {path: code}, body)
    assert high(result) == expected
