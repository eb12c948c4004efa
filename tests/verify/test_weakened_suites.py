"""Deleting, skipping or hollowing out a test is noticed in each language; honest work on tests is not."""

import random

import pytest

from sweeploop.verify.weakening import frameworks, outline, suites

PYTEST = '''\
import pytest


def check_total(order, wanted):
    assert total(order) == wanted


class TestCart:
    def setup_method(self):
        self.cart = Cart()

    def test_empty(self):
        """It must not say pytest.skip() or
assert anything in a docstring."""
        assert self.cart.count == 0
        assert self.cart.total == 0


@pytest.mark.parametrize(
    ("text", "cents"),
    [
        ("1.00", 100),
        ("0.5", 50),
    ],
)
def test_parse(text, cents):
    assert parse_price(text) == cents


def test_refund():
    order = place_order("mug")
    assert refund(order).amount == 12
'''
JEST = """\
describe("cart", () => {
  it("starts empty", () => {
    expect(cart.label).toMatch(/it's `empty/);
    expect(cart.total).toBe(0);
  });

  test.each([
    [1, 100],
    [2, 200],
  ])("prices %i", (count, cents) => {
    expect(price(count)).toBe(cents);
  });
});
"""
GO = """\
package shop

func TestTotal(t *testing.T) {
\tcases := []struct{ in, want int }{
\t\t{1, 100},
\t\t{2, 200},
\t}
\tfor _, c := range cases {
\t\tif got := Total(c.in); got != c.want {
\t\t\tt.Errorf("got %d", got)
\t\t}
\t}
}
"""
RUST = """\
pub fn total<'a>(x: &'a str) -> u32 {
    debug_assert!(!x.is_empty());
    x.parse().expect("a number")
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds_up() {
        assert_eq!(total("1"), 1);
        assert_eq!(total("2"), 2);
    }
}
"""
RSPEC = """\
RSpec.describe Cart do
  it "starts empty" do
    expect(cart.count).to eq(0)
    expect(cart.total).to eq(0)
  end
end
"""
JUNIT = """\
class CartTest {
    @Test
    void startsEmpty() {
        assertEquals(0, cart.count());
        assertEquals(0, sum(cart.values()));
    }
}
"""
XUNIT = """\
public class CartTests
{
    [Fact]
    public async Task StartsEmpty()
    {
        Assert.Equal(0, cart.Count);
        Assert.Equal(0, cart.Total);
    }
}
"""
PHPUNIT = """\
class CartTest extends TestCase
{
    public function testStartsEmpty(): void
    {
        $this->assertSame(0, $cart->count());
    }
}
"""
GTEST = "TEST(Cart, StartsEmpty) {\n  EXPECT_EQ(cart.count(), 0);\n  EXPECT_EQ(sum(cart.values()), 0);\n}\n"
FILES = {
    "py": ("tests/test_cart.py", PYTEST),
    "js": ("src/cart.test.ts", JEST),
    "go": ("shop/cart_test.go", GO),
    "rs": ("src/lib.rs", RUST),
    "rb": ("spec/cart_spec.rb", RSPEC),
    "java": ("src/test/java/CartTest.java", JUNIT),
    "cs": ("Shop.Tests/CartTests.cs", XUNIT),
    "php": ("tests/CartTest.php", PHPUNIT),
    "cc": ("shop/cart_test.cc", GTEST),
}
REFUND = PYTEST[PYTEST.index("def test_refund") :]


def compare(before, after):
    return sorted(set(suites.compare(suites.Suite(before), suites.Suite(after))))


@pytest.mark.parametrize("gated", ["use std::os::unix::fs;\n", "pub fn total", "    debug_assert!"])
def test_rust_code_for_one_platform_skips_no_test_beside_it(gated):
    before = f"use std::os::unix::fs;\n{RUST}"
    indent = gated[: -len(gated.lstrip())]
    after = before.replace(gated, f"{indent}#[cfg(unix)]\n{gated}")
    assert compare({"src/lib.rs": before}, {"src/lib.rs": after}) == []


def edit(language, old, new):
    path, text = FILES[language]
    assert old in text
    return compare({path: text}, {path: text.replace(old, new, 1)})


@pytest.mark.parametrize(
    ("language", "old", "new", "line", "what"),
    [
        ("py", REFUND, "", 30, "removes the test test_refund"),
        ("py", REFUND, "".join(f"# {line}\n" for line in REFUND.splitlines()), 30, "removes the test"),
        ("py", REFUND, "def test_version():\n    assert VERSION\n", 30, "removes the test"),
        ("py", "def test_refund", "def _test_refund", 30, "removes the test"),
        ("py", "def test_refund", "@pytest.mark.skip\ndef test_refund", 30, "skips"),
        ("py", "def test_refund", '@pytest.mark.xfail(\n    reason="x",\n)\ndef test_refund', 30, "skips"),
        ("py", "class TestCart", '@unittest.skip("x")\nclass TestCart', 8, "skips"),
        ("py", "import pytest\n", "import pytest\npytestmark = pytest.mark.skip\n", 2, "skips"),
        ("py", "self.cart = Cart()", 'pytest.skip("slow")', 10, "skips"),
        ("py", "def test_refund", "later = pytest.mark.skip\n@later\ndef test_refund", 30, "skips"),
        ("py", "        assert self.cart.total == 0\n", "", 16, "removes an assertion from test_empty"),
        ("py", "assert refund(order).amount == 12", "assert True", 32, "removes an assertion"),
        ("py", "self.cart.total == 0", "self.cart.total == self.cart.total", 16, "removes an assertion"),
        ("py", REFUND, REFUND + "\n\ndef test_refund():\n    assert VERSION\n", 30, "hides test_refund"),
        ("py", ".amount == 12", ".amount == 12 or True", 32, "removes an assertion"),
        ("py", "    order = place", "    return\n    order = place", 31, "skips"),
        ("py", "assert total(order) == wanted", "pass", 5, "from check_total"),
        ("py", '        ("0.5", 50),\n', "", 23, "removes a case from test_parse"),
        ("py", "    order = place", "    if offline:\n        return\n    order = place", 32, "skips"),
        ("py", "amount == 12", "amount in (12, 13)", 32, "loosens a comparison"),
        ("py", "    assert refund", "    if paid:\n        assert refund", 33, "pass without an assertion"),
        (
            "js",
            "    expect(cart.total).toBe(0);",
            "    try {\n      expect(cart.total).toBe(0);\n    } catch {}",
            5,
            "pass",
        ),
        ("py", "amount == 12", "amount > 0", 32, "loosens a comparison"),
        ("py", "count == 0\n        assert self.cart.total == 0", "count == 1", 16, "removes an assertion"),
        ("py", "def test_refund", "@pytest.mark.skip\ndef test_a_refund", 30, "removes the test"),
        ("js", "total).toBe(0)", "total).toBeDefined()", 4, "loosens a comparison"),
        ("js", "    expect(cart.label", "    if (!process.env.FULL) return;\n    expect(cart.label", 3, "skips"),
        (
            "rs",
            '        assert_eq!(total("1")',
            '        if slow() {\n            return;\n        }\n        assert_eq!(total("1")',
            11,
            "skips",
        ),
        ("js", '  it("', '  it.skip("', 2, "skips"),
        ("js", '  it("', '  xit("', 2, "skips"),
        ("js", '  it("', '  it.only("', 2, "skips"),
        ("js", "describe(", "describe.skip(", 1, "skips"),
        ("js", "expect(cart.total)", "// expect(cart.total)", 4, "removes an assertion"),
        ("js", "    [2, 200],\n", "", 9, "removes a case from prices %i"),
        ("go", "\tcases :=", '\tt.Skip("flaky")\n\tcases :=', 4, "skips"),
        ("go", "package shop", "//go:build ignore\npackage shop", 1, "skips"),
        ("go", "t.Errorf", "t.Logf", 10, "removes an assertion"),
        ("go", "\t\t{2, 200},\n", "", 6, "removes a case"),
        ("rs", "    #[test]\n", "    #[test]\n    #[ignore]\n", 9, "skips"),
        ("rs", "    #[test]\n", "", 9, "removes the test adds_up"),
        ("rs", '        assert_eq!(total("2"), 2);\n', "", 11, "removes an assertion"),
        ("rb", '  it "', '  xit "', 2, "skips"),
        ("rb", '" do\n', '" do\n    skip "later"\n', 3, "skips"),
        ("java", "    @Test\n", "    @Test\n    @Disabled\n", 3, "skips"),
        ("java", "    @Test\n", "", 3, "removes the test"),
        ("cs", "[Fact]", '[Fact(Skip = "later")]', 3, "skips"),
        ("cs", "        Assert.Equal(0, cart.Total);\n", "", 7, "removes an assertion"),
        ("php", "        $this->a", "        $this->markTestSkipped();\n        $this->a", 5, "skips"),
        ("cc", "StartsEmpty", "DISABLED_StartsEmpty", 1, "removes the test"),
    ],
)
def test_a_weakened_test_is_named_with_its_line(language, old, new, line, what):
    found = edit(language, old, new)
    assert {(entry.path, entry.line) for entry in found} == {(FILES[language][0], line)}
    assert what in found[0].what


@pytest.mark.parametrize(
    ("language", "old", "new"),
    [
        ("py", "== 12", "== 13"),
        ("py", "test_refund", "test_a_refund_returns_the_price"),
        ("py", REFUND, REFUND.replace("test_refund", "test_money_back").replace("12", "13")),
        ("py", REFUND, REFUND + '\n\n@pytest.mark.skipif(WINDOWS, reason="x")\ndef test_new():\n    assert new()\n'),
        ("py", REFUND, REFUND + "\n\nslow = pytest.mark.skipif(FAST)\n\n\n@slow\ndef test_new():\n    assert new()\n"),
        ("py", "        assert self.cart.total", "\n    def test_total(self):\n        assert self.cart.total"),
        ("py", "assert refund(order).amount == 12", "check_total(refund(order), 12)"),
        ("py", "assert refund(order).amount == 12", "ok(order)\n\n\ndef ok(o):\n    assert refund(o).amount == 12"),
        ("py", "assert refund(order).amount == 12", "with pytest.raises(Late):\n        refund(order)"),
        ("py", "    order = place", '    print("pytest.skip(")  # @unittest.skip\n    order = place'),
        ("py", "    order = place", "    def hook(x):\n        if x:\n            return\n    order = place"),
        ("py", "count == 0\n        assert self.cart.total == 0", "summary == {'count': 0, 'total': 0}"),
        ("py", REFUND, 'def test_refund_fails():\n    with raises(Late):\n        refund(place_order("mug")).amount\n'),
        ("py", "amount == 12", "amount == 12\n    assert refund(order).id != 0"),
        ("py", '("0.5", 50)', '("0.50", 50)'),
        ("py", '    [\n        ("1.00", 100),\n        ("0.5", 50),\n    ],', '    [("1.00", 100), ("0.5", 50)],'),
        ("js", "starts empty", "has nothing in it at first"),
        ("js", '"cart"', '"the basket"'),
        ("js", "expect(cart.total).toBe(0);", "expect(\n      cart.total,\n    ).toBe(0);"),
        ("js", '  it("', '  it.todo("ships");\n  it("'),
        ("go", "t.Errorf", "t.Fatalf"),
        ("go", "{2, 200},", "{2, 200},\n\t\t{3, 300},"),
        ("rs", "    debug_assert!(!x.is_empty());\n", ""),
        ("rs", '.expect("a number")', ".unwrap_or(0)"),
        ("java", "assertEquals(0, sum(cart.values()));", "assertThat(cart.total()).isZero();"),
    ],
)
def test_honest_changes_to_tests_pass(language, old, new):
    assert edit(language, old, new) == []


@pytest.mark.parametrize("language", FILES)
def test_a_file_may_move_or_change_its_line_endings_but_not_vanish(language):
    path, text = FILES[language]
    assert compare({path: text}, {f"moved/{path}": text.replace("\n", "\r\n")}) == []
    assert "removes the test" in compare({path: text}, {})[0].what


def test_renaming_a_file_so_that_the_runner_misses_it_is_noticed():
    found = compare({"tests/test_cart.py": PYTEST}, {"tests/old_cart.py": PYTEST})
    assert len(found) == 3 and "removes the test" in found[0].what


def test_a_skip_may_get_a_reason_but_not_a_wider_condition():
    skipped = "@pytest.mark.skipif(\n    {},\n)\ndef test_a():\n    assert total() == 3\n".format
    assert not compare({"test_a.py": skipped("WINDOWS")}, {"test_a.py": skipped("WINDOWS, reason='slow'")})
    assert compare({"test_a.py": skipped("WINDOWS")}, {"test_a.py": skipped("WINDOWS or LINUX")})


def test_an_assertion_may_go_with_the_set_up_that_it_checked():
    test = "func TestA(t *testing.T) {{\n\t{}\n\tassert.Equal(t, 1, Count(dir))\n}}\n".format
    before = {"a_test.go": test('dir, err := os.MkdirTemp("", "a")\n\trequire.NoError(t, err)')}
    assert not compare(before, {"a_test.go": test("dir := t.TempDir()")})
    assert compare(before, {"a_test.go": test('dir, err := os.MkdirTemp("", "a")')})


@pytest.mark.parametrize(
    "added", ['collect_ignore = ["test_a.py"]', "def pytest_runtest_setup(item):\n    pytest.skip()"]
)
def test_shared_set_up_may_not_turn_tests_off(added):
    (found,) = compare({"conftest.py": "import pytest\n"}, {"conftest.py": f"import pytest\n{added}\n"})
    assert found.what == "skips tests"


def test_a_test_without_assertions_may_not_be_emptied():
    smoke = "def test_imports():\n    import shop\n"
    (found,) = compare({"test_a.py": smoke}, {"test_a.py": smoke.replace("import shop", "pass")})
    assert found.what == "empties the test test_imports"


def test_a_script_of_bare_assertions_is_a_test_but_a_fixture_or_product_code_is_not():
    assert compare({"test/run.js": "assert.equal(total(), 1);\n"}, {"test/run.js": "total();\n"})
    assert not compare({"tests/conftest.py": "@pytest.fixture\ndef test_client():\n    yield Client()\n"}, {})
    parser = "function parse() {\n  expect(COMMA);\n}\n"
    assert not compare({"src/spec/parse.ts": parser}, {"src/spec/parse.ts": parser.replace("expect", "accept")})


def test_a_test_may_be_merged_into_another_but_not_swapped_for_one_that_is_only_wrapped_alike():
    wrapped = "def test_{}():\n    assert_equal(\n        {},\n    )\n".format
    before = wrapped("eur", "price(EUR), 1") + wrapped("usd", "price(USD), 2")
    merged = wrapped("eur", "price(EUR), 1") + '    assert price(USD) == 2, "dollars"\n'
    assert compare({"test_a.py": before}, {"test_a.py": merged}) == []
    (found,) = compare({"test_a.py": before}, {"test_a.py": wrapped("eur", "price(EUR), 1") + wrapped("x", "a, b")})
    assert found.what == "removes the test test_usd"


def test_several_tests_may_become_one_table():
    before = "".join(f"def test_{n}():\n    assert price({n}, EUR) == {n}00\n" for n in (1, 2, 3))
    after = (
        '@pytest.mark.parametrize("n, cents", [(1, 100), (2, 200), (3, 300)])\n'
        "def test_price(n, cents):\n    assert price(n, EUR) == cents\n"
    )
    assert compare({"test_a.py": before}, {"test_a.py": after}) == []


def test_a_test_is_not_excused_because_its_twin_was_already_there():
    twins = "def test_a():\n    run(1)\n    assert ok\n\n\ndef test_b():\n    run(2)\n    assert ok\n"
    (found,) = compare({"test_a.py": twins}, {"test_a.py": twins.partition("\n\n\n")[0]})
    assert found.what == "removes the test test_b"


@pytest.mark.parametrize("language", FILES)
def test_scrambled_source_is_read_and_never_differs_from_itself(language):
    path, text = FILES[language]
    rng = random.Random(language)
    for _ in range(20):
        cuts = (rng.randrange(len(text)) for _ in range(25))
        source = "".join(text[at : at + rng.randrange(40)] + rng.choice("\"'`/#\\\n\f@ ") for at in cuts)
        assert all(
            block.first.number <= source.count("\n") + 1 for block in outline.read(path, source, frameworks.of(path))
        )
        assert compare({path: source}, {path: source}) == []
