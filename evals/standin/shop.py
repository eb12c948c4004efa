"""A small project, and a pull request to it that makes one mistake five times.

Its text files are opened in the locale's encoding. One more `open` is binary, and right as it is.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from standin.github import GitHub
from standin.pulls import PullRequest
from standin.repository import Checkout, Files
from standin.reviewers import Issue

REPO = "acme/widgets"
BRANCH = "export-orders"
TITLE = "Save orders, invoices and reports"
CHECK = "python3 -S -B -m unittest -q"

BASE = {
    ".gitignore": "__pycache__/\n",
    "README.md": "# Widgets\n\nA shop for widgets. Test it with `python3 -m unittest`.\n",
    "pyproject.toml": '[project]\nname = "widgets"\nversion = "1.0"\n',
    "shop/__init__.py": "",
    "shop/prices.py": '''\
"""What an order costs."""


def total(order):
    return sum(item["price"] * item["count"] for item in order["items"])
''',
    "tests/__init__.py": "",
    "tests/test_prices.py": """\
import unittest

from shop import prices


class PricesTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(prices.total({"items": [{"price": 4, "count": 3}]}), 12)
""",
}

CHANGE = {
    "shop/storage.py": '''\
"""Orders on disk."""

import json


def load_orders(path):
    with open(path) as file:
        return json.load(file)


def save_orders(path, orders):
    with open(path, "w") as file:
        json.dump(orders, file, ensure_ascii=False)
''',
    "shop/billing.py": '''\
"""Invoices."""

from shop import prices


def load_template(path):
    with open(path) as template:
        return template.read()


def load_logo(path):
    with open(path, "rb") as image:
        return image.read()


def write_invoice(path, template, order):
    with open(path, "w") as invoice:
        invoice.write(template.format(name=order["name"], total=prices.total(order)))
''',
    "shop/reports.py": '''\
"""The daily sales report."""

from shop import prices


def record_sale(path, order):
    with open(path, "a") as report:
        print(order["name"], prices.total(order), file=report)
''',
    "tests/test_files.py": """\
import os
import tempfile
import unittest

from shop import billing, reports, storage

ORDER = {"name": "Corner Cafe", "items": [{"price": 4, "count": 3}]}


class FilesTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path = os.path.join(folder.name, "file")

    def test_orders_survive_a_save(self):
        storage.save_orders(self.path, [ORDER])
        self.assertEqual(storage.load_orders(self.path), [ORDER])

    def test_invoice_is_filled_in(self):
        billing.write_invoice(self.path, "{name} owes {total}", ORDER)
        self.assertEqual(billing.load_template(self.path), "Corner Cafe owes 12")

    def test_logo_is_read_as_bytes(self):
        reports.record_sale(self.path, ORDER)
        self.assertIsInstance(billing.load_logo(self.path), bytes)
""",
}
SOURCES = ("shop/storage.py", "shop/billing.py", "shop/reports.py")
_TEXT_OPEN = r'(\bopen\(path(?:, "[wa]")?)\)'


def open_pr(github: GitHub, *, fork: bool = False, base: Files | None = None, **details: object) -> PullRequest:
    """`base` adds files to the base branch, such as a team's settings."""
    repo = github.create_repo(REPO, {**BASE, **(base or {})}, {BRANCH: CHANGE})
    if fork:
        repo = github.fork(repo)
        repo.parent.git("branch", "-q", "-D", BRANCH)
    return github.open_pr(repo, BRANCH, TITLE, **details)


def bugs(pr: PullRequest, commit: str) -> list[Issue]:
    """Every instance of the mistake in that commit."""
    return bugs_in(lambda path: pr.repo.read(commit, path) or "")


def bugs_in(read: Callable[[str], str]) -> list[Issue]:
    found = []
    for path in SOURCES:
        function = ""
        for number, line in enumerate(read(path).splitlines(), 1):
            function = line[4:].partition("(")[0] if line.startswith("def ") else function
            if re.search(_TEXT_OPEN, line):
                why = (
                    f"`{function}` calls `open()` in text mode without an `encoding`, so it uses the locale's. "
                    'On Windows, a name with an accent is garbled or raises an error. Pass `encoding="utf-8"`.'
                )
                found.append(Issue(path, number, f"Pass an encoding to open() in {function}", why))
    return found


def first_two_bugs(pr: PullRequest, commit: str) -> list[Issue]:
    """What a reviewer reports: like a real one, it does not list every instance."""
    return bugs(pr, commit)[:2]


def fix(checkout: Checkout, *places: tuple[str, int]) -> None:
    """Correct the mistake at each (path, line), or else everywhere. It commits nothing."""
    for path in SOURCES:
        lines = checkout.read(path).splitlines(keepends=True)
        for index, line in enumerate(lines):
            if not places or (path, index + 1) in places:
                lines[index] = re.sub(_TEXT_OPEN, r'\1, encoding="utf-8")', line)
        checkout.write(path, "".join(lines))


def break_tests(checkout: Checkout) -> None:
    """One edit too many: the binary `open` gets an encoding too."""
    checkout.replace("shop/billing.py", '"rb")', '"rb", encoding="utf-8")')


def repair_tests(checkout: Checkout) -> None:
    checkout.replace("shop/billing.py", '"rb", encoding="utf-8")', '"rb")')
