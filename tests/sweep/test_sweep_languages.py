"""In each language: two sites are flagged, three are found, and a look-alike, a comment and a string are not."""

import random

import pytest
from sweep_scenes import high, write

from sweeploop.sweep import cluster, sweep
from sweeploop.sweep.languages import LANGUAGES, language_of
from sweeploop.sweep.lexer import lex

# The comment, a line with the defect for the names in NAMES, and lines without it.
CASES = {
    "a.py": (
        "`requests.get` has no timeout. Pass `timeout=`.",
        "{0} = requests.get({0}_url)",
        'f = requests.get(\n    url,\n    timeout=5,\n)\n# requests.get(url)\n"""\nrequests.get(url)\n"""',
    ),
    "a.js": (
        "`parseInt` needs a radix.",
        "const {0} = parseInt(query.{0});",
        "const quote = /[\"'`]/, f = parseInt(text, 10);\n/* parseInt(text) */\nf = `${`x`}\n  parseInt(text)`;",
    ),
    "a.ts": (
        "Assigning to `innerHTML` allows XSS.",
        "{0}.innerHTML = user.{0};",
        "box.textContent = name;\nconst html = box.innerHTML;\n// box.innerHTML = name;",
    ),
    "a.go": (
        "`fmt.Errorf` drops the cause. Wrap it with %w.",
        '\treturn fmt.Errorf("load {0}: %v", err)',
        '\treturn fmt.Errorf("sync: %w", err)\n\ts := `\n\tfmt.Errorf("a: %v", err)`',
    ),
    "a.rs": (
        "`unwrap` panics here. Propagate with `?`.",
        "let {0} = read_{0}(path).unwrap();",
        'fn f<\'a>() { let c = (\'"\', parse(text).unwrap_or(0)); }\nlet d = r#"say "x.unwrap()""#; // x.unwrap()',
    ),
    "A.java": (
        "`getBytes()` uses the platform's charset. Pass `UTF_8`.",
        "byte[] {0}Bytes = {0}.getBytes();",
        'byte[] c = name.getBytes(UTF_8);\nlog("name.getBytes()"); // name.getBytes()',
    ),
    "a.kt": (
        "`!!` throws when the value is null.",
        "val {0} = find{0}()!!",
        'val c = user?.name\nval d = "user!!.name" // user!!.name',
    ),
    "a.c": (
        "`strcpy` can overflow the buffer. Use `strlcpy`.",
        "strcpy({0}, input);",
        'strlcpy(name, input, sizeof name);\nputs("strcpy(a, b)"); /* strcpy(a, b) */',
    ),
    "a.cpp": (
        "`reinterpret_cast` breaks aliasing rules.",
        "auto {0} = reinterpret_cast<{0}_t*>({0}_data);",
        'auto c = static_cast<Header*>(base);\nauto d = R"x(")reinterpret_cast<int*>(p))x";',
    ),
    "a.cs": (
        "`DateTime.Now` is local time. Use `DateTime.UtcNow`.",
        "order.{0} = DateTime.Now;",
        'var c = DateTime.UtcNow;\nvar d = @"c:\\"; // DateTime.Now',
    ),
    "a.rb": (
        "`YAML.load` builds arbitrary objects. Use `YAML.safe_load`.",
        "{0} = YAML.load(File.read({0}_path))",
        "c = YAML.safe_load(text) # YAML.load(text)\nd = <<~DOC\n  YAML.load(text)\nDOC\ne = JSON.load(text)",
    ),
    "a.php": (
        "`unserialize` on user input allows object injection.",
        "${0} = unserialize($_GET['{0}']);",
        "$c = json_decode($cookie); # unserialize($x)\necho 'unserialize($x)';",
    ),
    "a.swift": (
        "`try!` crashes when the file is missing.",
        "let {0} = try! read{0}(url)",
        'let c = try? read(url)\nprint("try! read(url)") // try! read(url)',
    ),
    "a.sh": (
        "`curl` exits 0 on an HTTP error. Add --fail.",
        'curl -o {0}.tgz "${0}_URL"',
        'curl -o c.tgz --fail "$C_URL"\necho "curl -o x" # curl -o x',
    ),
    "a.sql": (
        "`CREATE INDEX` locks the table. Add `CONCURRENTLY`.",
        "CREATE INDEX by_{0} ON orders ({0});",
        "create index concurrently i ON items (sku);\n-- CREATE INDEX a ON b (c);\nSELECT 'CREATE INDEX a ON b (c)';",
    ),
    "a.yml": (
        "`privileged: true` gives the container the whole host.",
        "{0}:\n  privileged: true",
        'db:\n  privileged: false\n  # privileged: true\n  note: "privileged: true"',
    ),
}
NAMES = {"price": "FLAG", "stock": "SIBLING", "rates": "FLAG", "zones": "SIBLING", "taxes": "SIBLING"}


def scene(path):
    _, wrong, right = CASES[path]
    return "\n".join([*(f"{wrong.format(name)}  {mark}" for name, mark in NAMES.items()), right])


@pytest.mark.parametrize("path", CASES)
def test_two_flagged_sites_find_the_other_three_and_no_look_alike(tmp_path, path):
    flagged, expected = write(tmp_path, {path: scene(path)})
    findings = [{"path": path, "line": line, "body": CASES[path][0]} for _, line in flagged]
    (result,) = sweep(cluster(findings, tmp_path), tmp_path, [path]).sweeps
    assert high(result) == expected


def test_every_language_has_a_case():
    assert {language_of(path) for path in CASES} == set(LANGUAGES)


@pytest.mark.parametrize("path", CASES)
def test_shuffled_code_fails_no_sweep_and_keeps_its_line_numbers(tmp_path, path):
    chance = random.Random(path)
    pieces = [*scene(path).split(), *"()[]{}\"'`\\.,;:=\n\n\n\t…", "/*", "\n  ", "$_", "é"]
    for _ in range(12):
        text = "".join(chance.choice(pieces) + chance.choice(("", " ")) for _ in range(60))
        text = f"{text}\n{text}"
        code, rows = lex(text, language_of(path)), text.lower().split("\n")
        for token, line in zip(code.texts, code.lines):
            assert token.lower().split("\n")[0] in rows[line - 1]
        (tmp_path / path).write_bytes(text.encode())
        line = chance.randint(1, len(rows) // 2)
        body = f"`{chance.choice(pieces)}` at lines {line}-{line + 3}"
        findings = [{"path": path, "line": at, "body": body} for at in (line, line + len(rows) // 2)]
        assert sweep([{"id": "c1", "findings": findings}], tmp_path, [path]).warnings == []


@pytest.mark.parametrize("path", ["a.py", "a.js"])
@pytest.mark.parametrize("tail", ["f(\n", "{\n", ")\n", '"""\n', "`${\n", "/*\n", "a.\n"])
def test_deep_nesting_and_unclosed_tokens_spoil_nothing_before_them(tmp_path, path, tail):
    text = "a = eval(x);  FLAG\nb = eval(y);  FLAG\nc = eval(z);  SIBLING\n" + tail * 1500
    flagged, expected = write(tmp_path, {path: text})
    findings = [{"path": path, "line": line, "body": "`eval` runs untrusted code."} for _, line in flagged]
    assert high(*sweep([{"id": "c1", "findings": findings}], tmp_path, [path]).sweeps) == expected
