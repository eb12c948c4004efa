"""Which findings are one defect."""

import pytest
from sweep_scenes import write

from sweeploop.sweep import cluster

CODE = {
    "a.py": "a = requests.get(url)\nb = requests.get(other)\nc = open(path)\nd = open(name, 'w')\ne = total / count",
    "b.js": "a = requests.get(url)",
}
LONG = """The call to `requests.get` has no timeout, so a stalled peer blocks the worker for ever. Under load the pool
drains and checkout stops answering. See https://example.com/docs/timeouts for the defaults.

<details><summary>Proposed fix</summary>

```python
def fetch(url):
    with open(CACHE) as cache:
        return requests.get(url, timeout=10)
```
</details>"""


def groups(root, *rows):
    write(root, CODE)
    findings = [{"id": n, "path": path, "line": line, "body": body} for n, (path, line, body) in enumerate(rows)]
    return [[finding["id"] for finding in found["findings"]] for found in cluster(findings, root)]


@pytest.mark.parametrize(
    "rows",
    [
        [(3, "`open` uses the locale's codec."), (4, "Text from `open` depends on the locale. Specify UTF-8.")],
        [(1, "Set a timeout, or a stalled peer blocks it."), (2, "A stalled peer blocks this for ever: no timeout.")],
        [(5, "Division by zero when `count` is 0."), (5, "On an empty day `count` is zero, and it divides by it.")],
    ],
)
def test_one_defect_in_two_wordings_is_one_cluster(tmp_path, rows):
    assert groups(tmp_path, *(("a.py", *row) for row in rows)) == [[0, 1]]


@pytest.mark.parametrize(
    "rows",
    [
        [(3, "`open` uses the locale's codec."), (4, "The file is never closed, so the descriptor leaks.")],
        [(1, LONG), (2, "The address is untrusted, so an attacker can reach internal hosts.")],
        [(3, "Pass `encoding=` to `open`."), (3, "A malicious path allows traversal out of the folder.")],
        [(1, "This can fail."), (5, "This can fail.")],
    ],
)
def test_different_defects_stay_apart_even_on_like_lines(tmp_path, rows):
    assert groups(tmp_path, *(("a.py", *row) for row in rows)) == [[0], [1]]


def test_findings_without_code_are_grouped_by_their_words_alone(tmp_path):
    texts = ("The changelog needs an entry for the export.", "Add a changelog entry for the export.", "Tests are slow.")
    assert groups(tmp_path, *((None, None, text) for text in texts)) == [[0, 1], [2]]


def test_findings_stay_whole_and_the_most_severe_leads(tmp_path):
    low, top = {"title": "Rename it", "severity": "low", "mine": [1]}, {"title": "Data loss", "severity": "critical"}
    assert cluster([low, top, {}], tmp_path) == [
        {"id": "c1", "title": "Data loss", "severity": "critical", "findings": [top]},
        {"id": "c2", "title": "Rename it", "severity": "low", "findings": [low]},
        {"id": "c3", "title": "", "severity": "unknown", "findings": [{}]},
    ]
