import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitkb.text.secrets import Secret, find_secret, find_secrets, redact

# Made up, and joined at run time so that no scanner takes this file for a leak.
NOISE = "q7Zp2Lm9Xc4Vb8Nw1Rt6Ky3Hd5Gf0JsUe2Ao"
KEY_HEADER = "-----BEGIN RSA " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (f"Deploy with ghp_{NOISE}", "GitHub token"),
        (f"トークンはghp_{NOISE}を使う", "GitHub token"),
        (f"glpat-{NOISE[:20]}", "GitLab token"),
        (f"id AKIA{NOISE[:16].upper()}", "AWS access key"),
        (f"sk-proj-{NOISE}", "model provider key"),
        (f"xoxb-1234567890-{NOISE}", "Slack token"),
        (f"sk_live_{NOISE}", "Stripe key"),
        (f"eyJ{NOISE}.eyJ{NOISE}.{NOISE}", "JSON web token"),
        (f"{KEY_HEADER}\r\n{NOISE}\r\n", "private key"),
        (f'"{KEY_HEADER}\\n{NOISE}"', "private key"),
        (f"postgres://app:{NOISE[:10]}@db/main", "password in a URL"),
        (f"Authorization: Bearer {NOISE}", "authorization header"),
        (f'DB_PASSWORD = "{NOISE[:14]}"', "assigned secret"),
        (f'{{"apiKey": "{NOISE}"}}', "assigned secret"),
        ("client_secret: " + "9f86d081884c7d65" * 2, "assigned secret"),
        (f"the password is {NOISE[:12]}", "assigned secret"),
        (f'token: Final[str] = "{NOISE}"', "assigned secret"),
        (f"config['api_key'] = '{NOISE}'", "assigned secret"),
        (f"SECRET_KEY = 'a)7({NOISE}'", "assigned secret"),
        (f"secret_key_base: {NOISE}", "assigned secret"),
        (f"- name: SMTP_PASSWORD\n  value: {NOISE}", "assigned secret"),
        (f'getenv("API_TOKEN", "{NOISE}")', "assigned secret"),
        (f'const secret = env.APP_SECRET ?? "{NOISE}"', "assigned secret"),
        (f"<password>{NOISE}</password>", "assigned secret"),
        (f"mysqldump --password {NOISE}", "secret in a command"),
        (f"curl -s -u ci:{NOISE} $URL", "secret in a command"),
        (f'val password: String? = "{NOISE}"', "assigned secret"),
        (f'const char password[] = "{NOISE}";', "assigned secret"),
        (f'NSString *dbPass = @"{NOISE}";', "assigned secret"),
        (f'source.setPassword("{NOISE}");', "assigned secret"),
        (f"password=${{DB_PASSWORD:{NOISE}}}", "assigned secret"),
        (f'"{{\\"token\\": \\"{NOISE}\\"}}"', "assigned secret"),
        (f"PASSWORD_PROD={NOISE}", "assigned secret"),
        (f"パスワードは{NOISE}です", "assigned secret"),
        (f"Authorization: token {NOISE}", "authorization header"),
        (f"mysql -uroot -p{NOISE} shop", "secret in a command"),
        (f"ALTER USER shop IDENTIFIED BY '{NOISE}'", "secret in a command"),
        ("amqp://shop:wintermute@mq.acme.io", "password in a URL"),
    ],
)
def test_a_secret_is_found_and_redacted(text, kind):
    assert find_secret(f"first line\n{text}") == Secret(kind, 3 if "value:" in text else 2)
    assert find_secret(redact(text)) is None and NOISE[:10] not in redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "Never log the password: hash it with argon2",
        "The password is required on every request",
        "password = os.environ['DB_PASSWORD']",
        "token = self.settings.github_token",
        "token = create_access_token_v2(user)",
        "secret: prod-db-credentials-v2",
        "api_key=${OPENAI_API_KEY}",
        "API_KEY=<your-api-key-here>",
        "token: ghp_" + "x" * 36,
        "AKIAIOSFODNN7" + "EXAMPLE",
        "postgres://user:password@localhost/db",
        "https://x-access-token:${TOKEN}@example.com/repo.git",
        "http://localhost:8080/users/@me",
        "Use sk-learn-compatible-estimators-in-every-pipeline",
        f"A PEM file starts with {KEY_HEADER} on its own line",
        "Fixed in 2c26b46b68ffc68ff99b453c1d30413413422d70",
        "secret_key: /run/secrets/app_key_2024",
        "mysql://shop:shop@db.acme.io and redis://:letmein@127.0.0.1:6379",
        "docker://node:20-slim@sha256:9f86d081884c7d65",
        r"https://bot:\*\*\*@git.acme.io/shop.git",
        "The signing key is ecdsa-sha2-nistp256, and the token is A128CBC-HS256",
        "password: PBKDF2WithHmacSHA256",
        "Pass --password-stdin, never --password on the command line",
        "curl -u user:password is logged by the shell",
        "postgresql://scott:tiger@db.acme.io and https://user:access_token@git.acme.io",
        "Escape the sign, as in https://user:p%40ss@proxy.acme.io",
        "PublicKeyToken=b77a5c561934e089 must match",
        f"nextPageToken={NOISE} expires after an hour",
        "Set user.signingkey=3AA5C34371567BD2",
        "secret: wildcard-tls-7d9f8b6c5d, token=1h30m15s500ms",
        f"{KEY_HEADER} PKCS1EncodedKeySpec reads it",
    ],
)
def test_prose_names_and_placeholders_are_not_secrets(text):
    assert find_secret(text) is None


def test_each_secret_is_reported_once_with_its_line():
    text = f"token=ghp_{NOISE}\nfine\nsk_live_{NOISE}"
    assert [secret.line for secret in find_secrets(text)] == [1, 3]
    assert redact(text) == "token=[redacted]\nfine\n[redacted]"


@pytest.mark.parametrize(
    "piece", ["token=", "://a:", "eyJ", "sk-", "bearer ", KEY_HEADER + " ", "password: a", "curl -u ", "--"]
)
def test_a_huge_line_is_scanned_to_its_end(piece):
    assert "GitHub token" in {secret.kind for secret in find_secrets(piece * 50_000 + f" ( ghp_{NOISE}")}


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text())
def test_a_token_is_redacted_whatever_surrounds_it(before, after):
    assert NOISE not in redact(f"{before} ghp_{NOISE} {after}")
