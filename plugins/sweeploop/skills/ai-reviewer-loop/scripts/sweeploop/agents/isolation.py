"""Keeping the user's GitHub credentials from an agent."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from sweeploop import files, process, redaction

SIGNED_OUT = "signed-out"
_GITHUB_SECRET = r"(?:.*_)?(?:GH|GITHUB)_(?:.*_)?(?:TOKEN|PAT|KEY|SECRET)"
_DOORS = (
    r"SSH_(?:AUTH_SOCK|AGENT_PID|ASKPASS.*)|GIT_(?:ASKPASS|SSH.*|CONFIG_(?:COUNT|PARAMETERS|KEY_\d+|VALUE_\d+))"
    r"|VSCODE_GIT_.*|GCM_.*|ACTIONS_.*|GITHUB_(?:ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)"
)


def without_credentials(env: Mapping[str, str]) -> dict[str, str]:
    """Less every GitHub token, under whatever name, and every variable that leads to one."""
    named = [value for name, value in env.items() if re.fullmatch(_GITHUB_SECRET, name.upper())]
    tokens = [value for value in named if len(value) >= 8]

    def is_harmless(name: str, value: str) -> bool:
        if re.fullmatch(f"{_GITHUB_SECRET}|{_DOORS}", name.upper()):
            return False
        return not (re.search(redaction.GITHUB_TOKEN, value) or any(token in value for token in tokens))

    return {name: value for name, value in env.items() if is_harmless(name, value)}


def barriers(cwd: Path, env: Mapping[str, str], scratch: Path) -> dict[str, str]:
    """Variables under which gh is signed out, and git reaches no server and pushes to none of the remotes."""
    # With no token in its configuration gh would turn to the keyring, so it is given one that is worthless.
    files.write_text(scratch / "gh" / "hosts.yml", f"github.com:\n  oauth_token: {SIGNED_OUT}\n")
    files.write_text(scratch / "gh" / "config.yml", 'version: "1"\n')
    remotes = _git(cwd, env, "config", "--get-regexp", r"^remote\..*\.url$")
    urls = [line.partition(" ")[2] for line in remotes if not re.search(r"://[^/]*@", line)]
    settings = [("credential.helper", ""), *(("url.agents-cannot-push://.pushInsteadOf", url) for url in urls)]
    return {
        "GH_CONFIG_DIR": str(scratch / "gh"),
        "GH_ENTERPRISE_TOKEN": SIGNED_OUT,
        "GIT_ALLOW_PROTOCOL": "file",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_CONFIG_COUNT": str(len(settings)),
        **{f"GIT_CONFIG_KEY_{i}": key for i, (key, _) in enumerate(settings)},
        **{f"GIT_CONFIG_VALUE_{i}": value for i, (_, value) in enumerate(settings)},
    }


def git_folders(cwd: Path, env: Mapping[str, str]) -> list[Path]:
    """Where a hook or a setting could be planted, for our own git to run later with the user's credentials."""
    return [(cwd / line).resolve() for line in (".git", *_git(cwd, env, "rev-parse", "--git-common-dir"))]


def credential_files(env: Mapping[str, str]) -> list[Path]:
    """For a sandbox to hide."""
    user = home(env)
    settings = Path(env.get("XDG_CONFIG_HOME") or user / ".config")
    places = [Path(env.get("GH_CONFIG_DIR") or settings / "gh"), settings / "git" / "credentials"]
    places += [user / name for name in (".git-credentials", ".netrc", ".ssh")]
    return [place.resolve() for place in places if place.exists()]


def home(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())


def _git(cwd: Path, env: Mapping[str, str], *args: str) -> list[str]:
    return process.run(["git", *args], cwd=cwd, env=env).text.splitlines()
