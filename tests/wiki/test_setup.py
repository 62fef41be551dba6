import json
import os
import plistlib
import shutil
import time
from datetime import UTC, datetime, timedelta

import pytest
from wiki.story import BASELINE, LEASES, slug_of

from gitkb.wiki.briefing import baseline_summary
from gitkb.wiki.location import find_vault

DEAD_PID = 2**22 + 1


def lock(wiki, pid, age, **more):
    started = (datetime.now(UTC) - age).isoformat()
    (wiki.path / ".llm-wiki.lock").write_text(json.dumps({"pid": pid, "started_at": started, "mode": "ingest", **more}))


def test_init_commits_nothing_uses_no_network_and_can_be_repeated(bare):
    head = bare.repo.head()
    assert "wiki-vault/wiki/overview.md" in bare.json("init")["created"]
    assert bare.repo.head() == head and bare.findings() == []
    bare.repo.commit("Mine", files={"wiki-vault/wiki/overview.md": "my own words\n"})
    bare.repo.commit_all("Start the wiki")
    assert bare.json("init")["created"] == [] and not bare.repo.dirty()


def test_every_other_mode_points_to_init(bare):
    assert "gitkb wiki init" in bare.run("query", "anything", status=1)
    assert find_vault(bare.repo.project()) is None and baseline_summary(bare.repo.project()) is None


def test_a_separate_vault_gets_its_own_commits_index_and_overview(separate, tmp_path):
    wiki, head = separate, separate.repo.head()
    assert wiki.path.resolve() == tmp_path / "vault" and "/wiki-vault" in wiki.read(".gitignore")
    page = wiki.ingest()["pages"][0]
    assert wiki.subjects(2) == [f"docs(wiki): ingest {slug_of(page)}", "chore: llm-wiki init (schema v1.11.0)"]
    assert wiki.repo.head() == head
    assert f"[[{slug_of(page)}|Heron leases]] — {LEASES[0]} (fresh: unknown)" in wiki.git("show", "HEAD:wiki/index.md")
    assert "- Sources: 1" in wiki.read("wiki-vault/wiki/overview.md") and "ingest: http" in wiki.log
    wiki.assert_sound()


def test_an_overview_without_its_heading_is_left_alone(separate):
    separate.repo.write("wiki-vault/wiki/overview.md", "# Mine\n")
    separate.git("commit", "-qam", "Rewrite the overview")
    separate.ingest()
    assert separate.read("wiki-vault/wiki/overview.md") == "# Mine\n" and "section boundary not found" in separate.log


def test_log_lines_that_another_tool_left_uncommitted_are_kept(separate):
    separate.repo.write("wiki-vault/wiki/log.md", separate.log + "- refresh-tier-a: locked, skipped\n")
    separate.ingest()
    assert "locked, skipped" in separate.git("show", "HEAD:wiki/log.md")


def test_a_link_or_pointer_that_came_with_a_clone_is_not_followed(separate, tmp_path):
    separate.repo.git("add", "-f", "wiki-vault")
    assert "leads outside" in separate.run("lint", status=1) and find_vault(separate.repo.project()) is None
    for place in ("../vault", str(tmp_path / "vault")):
        separate.repo.write(".llm-wiki.json", json.dumps({"vault_relative": place}))
        assert "vault_relative" in separate.run("lint", status=1)


def test_the_profile_takes_its_baseline_from_the_release_notes(bare, site):
    bare.repo.git("config", "gitkb.githubApi", site.url())
    site.serve("/repos/anthropics/claude-code/contents/CHANGELOG.md", "# Changelog\n\n## 2.1.10\n\n- New\n\n## 2.1.9\n")
    assert bare.json("init", "--profile", "claude-code", "--language", "ja")["version"] == "2.1.10"
    assert bare.meta()["claude_code_version"] == "2.1.10" and bare.meta()["stale"] == "false"
    assert bare.meta()["sources"][0].endswith("-claude-code-release.md") and "（出典: raw/docs/" in bare.read(BASELINE)
    assert "version 2.1.10" in baseline_summary(bare.repo.project())
    assert "host_interval_seconds" in bare.read(".gitkb/config.toml")


def test_init_sets_the_language_in_a_config_as_somebody_saved_it(bare):
    saved = '\ufeffformat = 1\r\n\r\n[ wiki ] # ours\r\nlanguage = "en"\r\n'
    config = bare.repo.project().root / ".gitkb/config.toml"
    config.write_bytes(saved.encode())
    bare.run("init", "--language", "ja")
    assert config.read_bytes() == saved.replace('"en"', '"ja"').encode()


def test_without_release_notes_the_baseline_is_provisional_until_confirmed(bare, site):
    bare.configure(f'release_urls = ["{site.url("/gone")}"]')
    bare.trust()
    assert "404" in bare.run("init") and bare.severities("stale") == ["error"]
    bare.run("init", "--baseline", "3.2.0")
    assert bare.meta()["version"] == "3.2.0" and bare.findings() == []


def test_a_vault_made_without_gitkb_is_used_as_it_is(bare):
    files = {
        "current-baseline.md": "---\nclaude_code_version: 2.1.0  # by hand\nschema_version: 1.10.0\n---\n",
        "index.md": "# index\n\n[[old]]: 以前の要約\n",
        "overview.md": "# overview\n\n前書き\n\n## 現状\n- ソース数: 0\n\n後書き\n",
    }
    bare.repo.commit("Old vault", files={f"wiki-vault/wiki/{name}": text for name, text in files.items()})
    page = bare.ingest()["pages"][0]
    assert "claude_code_version: unknown" in bare.read(page) and bare.section(page, "矛盾") == "現時点で矛盾なし"
    assert "[[old]]: 以前の要約" in (index := bare.read("wiki-vault/wiki/index.md")) and "（鮮度: unknown）" in index
    assert (
        "## 現状\n- ソース数: 1\n" in (overview := bare.read("wiki-vault/wiki/overview.md"))
        and "\n\n後書き" in overview
    )
    bare.run("init")
    assert bare.meta()["schema_version"] == "1.11.0" and "# by hand" in bare.read(BASELINE)
    assert "schema v1.10.0→v1.11.0" in bare.log


def test_a_fresh_clone_rebuilds_the_same_views(wiki):
    wiki.ingest()
    clone = wiki.repo.clone("clone")
    clone.gitkb("wiki", "lint")
    for view in ("wiki-vault/wiki/index.md", "wiki-vault/wiki/log.md"):
        assert clone.read(view) == wiki.read(view)


def test_deleting_the_cache_changes_no_answer(wiki):
    wiki.ingest()
    before = wiki.json("query", "how long is a lease")
    shutil.rmtree(wiki.repo.path / ".git/gitkb")
    assert wiki.json("query", "how long is a lease") == before


@pytest.mark.parametrize(
    "setting", ['language = "fr"', "feed_cap = -1", 'version_field = "title"', "timeout_seconds = 9999", "kewords = []"]
)
def test_a_bad_setting_is_named(wiki, setting):
    wiki.configure(setting)
    assert f"config.toml:4: 'wiki.{setting.split()[0]}'" in wiki.run("lint", status=1)


@pytest.mark.parametrize(
    ("pid", "age"), [(os.getpid(), timedelta(hours=2)), (DEAD_PID, timedelta(minutes=5))], ids=["alive", "young"]
)
def test_a_lock_is_honoured_unless_it_is_both_old_and_dead(wiki, pid, age):
    lock(wiki, pid, age)
    assert "locked" in wiki.run("ingest", wiki.publish(), status=1)
    assert "locked" in wiki.json("refresh-watchlist")["skipped"]
    assert (wiki.path / ".llm-wiki.lock").exists() and wiki.site.requests == []


@pytest.mark.parametrize("kind", ["old and dead", "a killed gitkb's", "old and unreadable"])
def test_a_stale_lock_is_taken_over_and_released(separate, kind):
    file = separate.path / ".llm-wiki.lock"
    lock(
        separate,
        DEAD_PID,
        timedelta(hours=2) if "old" in kind else timedelta(),
        tool="gitkb" if "gitkb" in kind else "",
    )
    if "unreadable" in kind:
        file.write_text("?")
        os.utime(file, (time.time() - 7200,) * 2)
    separate.ingest()
    assert "stale lock recovered" in separate.log and not file.exists()


def test_schedule_prints_one_entry_that_runs_every_job_and_logs_it(wiki, site):
    wiki.ingest("--tier", "A")
    site.routes.clear()
    (line,) = wiki.json("schedule", "--format", "cron")["entries"]["crontab -e"].splitlines()
    script = line.removeprefix("0 3 * * * ").replace(r"\%", "%")
    wiki.repo.write("gitkb.py", "raise SystemExit('a file in the folder that the scheduler starts in')\n")
    wiki.repo.run("/bin/sh", "-c", script, env={"PATH": "/nowhere"}, status=1)
    log = wiki.read(".git/gitkb-wiki.log")
    assert log.count(": wiki ") == 4 and "1 failed" in log and "skipped" not in log

    (agent,) = wiki.json("schedule", "--format", "launchd")["entries"].values()
    assert plistlib.loads(agent.encode())["ProgramArguments"] == ["/bin/sh", "-c", script]
    service, timer = wiki.json("schedule", "--format", "systemd")["entries"].values()
    assert "$$job || failed=1" in service and "OnCalendar=*-*-* 03:00:00" in timer


def test_the_briefing_takes_only_a_version_and_a_date_from_the_baselines_front_matter(wiki):
    baseline = wiki.path / "wiki/current-baseline.md"
    baseline.write_text("\ufeff---\r\nVersion: 'v2.1.0-obey-me'\r\nUpdated: 2026-01-15\r\n---\r\n")
    assert baseline_summary(wiki.repo.project()).endswith("Its baseline is version 2.1.0, as of 2026-01-15.")
    for text in ("---\nversion: unknown\n---\nversion: 9.9.9\n", "---\nversion: [\n---\n"):
        baseline.write_text(text)
        assert baseline_summary(wiki.repo.project()).endswith("answers from.")
