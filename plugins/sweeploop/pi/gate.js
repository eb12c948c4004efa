// The gate as a Pi extension. Pi has no hooks file, so this hands its shell calls to the other hosts' hook.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PLUGIN = fileURLToPath(new URL("..", import.meta.url));
const [PROGRAM, ...ARGUMENTS] =
  process.platform === "win32"
    ? [process.env.ComSpec, "/d", "/c", "call", join(PLUGIN, "hooks", "gate.cmd")]
    : ["/bin/sh", join(PLUGIN, "hooks", "gate.sh")];

export default function gate(pi) {
  pi.on("tool_call", (event, context) => {
    if (event.toolName !== "bash") return undefined;
    const command = String(event.input.command);
    const input = JSON.stringify({ cwd: context?.cwd ?? process.cwd(), tool_input: { command } });
    const env = { ...process.env, CLAUDE_PLUGIN_ROOT: PLUGIN };
    const done = spawnSync(PROGRAM, ARGUMENTS, { input, env, encoding: "utf8", timeout: 60_000 });
    if (done.error?.code === "ETIMEDOUT") {
      return { block: true, reason: "sweeploop: checking this command took over a minute, so it is refused." };
    }
    const reason = done.stdout && JSON.parse(done.stdout).hookSpecificOutput.permissionDecisionReason;
    return reason ? { block: true, reason } : undefined;
  });
}
