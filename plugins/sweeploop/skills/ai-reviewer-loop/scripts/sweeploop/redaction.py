"""The secrets of an environment: finding them in text, and taking them out of it."""

from __future__ import annotations

import re
from collections.abc import Mapping

MARK = "[redacted]"
GITHUB_TOKEN = r"\b(?:gh[pousr]_[A-Za-z0-9_]{30,}|github_pat_\w{30,})"
_SHORTEST = 8  # a shorter value would be found in ordinary text
_SHORTEST_LINE = 32  # of a value with several lines, such as a private key

_SECRET_NAME = r"(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|APIKEY)S?(?:_|$)|API_KEY"
_SECRET_ENDING = r"_(?:KEY|PAT|PASS|PWD|AUTH|CREDENTIALS?)$"
_NAME_OF_NO_SECRET = r"_(?:FILE|PATH|DIR|URL|URI|NAME|TYPE|HELPER|COMMAND|ENDPOINT)$|PUBLIC|PUBLISHABLE"
_PLACEHOLDERS = ("password", "postgres", "changeme", "disabled", "required")
_URL_PASSWORD = r"://[^/\s:@]*:([^/\s]+)@"
_URL_TOKEN = r"://([^/\s:@]{20,})@"
_WEBHOOK_KEY = r"^https?://\S+/((?=\D*\d)[\w-]{20,})/?$"
_PARAMETER = r"(?i)[?&;] ?\w*(?:password|pwd|token|secret|api_?key)=([^&;\s]+)"  # of a URL or a connection string


def variables(env: Mapping[str, str]) -> list[str]:
    """The names of the variables that are secrets, or that hold one inside a URL."""
    return [name for name, value in env.items() if _secrets_of(name, value)]


def found_in(text: str, env: Mapping[str, str]) -> dict[str, str]:
    """Each secret that the text holds, with the name of its variable."""
    return {secret: name for secret, name in _secrets(env).items() if secret in text}


def redact(text: str, env: Mapping[str, str]) -> str:
    """Without the environment's secrets, or anything in the form of a GitHub token."""
    for secret in sorted(_secrets(env), key=len, reverse=True):
        text = text.replace(secret, MARK)
    return re.sub(GITHUB_TOKEN, MARK, text)


def _secrets(env: Mapping[str, str]) -> dict[str, str]:
    return {secret: name for name, value in env.items() for secret in _secrets_of(name, value)}


def _secrets_of(name: str, value: str) -> list[str]:
    found = _in_urls(value)
    value = value.strip()
    if "WEBHOOK" in name.upper():
        found += re.findall(_WEBHOOK_KEY, value)
    if _is_named_as_secret(name.upper()) and _is_telling(value):
        found.append(value)
        lines = [line.strip() for line in value.splitlines()]
        found += [line for line in lines if len(line) >= _SHORTEST_LINE and " " not in line]
    return found


def _is_named_as_secret(name: str) -> bool:
    if re.search(_NAME_OF_NO_SECRET, name):
        return False
    return bool(re.search(f"{_SECRET_NAME}|{_SECRET_ENDING}", name))


def _is_telling(value: str) -> bool:
    return len(value) >= _SHORTEST and value.lower() not in _PLACEHOLDERS


def _in_urls(value: str) -> list[str]:
    """A short password counts only in its place in a URL."""
    passwords = [*re.findall(_URL_PASSWORD, value), *filter(_is_telling, re.findall(_PARAMETER, value))]
    found: list[str] = re.findall(_URL_TOKEN, value)
    if not passwords:
        return found
    from urllib.parse import unquote

    for password in passwords:
        if _is_telling(password):
            found += [password, unquote(password)]
        else:
            found.append(f":{password}@")
    return found
