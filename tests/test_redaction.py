"""The environment's secrets are found wherever they are, and ordinary values are left alone."""

import pytest

from sweeploop import redaction

KEY_LINE = "QUJD" * 12


@pytest.mark.parametrize(
    ("name", "value", "said", "left"),
    [
        ("DB_PASSWORD", "made-up-pw", "as app:made-up-pw", "as app:[redacted]"),
        ("PGPASSWORD", "made-up-pw\n", "made-up-pw.", "[redacted]."),
        ("aws_secret_access_key", "made-up-key", "made-up-key", "[redacted]"),
        ("CHAT_WEBHOOK_URL", f"https://chat.invalid/hooks/{'k3y' * 8}", f"/hooks/{'k3y' * 8}", "/hooks/[redacted]"),
        ("DATABASE_URL", "postgres://app:made%2Fup-pw@db/x", "made/up-pw made%2Fup-pw", "[redacted] [redacted]"),
        ("REDIS_URL", "redis://:pw1@cache", "pw1 redis://:pw1@cache", "pw1 redis://[redacted]cache"),
        ("JDBC_URL", "jdbc:mysql://db/x?user=a&password=made%2Fup-pw&ssl=1", "made/up-pw", "[redacted]"),
        ("ORDERS_DB", "Server=db;Password=made-up-pw;", "made-up-pw", "[redacted]"),
        ("INDEX", "https://made-up-token-0123456789@host/", "made-up-token-0123456789", "[redacted]"),
        ("DEPLOY_KEY", f"-----BEGIN KEY-----\n{KEY_LINE}\n-----END KEY-----", f"+{KEY_LINE}", "+[redacted]"),
    ],
)
def test_a_secret_is_found_and_removed(name, value, said, left):
    env = {name: value, "HOME": "/home/someone"}
    assert redaction.redact(said, env) == left
    assert set(redaction.found_in(said, env).values()) == {name}
    assert redaction.variables(env) == [name]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TOKENIZERS_PARALLELISM", "whenever"),
        ("PWD", "/home/someone/widgets"),
        ("GIT_CONFIG_KEY_0", "core.hooksPath"),
        ("VAULT_TOKEN_FILE", "config/token.txt"),
        ("POSTGRES_PASSWORD", "postgres"),
        ("API_TOKEN", "1"),
        ("REMOTE", "ssh://git@host:22/a/b@c"),
    ],
)
def test_an_ordinary_value_is_no_secret(name, value):
    assert redaction.redact(value, {name: value}) == value
