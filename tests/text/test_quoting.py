import pytest

from gitkb.text.quoting import is_named_like_a_key, is_safe_to_quote

NOISE = "q7Zp2Lm9Xc4Vb8Nw1Rt6Ky3H"


@pytest.mark.parametrize(
    "text",
    [
        f'connect("{NOISE}")',
        "hook = " + "9f86d081884c7d65" * 2,
        "id: 3f2b8c1e-9a4d-4e7f-b6c2-1d8e5a7f9b30",
        'password: str = "wintermute"',
        'getenv("DB_PASSWORD", "wintermute")',
        "  password: wintermute",
        "export DB_PASS=wintermute",
        "psql --password wintermute",
        "mysql -u root -pwintermute",
        "curl -u ci:wintermute $URL",
        "<password>winter4mute</password>",
        'smtp.login("bob@acme.io", "hunter2hunter")',
        'requests.get(url, auth=("admin", "Winter2024!"))',
        'variable "db_password" {\n  default = "Tr0ub4dor&3"\n}',
        "- value: S3cr3t!pass\n  name: DB_PASSWORD",
        "docker login -u ci -p Winter2024",
        f"requirepass {NOISE[:12]}",
    ],
)
def test_a_suspicion_is_enough(text):
    assert not is_safe_to_quote(text)


@pytest.mark.parametrize(
    "text",
    [
        "token = self.next_token()",
        'password = os.environ["DB_PASSWORD"]',
        "class HTTPSConnectionPoolManagerFactory:",
        "if (!strncmp(strchr(strrchr(name",
        "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
        "This reverts commit 2c26b46b68ffc68ff99b453c1d30413413422d70.",
        "# " + "-" * 60,
        "client = OAuth2Client(token_url, auth=Argon2Hasher)",
        'digest = hmac.new(secret_key, body, "sha256")',
    ],
)
def test_ordinary_code_and_prose_are_quoted(text):
    assert is_safe_to_quote(text)


def test_a_passage_is_judged_with_its_file():
    file = "env:\n- name: DB_PASSWORD\n  value: wintermute\nreplicas: 3\n"
    assert not is_safe_to_quote("value: wintermute", file) and is_safe_to_quote("replicas: 3", file)
    assert not is_safe_to_quote("replicas: 3", f"token: {NOISE}\n\n\nreplicas: 3\n")
    assert not is_safe_to_quote("Ab==", "-----BEGIN EC " + "PRIVATE KEY-----\nAb==\n")


def test_a_file_is_known_by_its_name():
    keys = ["ci/deploy_key", "id_ed25519", "prod.env", "config/secrets.yml", ".npmrc", "tls/server.KEY"]
    keys += ["secrets.prod.yaml", "tls.key.old", "apikey.txt", "gcp/service-account.json", ".vault_pass"]
    assert all(map(is_named_like_a_key, keys))
    assert not any(map(is_named_like_a_key, ["src/token.py", "monkey", "keyboard.json"]))


@pytest.mark.parametrize("talk", "PW psk Auth log_in LOGIN SecureString getConnection redis-cli sqlcmd @tcp(".split())
def test_any_talk_of_logins_makes_a_word_like_a_password_suspect(talk):
    assert is_safe_to_quote('use "hunter2go"')
    assert not is_safe_to_quote(f'{talk} "hunter2go"')
