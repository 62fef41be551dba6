// Written by `gitkb agent install`. It passes OpenCode's events to gitkb, and gitkb's answers to the model.
import { execFile } from "node:child_process";

const TOOLS = ["read", "edit", "multiedit", "write", "patch", "apply_patch", "bash"];

// Gives "" whatever goes wrong, so that a teammate without gitkb notices nothing.
function ask(event) {
  return new Promise((resolve) => {
    const options = { cwd: event.cwd, timeout: 10000 };
    const child = execFile("gitkb", ["agent", "hook", "--for", "opencode"], options, (error, stdout) => {
      resolve(error || !stdout ? "{}" : stdout);
    });
    child.stdin?.on("error", () => {});
    child.stdin?.end(JSON.stringify(event));
  })
    .then((answer) => JSON.parse(answer).context ?? "")
    .catch(() => "");
}

export const Gitkb = async ({ directory: cwd }) => {
  const started = new Set();
  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (typed.length === 0) return;
      const isFirst = !started.has(sessionID);
      started.add(sessionID);
      const prompt = typed.map((part) => part.text).join("\n");
      const text = await ask({ hook_event_name: "chat.message", sessionID, cwd, prompt, isFirst });
      if (text) parts.push({ ...typed[0], id: `${parts.at(-1).id}k`, text, synthetic: true });
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!TOOLS.includes(tool)) return;
      const ending = tool === "bash" ? { output: result.output, exit: result.metadata?.exit } : {};
      const text = await ask({ hook_event_name: "tool.execute.after", sessionID, cwd, args, ...ending });
      if (text) result.output += `\n\n${text}`;
    },
    event: async ({ event }) => {
      if (event.type !== "session.compacted") return;
      await ask({ hook_event_name: event.type, sessionID: event.properties.sessionID, cwd });
    },
  };
};
