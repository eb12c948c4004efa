"""The one checker of settings: slips are told, in every section, and other keys are let be."""

import json
import random
import re

import pytest

from standin import SCRIPTS
from sweeploop import cli, config, fields, sections
from sweeploop.configure import keys, view
from sweeploop.errors import UsageError

TABLES = {name: table for name, table in vars(sections).items() if name.isupper() and isinstance(table, dict)}


def slips_of(name, chance):
    at = chance.randrange(len(name) - 1)
    camel = "".join(map(str.title, name.split("_")))
    swapped = name[:at] + name[at + 1] + name[at] + name[at + 2 :]
    typed = {name.upper(), f" {name}", name.replace("_", "-"), camel, swapped, name + "s", name[:-1]}
    return typed - {name}


@pytest.mark.parametrize("section", TABLES)
def test_a_slip_in_any_key_is_refused_with_the_right_spelling(section):
    chance, table = random.Random(section), TABLES[section]
    for name in table:
        for typed in slips_of(name, chance) - set(table):
            with pytest.raises(UsageError) as raised:
                fields.spelled({typed: 1}, table)
            assert f'spelled "{name}"' in raised.value.message, typed


@pytest.mark.parametrize("key", ["comment", "_reviewers", "// why", "$schema", "colour", "description", "version"])
def test_a_comment_or_a_later_versions_key_is_no_slip(key):
    for table in TABLES.values():
        assert fields.spelled({key: 1}, table) == {key: 1}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"max_rounds": 1}', 'max_rounds is not a setting: it must be spelled "max_rereview_requests"'),
        ('{"judge.mode": "once"}', "judge.mode is not a setting"),
        ('{"checks": {"tests": "pytest"}}', '"profiles"'),
        ('{"repos": {"a/b": {"reviewer": ["codex"]}}}', "repos.a/b.reviewer is not"),
        ('{"cap": "3"}', 'must be a whole number, 0 or more, but is "3"'),
        ('{"//": 1, "//": 2, "judge": {"mode": "off", "mode": "once"}}', "mode is given twice"),
    ],
)
def test_a_near_name_is_refused_with_its_file(text, said):
    with pytest.raises(UsageError) as raised:
        config.parse(text, "mine.json")
    assert raised.value.message.startswith("mine.json: ") and said in raised.value.message


def test_the_manuals_short_names_work_in_a_file_and_the_full_name_wins():
    assert config.parse_team('{"cap": 1, "growth": 2}') == {"max_rereview_requests": 1, "max_growth_percent": 2}
    both = config.parse_team('{"cap": 1, "max_rereview_requests": 2}')
    assert config.Settings({}, both).get("max_rereview_requests") == 2


def test_unknown_keys_are_listed_at_any_depth():
    given = {"x": 1, "repos": {"a/b": {"profiles": {"a/b": {"checks": [{"shell": "zsh"}]}}}}, "judge": 7}
    assert list(fields.unknown(given, sections.USER)) == ["x", "repos.a/b.profiles.a/b.checks[0].shell"]


def test_configure_takes_every_field_of_the_tables():
    for name in sections.BOT:
        assert keys.parse(f"bots.mine.{name}").path == ("bots", "mine", name)
    for name in sections.JUDGE:
        assert keys.parse(f"judge.{name}").path == ("judge", name)


def test_the_rules_of_the_user_and_the_team_apply_together():
    team = config.parse_team(json.dumps({"rules": [{"title": "No eval", "like": r"eval\(", "within": "file"}]}))
    user = {"rules": [{"title": "No print", "like": "print", "files": ["*.py"]}]}
    mine, ours = config.Settings(user, team, "a/b").rules()
    assert (mine["source"], mine["files"], mine["within"], mine["unless"]) == ("user", ["*.py"], 0, None)
    assert (ours["source"], ours["title"], ours["within"]) == ("team", "No eval", "file")


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ({"title": "t"}, "rules[0].like must be a regular expression"),
        ({"title": "t", "like": "("}, "rules[0].like must be a regular expression"),
        ({"title": "t", "like": "a", "unles": "b"}, 'spelled "unless"'),
        ({"title": "t", "like": "a", "within": -1}, "rules[0].within must be"),
        ({"like": "a"}, "rules[0].title must be"),
    ],
)
def test_a_bad_rule_is_named_with_its_file(rule, said):
    with pytest.raises(UsageError) as raised:
        config.Settings({}, {"rules": [rule]}).rules()
    assert said in raised.value.message and raised.value.message.startswith(".sweeploop.json")


def test_every_setting_is_in_the_help_and_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in (SCRIPTS.parents[4] / "docs").glob("*.md"))
    fields_ = {name for table in TABLES.values() for name in table}
    assert [name for name in fields_ if not re.search(rf"[`\".]{name}\b", manual)] == []
    typed = {form.rpartition(".")[2] for form in keys.READERS} - {"*", *sections.SEVERITIES}
    assert [name for name in typed if name not in cli.parser("configure").format_help()] == []


def test_a_rule_that_is_set_for_the_team_adds_to_the_users_own(user):
    mine, ours = ({"title": name, "like": name} for name in ("mine", "ours"))
    user.call("configure", "set", "rules", json.dumps([mine]))
    told = user.call("configure", "set", "rules", json.dumps([ours]), "--team")
    assert told.json["settings"]["rules"]["value"] == [mine, ours] and "overridden" not in told.stdout
    assert user.call("configure", "set", "rules", '[{"title": "t"}]').outcome == (2, "bad_config")


@pytest.mark.parametrize("name", ["widgets", "acme/widgets.git", "https://github.com/acme/widgets"])
def test_an_entry_that_no_repository_could_match_is_reported(name):
    settings = config.Settings({"repos": {name: {}, "acme/gears": {}}}, {"repos": 7})
    assert view.ignored(settings)[0] == f"repos.{name} is not named OWNER/NAME, so it never applies."
