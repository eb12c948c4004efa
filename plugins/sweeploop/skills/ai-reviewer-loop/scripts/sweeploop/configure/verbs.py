"""The verbs of `configure`. None of them needs the network."""

from __future__ import annotations

import copy
import json
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, get_args

from sweeploop import config, files, offline, redaction, words
from sweeploop.configure import keys, view
from sweeploop.configure.editing import Editor, SettingChange
from sweeploop.configure.importing import Import
from sweeploop.context import Context
from sweeploop.errors import UsageError
from sweeploop.model import Json
from sweeploop.verify import git_hook

_STRENGTH = get_args(view.Source)  # strongest first


class SettingsCall(NamedTuple):
    verb: str
    words: list[str]
    layer: config.Source
    repo: str | None
    dry_run: bool


def perform(ctx: Context, call: SettingsCall) -> Json:
    verbs = {
        "show": _show,
        "get": _get,
        "set": _edit,
        "unset": _edit,
        "import": _import,
        "install-git-hook": _install_hook,
        "uninstall-git-hook": _uninstall_hook,
    }
    result = verbs[call.verb](ctx, call)
    if call.dry_run and call.verb not in ("show", "get"):
        result["status"] = "dry_run"
    return result


def _result(message: str, warnings: Iterable[str] = (), **more: object) -> Json:
    result = {"status": "ok", "message": message, **more}
    notes = [{"message": warning} for warning in dict.fromkeys(warnings)]
    if notes:
        result["warnings"] = notes
    return result


def _did(call: SettingsCall, verb: str, past: str) -> str:
    return f"Would {verb}" if call.dry_run else past


def _entries(ctx: Context, settings: config.Settings) -> list[view.SettingRow]:
    run, names = offline.open_run(ctx, settings.repo), offline.other_names(ctx, settings.repo)
    listed = []
    for entry in view.entries(settings, names, run.options if run else {}):
        if isinstance(entry.value, str):
            entry = entry._replace(value=redaction.redact(entry.value, ctx.env))
        listed.append(entry)
    return listed


def _as_json(listed: list[view.SettingRow]) -> Json:
    return {entry.key: {"value": entry.value, "source": entry.source} for entry in listed}


def _show(ctx: Context, call: SettingsCall) -> Json:
    settings = offline.settings(ctx, offline.repo(ctx, call.repo) or "")
    names, listed = offline.other_names(ctx, settings.repo), _entries(ctx, settings)
    notes = [error.problem for error in view.problems(settings, names)] + view.ignored(settings)
    file = str(ctx.preferences_path)
    if not settings.repo:
        general = [entry for entry in listed if entry.key != "checks"]
        return _result("Your settings.", notes, settings=_as_json(general), file=file)
    message = f"The settings in force for {settings.repo}."
    result = _result(message, notes, settings=_as_json(listed), file=file, repo=settings.repo)
    if ctx.git and names:
        result["git_hook"] = git_hook.installed(ctx.git)
    return result


def _get(ctx: Context, call: SettingsCall) -> Json:
    key = keys.parse(call.words[0])
    name, listed = str(key), _entries(ctx, offline.settings(ctx, _repo(ctx, call, [key])))
    found = view.under(listed, key) or view.inherited(listed, key)
    if not found:
        return _result(f"{key} is not set.", key=name, value=None, source="default")
    if key.form == "checks.*.command":
        found = found[:1]
    source = min((entry.source for entry in found), key=_STRENGTH.index)
    is_one_value = len(found) == 1 and len(found[0].key) <= len(name)
    if is_one_value:
        value = found[0].value
        told = "not set" if value is None else json.dumps(value, ensure_ascii=False)
        return _result(f"{key} is {told}.", key=name, value=value, source=source)
    values = {entry.key[len(name) + 1 :] or "command": entry.value for entry in found}
    message = f"The settings of {key}."
    return _result(message, key=name, value=values, source=source, settings=_as_json(found))


def _repo(ctx: Context, call: SettingsCall, about: list[keys.Key]) -> str:
    if call.layer == "repository" or any(key.section == "checks" for key in about):
        return offline.required_repo(ctx, call.repo)
    return offline.repo(ctx, call.repo) or ""


def _changes(call: SettingsCall) -> list[SettingChange]:
    if call.verb == "unset":
        return [SettingChange(keys.parse(word), None) for word in call.words]
    first, *rest = call.words
    if "=" not in first:
        return [_change(first, rest)]
    if not all("=" in word for word in rest):
        fix = "Quote a value that has spaces."
        raise UsageError("bad_usage", "Each word must be KEY=VALUE.", fix)
    pairs = [word.split("=", 1) for word in call.words]
    return [_change(name, [value]) for name, value in pairs]


def _change(name: str, typed: list[str]) -> SettingChange:
    key = keys.parse(name)
    return SettingChange(key, key.read(typed))


def _edit(ctx: Context, call: SettingsCall) -> Json:
    changes = _changes(call)
    edited = list(dict.fromkeys(change.key for change in changes))
    repo = _repo(ctx, call, edited)
    around, notes = offline.settings(ctx, repo), list[str]()

    def change(saved: Json) -> None:
        editor = Editor(saved, call.layer, around, offline.other_names(ctx, repo))
        editor.apply(changes)
        notes[:] = editor.notes

    is_teams = call.layer == "team"
    path = ctx.checkout.root / config.TEAM_FILE if is_teams else ctx.preferences_path
    saved, changed = _save(ctx, path, change, call.dry_run)
    listed = _entries(ctx, around._replace(team=saved) if is_teams else around._replace(user=saved))
    shown = []
    for key in edited:
        shown += view.under(listed, key)
        if key.section != "rules":  # those of all layers apply together
            notes += _overrides(view.under(listed, key), _layer_of(key, call), repo)
    if is_teams and changed:
        notes.append(f"{config.TEAM_FILE} takes effect once it is on the base branch.")
    message = _told(call, edited, repo, changed)
    return _result(message, notes, changed=changed, settings=_as_json(shown), file=str(path))


def _layer_of(key: keys.Key, call: SettingsCall) -> config.Source:
    if key.section == "checks" and call.layer == "user":  # checks always belong to one repository
        return "repository"
    return call.layer


def _overrides(entries: list[view.SettingRow], layer: config.Source, repo: str) -> list[str]:
    names = {
        "run": "the open run's flags",
        "repository": f"your setting for {repo}",
        "user": "your own setting",
    }
    stronger = _STRENGTH[: _STRENGTH.index(layer)]
    hidden = [entry for entry in entries if entry.source in stronger]
    return [f"Here, {entry.key} is overridden by {names[entry.source]}." for entry in hidden]


def _told(call: SettingsCall, edited: list[keys.Key], repo: str, changed: bool) -> str:
    places = {
        "user": "for every repository",
        "repository": f"for {repo}",
        "team": f"in {config.TEAM_FILE}",
    }
    parts = []
    for layer, place in places.items():
        names = [str(key) for key in edited if _layer_of(key, call) == layer]
        if names:
            parts.append(f"{words.listing(names)} {place}")
    what = ", and ".join(parts)
    if not changed:
        return f"Already {call.verb}: {what}."
    return f"{_did(call, call.verb, call.verb.capitalize())} {what}."


def _save(ctx: Context, path: Path, change: Callable[[Json], None], dry_run: bool) -> tuple[Json, bool]:
    """The settings after the change, and whether it made a difference. It is tried on a copy first."""
    before = config.load(path)
    after = copy.deepcopy(before)
    change(after)
    if after == before or dry_run:
        return after, after != before
    if path == ctx.preferences_path:
        return config.update(path, change), True
    if path.is_symlink():  # a pull request could point it anywhere
        problem = f"{path} is a link, so it was left as it is."
        raise UsageError("bad_config", problem, "Replace it with a file.")
    config.write(path, after)  # with no lock file to commit
    return after, True


def _import(ctx: Context, call: SettingsCall) -> Json:
    incoming = _incoming(ctx, next(iter(call.words), None))
    _, changed = _save(ctx, ctx.preferences_path, incoming.merge, call.dry_run)
    counts = Counter(entry["outcome"] for entry in incoming.outcomes.values())
    message = f"{_did(call, 'import', 'Imported')} {words.count(counts['imported'], 'setting')}"
    if counts["kept"]:
        message += f", keeping {counts['kept']} of your own"
    outcomes = sorted(incoming.outcomes.values(), key=lambda entry: entry["outcome"])
    file = str(ctx.preferences_path)
    return _result(f"{message}.", incoming.warnings, changed=changed, entries=outcomes, file=file)


def _incoming(ctx: Context, given: str | None) -> Import:
    if given == "-":
        return Import(files.parse_object(ctx.read_input("-"), "The input"), "The input")
    source = ctx.cwd / (given or _usual_folder(ctx))
    if source.is_dir() or not given:
        source /= "preferences.json"
    if source.resolve() == ctx.preferences_path.resolve():
        fix = "Move it aside, and import it from there."
        raise UsageError("bad_usage", f"{source} is sweeploop's own file.", fix)
    return Import(files.parse_object(files.read_text(source), str(source)), str(source))


def _usual_folder(ctx: Context) -> str | Path:
    return ctx.env.get("GGRL_STATE_DIR") or config.home(ctx.env) / ".config" / "gh-review-loop"


def _install_hook(ctx: Context, call: SettingsCall) -> Json:
    hook = git_hook.install(ctx.checkout, dry_run=call.dry_run)
    message = f"{_did(call, 'add', 'Added')} the gate to {hook}. It acts only while a run is open."
    return _result(message, hook=str(hook))


def _uninstall_hook(ctx: Context, call: SettingsCall) -> Json:
    look_or_remove = git_hook.installed if call.dry_run else git_hook.uninstall
    if not look_or_remove(ctx.checkout):
        return _result("The gate is not in this checkout's pre-push hook.")
    return _result(f"{_did(call, 'remove', 'Removed')} the gate from the pre-push hook.")
