// The gate as a Pi extension. Pi has no hooks file, so this hands its shell calls to the same hook.py.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const HOOK = fileURLToPath(new URL("../skills/ai-reviewer-loop/scripts/hook.py", import.meta.url));
const PYTHON = process.platform === "win32" ? "python" : "python3";

const couldPushOrPost = (command) => /\b(?:gh|curl)\b/.test(command) || (/\bgit\b/.test(command) && /\bpush\b/.test(command));

export default function gate(pi) {
  pi.on("tool_call", (event, context) => {
    const command = event.toolName === "bash" ? String(event.input.command) : "";
    if (!couldPushOrPost(command)) return undefined;
    const input = JSON.stringify({ cwd: context?.cwd ?? process.cwd(), tool_input: { command } });
    const done = spawnSync(PYTHON, ["-S", HOOK], { input, encoding: "utf8", timeout: 60_000 });
    if (done.error?.code === "ETIMEDOUT") {
      return { block: true, reason: "sweeploop: checking this command took over a minute, so it is refused." };
    }
    // Without Python there can be no run, and so nothing to guard.
    const reason = done.stdout && JSON.parse(done.stdout).hookSpecificOutput.permissionDecisionReason;
    return reason ? { block: true, reason } : undefined;
  });
}
