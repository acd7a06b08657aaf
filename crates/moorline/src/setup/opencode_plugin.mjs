// Written by `moorline setup`, which replaces it. It gives OpenCode's events to `moorline hook`.
import { spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const launch = { words: ["moorline"], environment: {} };

/** A message as the records of a transcript. A call that is still running is left for later. */
function records({ info, parts }) {
  const timestamp = new Date(info.time.created).toISOString();
  const record = (type, block) => ({ type, timestamp, message: { content: [block] } });
  const own = parts.flatMap(({ type, text, synthetic, tool, callID: id, state }) => {
    if (type === "text" && !synthetic && info.summary !== true) {
      return [record(info.role, { type, text })];
    }
    if (type !== "tool" || !["completed", "error"].includes(state.status)) return [];
    const failed = state.status === "error" || Boolean(state.metadata?.exit);
    const result = { tool_use_id: id, is_error: failed, content: state.output ?? state.error };
    return [
      record("assistant", { type: "tool_use", id, name: tool, input: state.input }),
      record("user", { type: "tool_result", ...result }),
    ];
  });
  const stop = record("user", { type: "text", text: "[Request interrupted by user]" });
  return info.error?.name === "MessageAbortedError" ? [...own, stop] : own;
}

export const Moorline = async ({ client, directory }) => {
  const briefings = new Map();
  const beforeEdits = new Map();

  /** What a hook has to say; nothing if anything goes wrong. */
  function hook(verb, session, event) {
    const [program, ...words] = launch.words;
    const named = verb === "session-start" ? ["--client", "opencode"] : [];
    const { stdout } = spawnSync(program, [...words, "hook", verb, ...named], {
      input: JSON.stringify({ session_id: session, cwd: directory, ...event }),
      env: { ...process.env, ...launch.environment },
      encoding: "utf8",
      timeout: 10_000,
    });
    try {
      const answer = JSON.parse(stdout);
      return answer.reason ?? answer.hookSpecificOutput.additionalContext;
    } catch {
      return "";
    }
  }

  /** OpenCode keeps no transcript, so one is written for as long as `use` takes. */
  async function withTranscript(id, use) {
    const { data: session } = await client.session.get({ path: { id } });
    const { data: messages } = await client.session.messages({ path: { id } });
    const common = { sessionId: id, cwd: directory, isSidechain: Boolean(session.parentID) };
    const lines = messages
      .flatMap(records)
      .map((record) => `${JSON.stringify({ client: "opencode", ...common, ...record })}\n`);
    const path = join(tmpdir(), `moorline-${id}.jsonl`);
    rmSync(path, { force: true });
    writeFileSync(path, lines.join(""), { mode: 0o600, flag: "wx" });
    try {
      return use({ transcript_path: path, agent_id: session.parentID && id });
    } finally {
      rmSync(path, { force: true });
    }
  }

  async function respond({ type, properties: { sessionID: id } }) {
    if (type === "session.compacted") {
      const start = (event) => hook("session-start", id, { ...event, source: "compact" });
      briefings.set(id, await withTranscript(id, start));
    } else if (type === "session.idle") {
      // Any turn may be the last, since nothing tells of a session's end.
      const stop = (event) => [hook("stop", id, event), hook("session-end", id, event)][0];
      const text = await withTranscript(id, stop);
      const body = { parts: [{ type: "text", text }] };
      if (text) await client.session.promptAsync({ path: { id }, body });
    }
  }

  return {
    event: ({ event }) => respond(event).catch(() => {}),
    "experimental.chat.system.transform": async ({ sessionID: id }, { system }) => {
      if (id && !briefings.has(id)) briefings.set(id, hook("session-start", id, {}));
      if (briefings.get(id)) system.push(briefings.get(id));
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (!/^(edit|multiedit|write|patch|apply_patch)$/.test(tool)) return;
      beforeEdits.set(
        callID,
        hook("before-tool", sessionID, { tool_name: tool, tool_input: args }),
      );
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (tool !== "read" && tool !== "bash" && !beforeEdits.has(callID)) return;
      const tool_response = { output: result.output, exit: result.metadata?.exit };
      const event = { tool_name: tool, tool_input: args, tool_response };
      const said = [beforeEdits.get(callID), hook("after-tool", sessionID, event)].filter(Boolean);
      beforeEdits.delete(callID);
      result.output += said.map((text) => `\n\n<hook_context>${text}</hook_context>`).join("");
    },
  };
};
