"""Which repository, on which host, a checkout's remotes name."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from sweeploop import process

PUBLIC = "github.com"
_SETTINGS = r"^(remote\..*\.(url|pushurl|gh-resolved)|url\..*\.insteadof)$"
_REPO = r"(?P<repo>[\w.-]+/[\w.-]+?)(?:\.git)?/?"
_WEB = rf"(?i)https?://(?:[^/]*@)?(?P<host>[\w.-]+(?::\d+)?)/(?P<via>.*/)?{_REPO}"
_SSH = (
    rf"(?i)(?:ssh|git|git\+ssh)://(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+)?/{_REPO}",
    rf"(?:[^/@]+@)?(?P<host>[\w.-]{{2,}}):/?{_REPO}",  # one letter would be a Windows drive
)
# Nobody else has a host under github.com, and github.com-work is the usual name of a second account.
_PUBLIC_NAMES = r"(?:[\w-]+\.)*github\.com(?:[-_][\w-]+)?"
_LOOPBACK = r"(?:localhost|127(?:\.\d+){3})(?::\d+)?"


class Remote(NamedTuple):
    name: str
    host: str
    repo: str


def default_host(env: Mapping[str, str]) -> str:
    of_actions = env.get("GITHUB_SERVER_URL", "").partition("://")[2].strip("/")
    return env.get("GH_HOST") or of_actions or PUBLIC


def read(git: Callable[..., str | None], env: Mapping[str, str]) -> list[Remote]:
    """Those that name a repository: gh's default, `upstream`, `origin`, then the rest. `git` runs a command."""
    listed = git("config", "-z", "--get-regexp", _SETTINGS) or ""
    urls, prefixes, order = [], {}, {"upstream": 1, "origin": 2}
    for entry in filter(None, listed.split("\0")):
        key, _, value = entry.partition("\n")
        name, _, setting = key.partition(".")[2].rpartition(".")
        if setting == "insteadof":
            prefixes[value] = name
        elif setting != "gh-resolved":
            urls.append((name, value))
        elif value == "base":
            order[name] = 0
    found = [parse(name, _spelled_out(url, prefixes), env) for name, url in urls]
    ordered = sorted(filter(None, found), key=lambda remote: order.get(remote.name, 3))
    return sorted(on_github_first(ordered, env), key=lambda remote: order.get(remote.name) != 0)


def on_github_first(remotes: list[Remote], env: Mapping[str, str]) -> list[Remote]:
    """Those on other hosts may be mirrors on another forge."""
    return sorted(remotes, key=lambda remote: (remote.host != env.get("GH_HOST"), "github" not in remote.host))


def parse(name: str, url: str, env: Mapping[str, str]) -> Remote | None:
    """Reads `https://host/o/r.git`, `ssh://git@host:22/o/r`, `git@host:o/r.git` and a proxy's URL."""
    found = _match(url)
    if found is None:
        return None
    written = found["host"].lower().removesuffix(":443")
    if found.re.pattern == _WEB:
        host = _behind_proxy(written, (found["via"] or "").lower(), env)
    else:
        host = _behind_alias(written, env)
    if host is None:
        return None
    return Remote(name, host, found["repo"])


def _match(url: str) -> re.Match[str] | None:
    matches = (re.fullmatch(form, url) for form in (_WEB, *_SSH))
    return next(filter(None, matches), None)


def _spelled_out(url: str, prefixes: Mapping[str, str]) -> str:
    """`insteadOf` spells out a shorthand. It also sends a full URL to a mirror, which names no API."""
    fitting = [prefix for prefix in prefixes if url.startswith(prefix)]
    if not fitting:
        return url
    prefix = max(fitting, key=len)
    whole = prefixes[prefix] + url[len(prefix) :]
    written, meant = _match(url), _match(whole)
    is_shorthand = written is None or "." not in written["host"]
    if meant and (is_shorthand or _is_public(meant["host"].lower())):
        return whole
    return url


def _behind_proxy(host: str, via: str, env: Mapping[str, str]) -> str | None:
    """`via` is the path before OWNER/NAME. Any other than a proxy's belongs to another forge."""
    if PUBLIC in via.split("/") or (_is_public(host) and not via):
        return PUBLIC
    if via == "git/" or re.fullmatch(_LOOPBACK, host):
        return default_host(env)
    if via:
        return None
    return host if "." in host else default_host(env)


def _behind_alias(alias: str, env: Mapping[str, str]) -> str:
    """ssh may also be sent to an address or a jump host, where no API is, so a name that could be the API's stays."""
    if _is_public(alias):
        return PUBLIC
    real = _ssh_host(alias, env)
    if _is_public(real):
        return PUBLIC
    is_name = "." in real and not re.fullmatch(r"[\d.]+", real)
    if "." in alias:
        is_variant = real in alias or real == default_host(env) or real.endswith(".ghe.com")
        return real if is_name and is_variant else alias
    if is_name and default_host(env) == PUBLIC:
        return real
    if re.fullmatch(r"github(?:[-_][\w-]+)?", alias) and not is_name:
        return PUBLIC
    return default_host(env)


def _is_public(host: str) -> bool:
    return bool(re.fullmatch(_PUBLIC_NAMES, host))


def _ssh_host(alias: str, env: Mapping[str, str]) -> str:
    """`ssh -G` only prints its settings for that host, and connects to nothing."""
    if not process.which("ssh", env):
        return alias
    home = Path(env.get("HOME") or Path.home())
    command = ["ssh", "-G"]
    if (home / ".ssh" / "config").is_file():
        command += ["-F", str(home / ".ssh" / "config")]  # ssh itself pays no heed to HOME
    done = process.run([*command, "--", alias], cwd=Path(home.anchor), env=env, timeout=5)
    found = re.search(r"(?m)^hostname (\S+)", done.text)
    return found[1].lower() if found else alias
