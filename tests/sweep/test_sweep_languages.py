"""One defect in each language, beside a correct look-alike, a comment and a string."""

import random

import pytest
from sweep_scenes import high, swept

from sweeploop.sweep import cluster, sweep
from sweeploop.sweep.syntax.languages import LANGUAGES, language_of
from sweeploop.sweep.syntax.source import Source

CASES = {
    "a.py": ("`requests.get` has no timeout. Pass `timeout=`.", '''
        first = requests.get(url)  FLAG
        send(requests.get(other, headers=auth))  SIBLING
        third = requests.get(url, timeout=5)
        # requests.get(url)
        """
        requests.get(url)
        """
    '''),
    "a.js": ("`parseInt` needs a radix.", """
        const a = parseInt(text);  FLAG
        const quote = /["'`]/; send(parseInt(other));  SIBLING
        const c = parseInt(text, 10);
        /* parseInt(text) */
        const d = `${`x`}
          parseInt(text)`;
    """),
    "a.ts": ("This non-null assertion hides an undefined value.", """
        const a = users.get(id)!.name;  FLAG
        send(config.port!);  SIBLING
        if (!ready && a != b) stop();
        // user!.name
    """),
    "a.go": ("This type assertion panics on any other type. Use the comma-ok form.", """
        func f() {
        \tuser := value.(*User)  FLAG
        \tsend(other.(string))  SIBLING
        \tname, ok := value.(string)
        \ts := `
        \tvalue.(*User)`
        }
    """),
    "a.rs": ("`unwrap` panics here. Propagate with `?`.", """
        fn f<'a>(text: &'a str) -> Result<()> {
            let a = parse(text).unwrap();  FLAG
            let b = ('"', load(path).unwrap());  SIBLING
            let c = parse(text)?;
            let d = r#"say "parse(text).unwrap()""#; // x.unwrap()
        }
    """),
    "A.java": ("`getBytes()` uses the platform's charset. Pass `UTF_8`.", """
        class A {
            void f() {
                byte[] a = name.getBytes();  FLAG
                out.write(body.getBytes());  SIBLING
                byte[] c = name.getBytes(UTF_8);
                log("name.getBytes()"); // name.getBytes()
            }
        }
    """),
    "a.kt": ("`!!` throws when the value is null. This non-null assertion needs a check.", """
        fun f() {
            val a = user!!.name  FLAG
            send(find(id)!!)  SIBLING
            val c = user?.name
            val d = "user!!.name" // user!!.name
        }
    """),
    "a.c": ("`strcpy` can overflow the buffer. Use `strlcpy`.", """
        #include <string.h>
        void f(void) {
            strcpy(name, input);  FLAG
            if (c == '"') strcpy(path, argv[1]);  SIBLING
            strlcpy(name, input, sizeof name);
            puts("strcpy(a, b)"); /* strcpy(a, b) */
        }
    """),
    "a.cpp": ("`reinterpret_cast` breaks aliasing rules.", """
        void f() {
            auto a = reinterpret_cast<Header*>(data);  FLAG
            auto b = reinterpret_cast<float*>(bits);  SIBLING
            auto c = static_cast<Header*>(base);
            auto d = R"x(")reinterpret_cast<int*>(p))x";
        }
    """),
    "a.cs": ("`DateTime.Now` is local time. Use `DateTime.UtcNow`.", """
        class A
        {
            void F()
            {
                var a = DateTime.Now;  FLAG
                order.Paid = DateTime.Now;  SIBLING
                var c = DateTime.UtcNow;
                var d = @"c:\\"; // DateTime.Now
            }
        }
    """),
    "a.rb": ("`YAML.load` builds arbitrary objects. Use `YAML.safe_load`.", """
        def f
          a = YAML.load(text)  FLAG
          b = YAML.load(File.read(path))  SIBLING
          c = YAML.safe_load(text) # YAML.load(text)
          d = <<~DOC
            YAML.load(text)
          DOC
        end
    """),
    "a.php": ("`unserialize` on user input allows object injection.", """
        <?php
        $a = unserialize($_GET['a']);  FLAG
        $b = unserialize($cookie);  SIBLING
        $c = json_decode($cookie); # unserialize($x)
        echo 'unserialize($x)';
    """),
    "a.swift": ("This force unwrap crashes on nil.", """
        func f() {
            let a = URL(string: text)!  FLAG
            let b = cache[key]!  SIBLING
            let c = cache[key] ?? fallback
            print("cache[key]!") // cache[key]!
        }
    """),
    "a.sh": ("`curl` exits 0 on an HTTP error. Add `--fail`.", """
        curl -o a.tgz "$A_URL"  FLAG
        if true; then
          curl -o b.tgz "$B_URL"  SIBLING
        fi
        curl --fail -o c.tgz "$C_URL"
        echo "curl -o x" # curl -o x
    """),
    "a.sql": ("`CREATE INDEX` locks the table. Add `CONCURRENTLY`.", """
        CREATE INDEX orders_by_day ON orders (day);  FLAG
        create index users_by_mail on users (mail);  SIBLING
        CREATE INDEX CONCURRENTLY items_by_sku ON items (sku);
        -- CREATE INDEX old ON orders (day);
        INSERT INTO notes VALUES ('CREATE INDEX a ON b (c)');
    """),
    "a.yml": ("`privileged: true` gives the container the whole host.", """
        web:
          privileged: true  FLAG
        worker:
          privileged: true  SIBLING
        db:
          privileged: false
          # privileged: true
          note: "privileged: true"
    """),
}  # fmt: skip


@pytest.mark.parametrize("path", CASES)
def test_one_flagged_site_finds_its_sibling_and_no_look_alike(tmp_path, path):
    body, text = CASES[path]
    result, expected = swept(tmp_path, {path: text}, body)
    assert high(result) == expected


def test_every_language_has_a_case():
    assert {language_of(path) for path in CASES} == set(LANGUAGES)


def test_families_never_mix_but_dialects_do(tmp_path):
    files = {"a.js": "x = eval(text)  FLAG", "b.ts": "x = eval(text)  SIBLING", "c.py": "x = eval(text)"}
    result, expected = swept(tmp_path, {**files, "d.txt": "x = eval(text)"}, "`eval` runs untrusted code.")
    assert {(sibling["path"], sibling["line"]) for sibling in result["siblings"]} == expected


@pytest.mark.parametrize("path", CASES)
def test_shuffled_code_never_crashes_and_keeps_its_line_numbers(tmp_path, path):
    chance = random.Random(path)
    pieces = [*CASES[path][1].split(), *"()[]{}\"'`\\.,;:=\n\n\n\t", "/*", "\n  ", "_", "é"]
    for _ in range(4):
        text = "".join(chance.choice(pieces) + chance.choice(("", " ")) for _ in range(80))
        source, rows = Source(path, text, language_of(path)), text.lower().split("\n")
        for token, line in zip(source.texts, source.lines):
            assert token.lower().split("\n")[0] in rows[line - 1]
        (tmp_path / path).write_bytes(text.encode())
        finding = {"path": path, "line": chance.randint(1, len(rows)), "body": CASES[path][0], "suggestion": rows[0]}
        assert sweep(cluster([finding], tmp_path), tmp_path, [path]).sweeps[0]["findings"] == [finding]


@pytest.mark.parametrize("path", ["a.py", "a.js"])
@pytest.mark.parametrize("tail", ["f(\n", "{\n", "if (x) {\n", ")\n", '"""\n', "`${\n", "/*\n", "a.\n"])
def test_deep_nesting_and_unclosed_tokens_spoil_nothing_before_them(tmp_path, path, tail):
    text = "a = eval(x);  FLAG\nb = eval(y);  SIBLING\n" + tail * 1500
    result, expected = swept(tmp_path, {path: text}, "`eval` runs untrusted code.")
    assert high(result) == expected
