// @ts-check
// Loaded into a Pi seat that has a permission policy. Pi has no sandbox and asks for nothing, so
// this lets each tool call run, blocks it, or asks a person. Pi blocks a call whose handler throws.

import * as fs from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { judge } from "./policy.js";

/** @typedef {import("@earendil-works/pi-coding-agent").ExtensionAPI} Pi */
/** @typedef {import("@earendil-works/pi-coding-agent").ExtensionContext} Context */
/** @typedef {{ id: string, tool: string, input: Record<string, any> }} Request */

/** Pi leaves these off, since its shell does their work. */
const SEARCH_TOOLS = ["grep", "find", "ls"];

/** @param {Pi} pi */
export default function (pi) {
  const runDir = fileURLToPath(new URL(".", import.meta.url));
  const policy = JSON.parse(fs.readFileSync(join(runDir, "pi-policy.json"), "utf8"));
  const requestFile = join(runDir, "pi-request.json");
  /** A script can make several calls at once, and a person is asked about one at a time. */
  let lastAnswer = Promise.resolve(false);

  pi.on("session_start", () => {
    const active = pi.getActiveTools();
    if (active.includes("bash")) pi.setActiveTools([...new Set([...active, ...SEARCH_TOOLS])]);
  });

  pi.on("tool_call", async ({ toolCallId: id, toolName: tool, input }, context) => {
    const verdict = judge(policy, tool, input, context.cwd);
    if (verdict === "allow") return;
    if (verdict === "deny") return block(`This seat's permission policy does not allow this call of ${tool}.`);
    // A subagent may be started with its parent's arguments, and has no screen.
    if (context.mode !== "tui") return block(`This call of ${tool} needs approval, and nobody can be asked.`);
    lastAnswer = lastAnswer.then(() => ask({ id, tool, input }, requestFile, context)).catch(() => false);
    if (!(await lastAnswer)) return block(`The user did not approve this call of ${tool}.`);
  });
}

/** @param {string} reason */
function block(reason) {
  return { block: true, reason };
}

/**
 * The request is in `file` for as long as it waits for its answer.
 * @param {Request} request
 * @param {string} file
 * @param {Context} context
 * @returns {Promise<boolean>}
 */
async function ask(request, file, context) {
  try {
    fs.writeFileSync(file, JSON.stringify(request), { mode: 0o600 });
  } catch {
    // On a full disk a person can still answer in the pane.
  }
  try {
    return await context.ui.confirm(`Allow this tool call: ${request.tool}`, shown(request), { signal: context.signal });
  } finally {
    fs.rmSync(file, { force: true });
  }
}

/**
 * Characters that could hide a part of the call from its reader are spelt out.
 * @param {Request} request
 */
function shown({ tool, input }) {
  const text = tool === "bash" ? input.command : tool === "write" || tool === "edit" ? input.path : JSON.stringify(input);
  return String(text).replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (it) => `\\u{${it.codePointAt(0)?.toString(16)}}`);
}
