"""The promises about the code itself: the standard library only, floors, and a layout that installs everywhere."""

import ast
import graphlib
import json
import re
import subprocess
import sys
from collections import Counter

import pytest

import sweeploop
from standin import SCRIPTS
from sweeploop import cli

ROOT = SCRIPTS.parents[4]
PACKAGE = SCRIPTS / "sweeploop"
FLOORS = [
    {"model", "errors", "process"},  # and every other single file that no floor names
    {"github", "agents", "git", "ledger", "config"},
    {"reviewers", "sweep", "verify", "context", "locate"},
    {"hooks", "judge", "reread", "offline"},
    {"loop", "configure", "panel"},
    {"unattended", "doctor", "report"},
    {"commands", "cli", "completion", "__main__"},
]


def module_name(path):
    return ".".join(path.relative_to(SCRIPTS).with_suffix("").parts).removesuffix(".__init__")


@pytest.fixture(scope="module")
def imports():
    """Every module of the product, and all that it imports, inside functions too."""
    files = {module_name(path): path for path in SCRIPTS.rglob("*.py")}
    found = {name: set() for name in files}
    for name, path in files.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                found[name] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                children = [f"{node.module}.{alias.name}" for alias in node.names]
                found[name] |= {child if child in files else node.module for child in children}
    return found


@pytest.mark.skipif(sys.version_info < (3, 10), reason="Python 3.9 has no list of its standard library")
def test_the_product_imports_only_the_standard_library(imports):
    tops = {module.partition(".")[0] for imported in imports.values() for module in imported}
    assert tops - sys.stdlib_module_names == {"sweeploop"}


def unit_of(module):
    name = module.split(".")[1]
    return "git" if name == "clones" else name


def test_a_floor_imports_only_from_those_below_it(imports):
    floor = {path.stem: 0 for path in PACKAGE.glob("*.py")}
    floor |= {unit: number for number, units in enumerate(FLOORS) for unit in units}
    open_plan = (0, len(FLOORS) - 1)  # whose modules may use one another

    def may_use(user, used):
        is_neighbour = floor[used] == floor[user] and floor[user] in open_plan
        return user == used or floor[used] < floor[user] or is_neighbour

    ours = {name: imported for name, imported in imports.items() if name.startswith("sweeploop.")}
    edges = [(name, module) for name in ours for module in ours[name] if module.startswith("sweeploop.")]
    assert [(name, module) for name, module in edges if not may_use(unit_of(name), unit_of(module))] == []


def test_there_are_no_import_cycles(imports):
    graph = {name: imported & set(imports) for name, imported in imports.items() if name != "sweeploop"}
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(imports)


def test_every_command_has_a_launcher_and_help_with_an_example():
    assert {path.stem for path in SCRIPTS.glob("*.py")} == {*cli.NAMES, "hook", "action"}
    for name in cli.NAMES:
        assert name in cli.parser(name).format_help().partition("example:")[2].replace("-", "_")


def test_the_manifests_agree():
    plugin = ROOT / "plugins" / "sweeploop"
    assert (ROOT / "marketplace.json").read_bytes() == (ROOT / ".claude-plugin" / "marketplace.json").read_bytes()
    assert (ROOT / "LICENSE").read_bytes() == (plugin / "LICENSE").read_bytes()
    assert json.loads((plugin / ".claude-plugin" / "plugin.json").read_bytes())["version"] == sweeploop.__version__
    assert f'version = "{sweeploop.__version__}"' in (ROOT / "pyproject.toml").read_text(encoding="utf-8")


def test_the_skill_installs_alone_and_stays_short():
    assert not (ROOT / "SKILL.md").read_text(encoding="utf-8").startswith("---")
    assert len((SCRIPTS.parent / "SKILL.md").read_bytes()) <= 8000
    assert [path for path in (ROOT / "plugins").rglob("*") if path.is_symlink()] == []


def test_an_old_python_gets_an_explanation_rather_than_a_syntax_error():
    for path in [*SCRIPTS.glob("*.py"), PACKAGE / "__init__.py"]:
        ast.parse(path.read_text(encoding="utf-8"), feature_version=(3, 4))
    pretend = "import sys, sweeploop; sys.version_info = (3, 8, 0); sys.exit(sweeploop.main('fetch_threads'))"
    done = subprocess.run([sys.executable, "-B", "-c", pretend], cwd=SCRIPTS, capture_output=True)
    assert (done.returncode, json.loads(done.stdout)["error"]["code"]) == (2, "python_too_old")


def test_each_class_has_a_name_of_its_own():
    sources = (path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py"))
    names = Counter(name for source in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", source))
    assert [name for name, count in names.items() if count > 1] == []
