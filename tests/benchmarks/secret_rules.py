"""Counts the made-up secrets that get through, and the real commit messages that raise an alarm.

python tests/benchmarks/secret_rules.py REPOSITORY...

detect-secrets is measured too, with its default plugins, if it is on the PATH.
"""

import json
import random
import re
import shutil
import string
import subprocess
import sys
import tempfile
from pathlib import Path

from gitkb.text.quoting import is_safe_to_quote
from gitkb.text.secrets import find_secret

MESSAGES_OF_EACH = 2000
VALUES_OF_EACH = 5
FORMS = (
    'API_KEY = "{}"',
    'API_KEY: str = "{}"',
    'var authToken string = "{}"',
    'settings["password"] = "{}"',
    'os.getenv("DB_PASSWORD", "{}")',
    'const secret = process.env.SECRET || "{}";',
    "secret_key_base: {}",
    "export SERVICE_TOKEN={}",
    "ENV API_TOKEN {}",
    '- name: DB_PASSWORD\n  value: "{}"',
    "<password>{}</password>",
    "deploy --password {}",
    "curl -u ci:{} $URL",
    "mysql -u root -p{}",
    "postgres://shop:{}@db.acme.io/shop",
    "CREATE USER shop IDENTIFIED BY '{}';",
    "Authorization: Bearer {}",
    'client = Client("{}")',
    "We rotated it to {} on Monday.",
    "{}",
)


def generated_values(rng):
    alphanumeric = string.ascii_letters + string.digits
    shapes = [(alphanumeric, 20), (alphanumeric, 32), (alphanumeric + "+/", 40), ("0123456789abcdef", 32)]
    return ["".join(rng.choices(alphabet, k=length)) for alphabet, length in shapes for _ in range(VALUES_OF_EACH)]


def chosen_values(rng):
    words = ("Winter", "falcon", "Maple", "orbit")
    return [f"{rng.choice(words)}{rng.choice(words)}{rng.randrange(100)}" for _ in range(VALUES_OF_EACH)]


def messages(repository):
    command = ["git", "-C", repository, "log", "--no-merges", "-z", "--format=%B", f"-{MESSAGES_OF_EACH}"]
    log = subprocess.check_output(command).decode(errors="replace")
    without_trailers = re.sub(r"(?m)^[A-Z]\w+-[\w-]+: .*", "", log)  # No page quotes these.
    return without_trailers.rstrip("\0").split("\0")


def detect_secrets(folder):
    command = ["detect-secrets", "--cores=1", "scan", "--all-files", "--no-verify"]  # Verifying would call the issuers.
    return len(json.loads(subprocess.check_output(command, cwd=folder))["results"])


def alarms(texts):
    counts = {
        "gitkb refuses": sum(find_secret(text) is not None for text in texts),
        "gitkb does not quote": sum(not is_safe_to_quote(text) for text in texts),
    }
    if shutil.which("detect-secrets"):
        with tempfile.TemporaryDirectory() as folder:
            for number, text in enumerate(texts):
                Path(folder, f"{number}.txt").write_text(f"{text}\n", encoding="utf-8")
            counts["detect-secrets"] = detect_secrets(folder)
    return counts


def main():
    rng = random.Random(1)
    samples = {
        "generated secrets": [form.format(value) for form in FORMS for value in generated_values(rng)],
        "chosen passwords": [form.format(value) for form in FORMS for value in chosen_values(rng)],
        "real messages": [message for repository in sys.argv[1:] for message in messages(repository)],
    }
    for name, texts in samples.items():
        print(f"{len(texts):,} {name}: {alarms(texts)}")


if __name__ == "__main__":
    main()
