"""Starts each agent with no updates or telemetry, an empty home and environment, a made-up key and no network."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from real_agents.scripted_model import PORT

URL = f"http://127.0.0.1:{PORT}"
KEY = "made-up"
# The process namespace ends whatever the agent leaves running.
ISOLATION = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]


def step(tool, arguments):
    return {"tool": tool, "arguments": arguments}


class Driver:
    def __init__(self, repo, folder):
        self.repo, self.folder, self.home = repo, folder, folder / "empty-home"
        self.home.mkdir()

    def run(self, prompt, steps, *, has_gitkb=True):
        """Gives the text of each request that the model got. What the agent printed is left in `output`."""
        script, requests = self.folder / "steps.json", self.folder / "requests.jsonl"
        script.write_text(json.dumps(steps))
        programs = [shutil.which(name) for name in (self.name, "node", "git", "ip", "unshare", "sh")]
        programs += [sys.executable] if has_gitkb else []
        path = os.pathsep.join(dict.fromkeys(os.path.dirname(program) for program in programs))
        env = {"HOME": str(self.home), "PATH": path, "GIT_CONFIG_GLOBAL": f"{self.repo.env['HOME']}/.gitconfig"}
        env |= {"AWS_EC2_METADATA_DISABLED": "true", "METADATA_SERVER_DETECTION": "none", "DO_NOT_TRACK": "1"}
        model = [sys.executable, Path(__file__).with_name("scripted_model.py"), script, requests]
        done = subprocess.run(
            [*ISOLATION, *model, *self.command(prompt)],
            cwd=self.repo.path,
            env=env | self.set_up(),
            capture_output=True,
            text=True,
        )
        self.output = done.stdout + done.stderr
        assert done.returncode == 0, self.output
        return requests.read_text().splitlines()

    def write_setting(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)

    def file(self, name):
        return str(self.repo.path / name)


class Claude(Driver):
    name = "claude"

    def set_up(self):
        self.write_setting(".claude/settings.json", '{"enableAllProjectMcpServers": true}')
        switches = [
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
            "DISABLE_AUTOUPDATER",
            "DISABLE_ERROR_REPORTING",
            "DISABLE_TELEMETRY",
        ]
        return {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": KEY} | dict.fromkeys(switches, "1")

    def command(self, prompt):
        tools = "Read,Edit,Bash,EnterWorktree,mcp__gitkb-knowledge"
        return ["claude", "-p", prompt, "--permission-mode", "default", "--allowedTools", tools]

    def read(self, name):
        return step("Read", {"file_path": self.file(name)})

    def edit(self, name, old, new):
        return step("Edit", {"file_path": self.file(name), "old_string": old, "new_string": new})

    def shell(self, command):
        return step("Bash", {"command": command})


class Codex(Driver):
    name = "codex"

    def set_up(self):
        settings = f"""
            model = "gpt-5.5"
            model_provider = "scripted"
            check_for_update_on_startup = false
            web_search = "disabled"
            analytics.enabled = false
            feedback.enabled = false
            otel = {{ exporter = "none", metrics_exporter = "none", trace_exporter = "none" }}
            features = {{ apps = false, plugins = false, remote_plugin = false }}
            model_providers.scripted = {{ name = "scripted", base_url = "{URL}/v1", env_key = "SCRIPTED_KEY" }}
            projects."{self.repo.path}".trust_level = "trusted"
        """
        self.write_setting(".codex/config.toml", settings)
        return {"SCRIPTED_KEY": KEY}

    def command(self, prompt):
        # Its own sandbox forbids commits, and nobody is there to approve the hooks.
        return ["codex", "exec", "--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust", prompt]

    def read(self, name):
        return self.shell(f"sed -n 1,200p {name}")

    def edit(self, name, old, new):
        return step("apply_patch", f"*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n+{new}\n*** End Patch\n")

    def shell(self, command):
        return step("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30000})


class Gemini(Driver):
    name = "gemini"

    def set_up(self):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "tools": {"useRipgrep": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        self.write_setting(".gemini/settings.json", json.dumps(settings))
        return {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": KEY, "GEMINI_CLI_TRUST_WORKSPACE": "true"}

    def command(self, prompt):
        return ["gemini", "--model", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", prompt]

    def read(self, name):
        return step("read_file", {"file_path": name})

    def edit(self, name, old, new):
        return step("replace", {"file_path": name, "instruction": "Edit", "old_string": old, "new_string": new})

    def shell(self, command):
        return step("run_shell_command", {"command": command})


class Copilot(Driver):
    name = "copilot"

    def set_up(self):
        return {
            "COPILOT_OFFLINE": "true",  # No log-in, telemetry or updates.
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "scripted",
            "COPILOT_ALLOW_ALL": "true",  # It trusts the folder too.
        }

    def command(self, prompt):
        return ["copilot", "-p", prompt]

    def read(self, name):
        return step("view", {"path": self.file(name)})

    def edit(self, name, old, new):
        return step("edit", {"path": self.file(name), "old_str": old, "new_str": new})

    def shell(self, command):
        return step("bash", {"command": command, "description": "Run"})


class OpenCode(Driver):
    name = "opencode"

    def set_up(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": KEY},
            "models": {"scripted": {}},
        }
        settings = {"autoupdate": False, "share": "disabled", "model": "own/scripted", "provider": {"own": provider}}
        self.write_setting(".config/opencode/opencode.json", json.dumps(settings))
        switches = ["AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH"]
        # It would install its plugin library from npm as it starts, which gitkb's plugin does not need.
        return {f"OPENCODE_DISABLE_{name}": "true" for name in switches} | {"npm_config_offline": "true"}

    def command(self, prompt):
        return ["opencode", "run", prompt]

    def read(self, name):
        return step("read", {"filePath": self.file(name)})

    def edit(self, name, old, new):
        return step("edit", {"filePath": self.file(name), "oldString": old, "newString": new})

    def shell(self, command):
        return step("bash", {"command": command, "description": "Run"})


DRIVERS = [Claude, Codex, Gemini, Copilot, OpenCode]
