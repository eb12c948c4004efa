"""A headless session of each host, in which a generator plays the model."""

from __future__ import annotations

import json
import re
from collections.abc import Generator
from pathlib import Path

from hosts import channels
from hosts.machine import Failed, Machine, require
from hosts.skill import Skill
from standin.model import Say, Shell, Step, Tool
from standin.wire import Json

Script = Generator[str | Tool, str, None]  # yields a shell command or a tool call, and is sent what came back
ASK = "Run the AI reviewer loop."


class Session:
    channel: type[channels.Channel]

    def __init__(self, machine: Machine) -> None:
        self.machine, self.model = machine, machine.model
        self.installed = self.channel(machine)
        self.installed.install()
        self.skill = Skill(self.installed.copy())
        self.commands: list[str] = []

    def play(self, script: Script) -> None:
        """What the script raises is kept until the host has ended its turn."""
        turns, failures = self._turns(script), []

        def turn(request: Json) -> Step:
            try:
                step = next(turns)
            except StopIteration:
                return Say("Done.")
            except Exception as error:
                failures.append(error)
                return Say("Stopped.")
            self.model.steps.append(turn)
            return step

        self.model.steps.append(turn)
        self.launch()
        if failures:
            raise Failed(f"{failures[0]}\nThe last commands: {self.commands[-2:]}") from failures[0]
        require(not self.model.steps, "the host ended the session before the script was over")

    def launch(self) -> None:
        raise NotImplementedError

    def shell(self, command: str) -> Generator[Step, None, str]:
        yield Shell(command)
        return self.model.tool_results()[-1]

    def _turns(self, script: Script) -> Generator[Step, None, None]:
        prompt = json.dumps(self.model.requests[-1])
        require(str(self.skill.folder) in prompt, "the host did not tell the model where the skill is")
        require("loop_status.py" in prompt, "the host did not give the model the skill's text")
        output = None
        while True:
            try:
                action = script.send(output)
            except StopIteration:
                return
            if isinstance(action, Tool):
                yield action
                output = self.model.tool_results()[-1]
            else:
                self.commands.append(action)
                output = yield from self.shell(action)


class Claude(Session):
    """With nobody to ask, whatever would have been a permission prompt is refused, and listed in `prompts`."""

    channel = channels.ClaudeMarketplace
    users_own = ("Bash(git add *)", "Bash(git commit *)", "Bash(git push)")
    prompts: list[Json]

    def launch(self) -> None:
        flags = ["--output-format", "json", "--permission-mode", "default", "--allowedTools", *self.users_own]
        result = json.loads(self.machine.run("claude", "-p", *flags, stdin=f"/{channels.SKILL} {ASK}"))
        self.prompts = [denial["tool_input"] for denial in result["permission_denials"]]

    def shell(self, command: str) -> Generator[Step, None, str]:
        yield Tool("Bash", {"command": command, "timeout": 600_000})
        return self.model.tool_results()[-1]


class ClaudeWithLooseSkill(Claude):
    channel = channels.SkillsAdd

    def __init__(self, machine: Machine) -> None:
        machine.needs("claude")
        super().__init__(machine)
        self.skill = Skill(machine.home / ".claude" / "skills" / channels.SKILL)


class Codex(Session):
    """`codex exec` can ask for neither escalation nor hook trust, so flags stand for the user's answers."""

    channel = channels.CodexMarketplace
    trusts_hook = True
    widens_sandbox = True

    def launch(self) -> None:
        settings = ["allow_login_shell=false", "sandbox_workspace_write.exclude_slash_tmp=true"]
        flags: list[object] = ["--dangerously-bypass-hook-trust"] if self.trusts_hook else []
        if self.widens_sandbox:
            settings.append("sandbox_workspace_write.network_access=true")
            flags += [word for folder in self._writable() for word in ("--add-dir", folder)]
        flags += [word for setting in settings for word in ("-c", setting)]
        prompt = f"$sweeploop:{channels.SKILL} {ASK}"
        self.machine.run(
            "codex", "exec", *self.model.codex_args, "-m", "gpt-5.5", "-s", "workspace-write", *flags, "-", stdin=prompt
        )

    def shell(self, command: str) -> Generator[Step, None, str]:
        """A slow command is handed back as a session, which is polled to its end."""
        yield Tool("exec_command", {"cmd": command})
        output = self.model.tool_results()[-1]
        while running := re.search(r"Process running with session ID (\d+)", self.model.tool_results()[-1]):
            yield Tool("write_stdin", {"session_id": int(running[1]), "chars": "", "yield_time_ms": 300_000})
            output += self.model.tool_results()[-1]
        return output

    def _writable(self) -> list[Path]:
        """The remote is among them only because the stand-in's is a folder."""
        state = self.machine.home / ".local" / "state" / "sweeploop"
        state.mkdir(parents=True, exist_ok=True)
        return [self.machine.checkout.root / ".git", state, self.machine.pr.repo.path]


class Pi(Session):
    channel = channels.PiPackage

    def launch(self) -> None:
        providers = {"providers": {"anthropic": {"baseUrl": self.model.url}}}
        (self.machine.home / ".pi" / "agent" / "models.json").write_text(json.dumps(providers), encoding="utf-8")
        self.machine.run("pi", "--offline", "--model", "anthropic/sonnet", "-p", f"/skill:{channels.SKILL} {ASK}")
