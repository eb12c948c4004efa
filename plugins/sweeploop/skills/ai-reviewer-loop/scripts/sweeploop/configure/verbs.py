"""The verbs of `configure`. None of them needs the network."""

from __future__ import annotations

import copy
import json
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from sweeploop import config, files, offline, words
from sweeploop.agents import isolation
from sweeploop.configure import keys, view
from sweeploop.configure.editing import Change, Editor
from sweeploop.configure.importing import Import
from sweeploop.context import Context
from sweeploop.errors import UsageError
from sweeploop.model import Json
from sweeploop.verify import git_hook

_STRENGTH = ("run", "repository", "user", "team", "default")
_OVERRIDERS = {"run": "the open run's flags", "repository": "your setting for {repo}", "user": "your own setting"}


class SettingsCall(NamedTuple):
    verb: str
    words: list[str]
    layer: str  # user, repository or team
    repo: str | None
    dry_run: bool


def perform(ctx: Context, request: SettingsCall) -> Json:
    verbs = {"show": _show, "get": _get, "set": _edit, "unset": _edit, "import": _import}
    return verbs.get(request.verb, _hook)(ctx, request)


def _result(message: str, warnings: Iterable[str] = (), *, dry_run: bool = False, **more: object) -> Json:
    notes = [{"message": warning} for warning in dict.fromkeys(warnings)]
    status = "dry_run" if dry_run else "ok"
    return {"status": status, "message": message, **more, **({"warnings": notes} if notes else {})}


def _entries(ctx: Context, settings: config.Settings) -> list[view.Entry]:
    run, secrets = offline.open_run(ctx, settings.repo), isolation.secrets(ctx.env)
    listed = view.entries(settings, offline.other_names(ctx, settings.repo), run.options if run else {})
    return [e._replace(value=isolation.redact(e.value, secrets)) if isinstance(e.value, str) else e for e in listed]


def _as_json(listed: list[view.Entry]) -> Json:
    return {entry.key: {"value": entry.value, "source": entry.source} for entry in listed}


def _show(ctx: Context, request: SettingsCall) -> Json:
    settings = offline.settings(ctx, offline.repo(ctx, request.repo) or "")
    problems = [error.problem for error in view.problems(settings, offline.other_names(ctx, settings.repo))]
    about: Json = {"repo": settings.repo} if settings.repo else {}
    if ctx.git and offline.other_names(ctx, settings.repo):
        about["git_hook"] = git_hook.installed(ctx.git)
    return _result(
        f"The settings in force for {settings.repo}." if settings.repo else "Your settings.",
        [*problems, *view.ignored(settings)],
        settings=_as_json([entry for entry in _entries(ctx, settings) if settings.repo or entry.key != "checks"]),
        file=str(ctx.preferences_path),
        **about,
    )


def _get(ctx: Context, request: SettingsCall) -> Json:
    key = keys.parse(request.words[0])
    listed = _entries(ctx, offline.settings(ctx, _repo(ctx, request, [key])))
    found = view.under(listed, key) or view.inherited(listed, key) or [view.Entry(str(key), None, "default")]
    if key.form == "checks.*.command":
        found = found[:1]
    strongest = min((entry.source for entry in found), key=_STRENGTH.index)
    if len(found) == 1 and len(found[0].key) <= len(str(key)):
        value = found[0].value
        message = f"{key} is not set." if value is None else f"{key} is {json.dumps(value, ensure_ascii=False)}."
        return _result(message, key=str(key), value=value, source=strongest)
    values = {entry.key[len(str(key)) + 1 :] or "command": entry.value for entry in found}
    return _result(f"The settings of {key}.", key=str(key), value=values, source=strongest, settings=_as_json(found))


def _repo(ctx: Context, request: SettingsCall, about: list[keys.Key]) -> str:
    if request.layer == "repository" or any(key.section == "checks" for key in about):
        return offline.required_repo(ctx, request.repo)
    return offline.repo(ctx, request.repo) or ""


def _changes(request: SettingsCall) -> list[Change]:
    if request.verb == "unset":
        return [Change(keys.parse(word), None) for word in request.words]
    first, *rest = request.words
    if "=" not in first:
        return [Change(key := keys.parse(first), key.read(rest))]
    if not all("=" in word for word in rest):
        raise UsageError("bad_usage", "Each word must be KEY=VALUE.", "Quote a value that has spaces.")
    pairs = [word.split("=", 1) for word in request.words]
    return [Change(key := keys.parse(name), key.read([value])) for name, value in pairs]


def _edit(ctx: Context, request: SettingsCall) -> Json:
    changes = _changes(request)
    repo = _repo(ctx, request, [change.key for change in changes])
    around, notes = offline.settings(ctx, repo), list[str]()

    def change(saved: Json) -> None:
        editor = Editor(saved, request.layer, around, offline.other_names(ctx, repo))
        editor.apply(changes)
        notes[:] = editor.notes

    path = ctx.checkout.root / config.TEAM_FILE if request.layer == "team" else ctx.preferences_path
    saved, changed = _save(ctx, path, change, request.dry_run)
    listed = _entries(ctx, around._replace(team=saved) if request.layer == "team" else around._replace(user=saved))
    now = {key: view.under(listed, key) for key, _ in changes}
    layers = {key: "repository" if (request.layer, key.section) == ("user", "checks") else request.layer for key in now}
    notes += [
        f"Here, {entry.key} is overridden by {_OVERRIDERS[entry.source].format(repo=repo)}."
        for key, entries in now.items()
        for entry in entries
        if _STRENGTH.index(entry.source) < _STRENGTH.index(layers[key])
    ]
    if request.layer == "team" and changed:
        notes.append(f"{config.TEAM_FILE} takes effect once it is on the base branch.")
    shown = _as_json([entry for entries in now.values() for entry in entries])
    message = _told(request, layers, repo, changed)
    return _result(message, notes, dry_run=request.dry_run, changed=changed, settings=shown, file=str(path))


def _told(request: SettingsCall, layers: dict[keys.Key, str], repo: str, changed: bool) -> str:
    places = {"user": "for every repository", "repository": f"for {repo}", "team": f"in {config.TEAM_FILE}"}
    named = {place: [str(key) for key in layers if layers[key] == layer] for layer, place in places.items()}
    what = ", and ".join(f"{words.listing(names)} {place}" for place, names in named.items() if names)
    if not changed:
        return f"Already {request.verb}: {what}."
    return f"{f'Would {request.verb}' if request.dry_run else request.verb.capitalize()} {what}."


def _save(ctx: Context, path: Path, change: Callable[[Json], None], dry_run: bool) -> tuple[Json, bool]:
    """The settings after the change, and whether it made a difference. It is tried on a copy first."""
    before = config.load(path)
    change(after := copy.deepcopy(before))
    if after == before or dry_run:
        return after, after != before
    if path == ctx.preferences_path:
        return config.update(path, change), True
    if path.is_symlink():  # a pull request could point it anywhere
        raise UsageError("bad_config", f"{path} is a link, so it was left as it is.", "Replace it with a file.")
    files.write_text(path, json.dumps(after, indent=2, ensure_ascii=False) + "\n")  # with no lock file to commit
    return after, True


def _import(ctx: Context, request: SettingsCall) -> Json:
    source = ctx.cwd / request.words[0] if request.words else _usual_place(ctx)
    source = source / "preferences.json" if source.is_dir() else source
    if source.resolve() == ctx.preferences_path.resolve():
        raise UsageError("bad_usage", f"{source} is sweeploop's own file.", "Move it aside, and import it from there.")
    name = "The input" if request.words == ["-"] else str(source)
    incoming = Import(files.parse_object(ctx.read_input("-" if request.words == ["-"] else name), name), name)
    _, changed = _save(ctx, ctx.preferences_path, incoming.merge, request.dry_run)
    counts = Counter(entry["outcome"] for entry in incoming.outcomes.values())
    message = f"{'Would import' if request.dry_run else 'Imported'} {words.count(counts['imported'], 'setting')}"
    message += f", keeping {counts['kept']} of your own." if counts["kept"] else "."
    outcomes = sorted(incoming.outcomes.values(), key=lambda entry: entry["outcome"])
    more: Json = {"changed": changed, "entries": outcomes, "file": str(ctx.preferences_path)}
    return _result(message, incoming.warnings, dry_run=request.dry_run, **more)


def _usual_place(ctx: Context) -> Path:
    return Path(
        ctx.env.get("GGRL_STATE_DIR") or isolation.home(ctx.env) / ".config" / "gh-review-loop", "preferences.json"
    )


def _hook(ctx: Context, request: SettingsCall) -> Json:
    git, dry_run = ctx.checkout, request.dry_run
    if request.verb == "install-git-hook":
        hook = git_hook.install(git, dry_run=dry_run)
        message = f"{'Would add' if dry_run else 'Added'} the gate to {hook}. It acts only while a run is open."
        return _result(message, dry_run=dry_run, hook=str(hook))
    if not (git_hook.installed(git) if dry_run else git_hook.uninstall(git)):
        return _result("The gate is not in this checkout's pre-push hook.", dry_run=dry_run)
    return _result(f"{'Would remove' if dry_run else 'Removed'} the gate from the pre-push hook.", dry_run=dry_run)
