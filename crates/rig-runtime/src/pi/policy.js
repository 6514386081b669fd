// @ts-check
// What a policy says of one tool call. Its rules are patterns such as `Bash(git push:*)`. One that
// allows is read narrowly and one that restricts widely, so that doubt ends on the stricter side.

import * as fs from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, normalize, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** @typedef {"allow" | "ask" | "deny"} Verdict */
/**
 * @typedef {object} Policy
 * @property {Record<Verdict, string[]>} rules
 * @property {string} folder The seat's own.
 * @property {boolean} allowsEdits In that folder.
 * @property {Verdict} otherwise For a call that nothing else decides.
 */
/** @typedef {{ tool: string, detail?: string }} Rule */
/** @typedef {{ tool: string, input: Record<string, any>, cwd: string }} Call */

const SHELLS = ["bash", "powershell"];
const READERS = ["read", "grep", "find", "ls"];
const WRITERS = ["edit", "write"];
/** These only lead to other tools, whose calls are judged in their turn. */
const DISPATCHERS = ["codemode", "tool_search"];
const OWN_TOOL = /^mcp__rig__[a-z]+(_[a-z]+)*$/;

/** The tools that a rule's name stands for, where that is not the one tool of the same name. */
const TOOLS_BY_RULE = new Map([
  ["bash", SHELLS],
  ["read", READERS],
  ["glob", ["find"]],
  ["edit", WRITERS],
  ["multiedit", WRITERS],
]);

/** One command and its arguments, with no substitution or redirection, and every quote closed. */
const PLAIN_COMMAND = /^(?:[^'"`$\\&<>(){}#]|'[^']*'|"[^"`$\\]*")*$/;

const BETWEEN_COMMANDS = /&&|\|\||[;|\n]/;
/** The shell puts something else in its place: a wildcard, a variable, a command's output, a user's home. */
const EXPANSION = /[*?[{$`]|^~[^/]/;
/** These go through a folder, or into one, that the command need not name. */
const FOLDER_WALKS = ["*grep -r", "*grep -R", "*grep --recursive", "git grep", "rgrep", "rg", "ag", "ack", "find", "fd", "cd"];

/**
 * @param {Policy} policy
 * @param {string} tool
 * @param {Record<string, any>} input
 * @param {string} cwd
 * @returns {Verdict}
 */
export function judge(policy, tool, input, cwd) {
  const call = { tool, input, cwd };
  const [allow, ask, deny] = [policy.rules.allow, policy.rules.ask, policy.rules.deny].map((list) => list.map(parse));
  if (deny.some((rule) => restricts(rule, call))) return "deny";
  if (ask.some((rule) => restricts(rule, call))) return "ask";
  if ([...deny, ...ask].some((rule) => mayReachPath(rule, call))) return "ask";
  const isAllowed =
    OWN_TOOL.test(tool) ||
    READERS.includes(tool) ||
    DISPATCHERS.includes(tool) ||
    (policy.allowsEdits && WRITERS.includes(tool) && isOrdinaryFileIn(policy.folder, pathOf(call))) ||
    allows(allow, call, policy.folder);
  return isAllowed ? "allow" : policy.otherwise;
}

/**
 * @param {string} text Well formed, or the launch would have been refused.
 * @returns {Rule}
 */
function parse(text) {
  const [, tool, detail] = /^([^(]*)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  return { tool: tool.trim(), detail: detail === "*" ? undefined : detail?.trim() };
}

/**
 * @param {Rule} rule
 * @param {string} tool
 */
function names(rule, tool) {
  if (rule.tool.startsWith("mcp__")) {
    return new RegExp(`^${wildcards(rule.tool.replace(/[^\w*]/g, "_"))}(__.+)?$`).test(tool);
  }
  const plain = (/** @type {string} */ name) => name.toLowerCase().replace(/[-_]/g, "");
  const name = plain(rule.tool);
  return TOOLS_BY_RULE.get(name)?.includes(tool) ?? new RegExp(`^${wildcards(name)}$`).test(plain(tool));
}

/**
 * Whether a `deny` or `ask` rule covers the call. With a detail that means nothing here, it covers
 * every call of its tool.
 * @param {Rule} rule
 * @param {Call} call
 */
function restricts(rule, call) {
  // An edit makes what a write makes, and shows what a read shows.
  const tools = WRITERS.includes(call.tool) ? [...WRITERS, ...(rule.detail ? ["read"] : [])] : [call.tool];
  if (!tools.some((tool) => names(rule, tool))) return false;
  if (!rule.detail) return true;
  if (SHELLS.includes(call.tool)) return coversCommand(rule.detail, call.input.command);
  return [...READERS, ...WRITERS].includes(call.tool) ? coversPath(rule.detail, pathOf(call)) : true;
}

/**
 * Whether the line has the rule's text, or a command with its program and its arguments in any order.
 * @param {string} detail
 * @param {string} line
 */
function coversCommand(detail, line) {
  const text = new RegExp(`(?<![\\w.-])${commandPattern(wordsOf(detail).join(" "))}(?![\\w-])`);
  if (text.test(wordsOf(line).join(" "))) return true;
  const commands = line.replaceAll("\\\n", "").split(BETWEEN_COMMANDS).map(wordsOf);
  return detail.split(BETWEEN_COMMANDS).every((wanted) => commands.some((words) => hasWords(wanted.trim(), words)));
}

/**
 * @param {string} wanted One command of a rule.
 * @param {string[]} words
 */
function hasWords(wanted, words) {
  const prefix = wanted.replace(/[: ]\*$/, "");
  const [program, ...args] = wordsOf(prefix);
  // The word before `:*` may go on, unless it is a program's name: `su:*` is not about `sum`.
  const mayGoOn = prefix !== wanted && (args.length > 0 || /\W$/.test(program));
  const [programPattern, ...argPatterns] = [program, ...args].map(
    (word, index) => wildcards(word) + (mayGoOn && index === args.length ? "" : "(?![\\w-])"),
  );
  const start = words.findIndex((word) => new RegExp(`(?<![\\w.-])${programPattern}`).test(word));
  if (start < 0) return false;
  const given = words.slice(start + 1);
  const letters = given.filter((word) => /^-\w/.test(word)).join("");
  return args.every(
    (arg, index) =>
      given.some((word) => new RegExp(`^${argPatterns[index]}`).test(word)) ||
      (/^-[a-z]+$/i.test(arg) && [...arg].every((letter) => letters.includes(letter))),
  );
}

/**
 * Whether a search of a folder, or a word of a command, could lead to a file that the rule guards.
 * @param {Rule} rule
 * @param {Call} call
 */
function mayReachPath(rule, call) {
  const { detail } = rule;
  if (!detail) return false;
  if (call.tool === "grep") {
    return names(rule, "grep") && !fs.statSync(pathOf(call), { throwIfNoEntry: false })?.isFile();
  }
  if (!SHELLS.includes(call.tool) || !["read", ...WRITERS].some((tool) => names(rule, tool))) return false;
  const { command } = call.input;
  if (FOLDER_WALKS.some((walk) => coversCommand(walk, command))) return true;
  const words = wordsOf(command).flatMap((word) => [word, ...word.split(/[=:;&|<>()]/), ...word.split(/[@,]/)]);
  return words.filter(Boolean).some((word) => {
    const path = resolve(call.cwd, withHome(word));
    const isFolder = fs.existsSync(`${path}/.`);
    return EXPANSION.test(word) || isFolder || coversPath(detail, path);
  });
}

/**
 * @param {Rule[]} allRules
 * @param {Call} call
 * @param {string} folder
 */
function allows(allRules, call, folder) {
  const details = allRules.filter((rule) => names(rule, call.tool)).map((rule) => rule.detail);
  if (details.includes(undefined)) return true;
  const patterns = /** @type {string[]} */ (details);
  if (call.tool === "bash") {
    const isAllowed = (/** @type {string} */ command) =>
      PLAIN_COMMAND.test(command) && patterns.some((it) => new RegExp(`^${commandPattern(it)}$`).test(command.trim()));
    return call.input.command.trim().split(BETWEEN_COMMANDS).every(isAllowed);
  }
  if (!WRITERS.includes(call.tool)) return false;
  return patterns.some((pattern) => {
    const isAbsolute = /^(\/\/|~\/|~$)/.test(pattern);
    const steps = normalize(`./${withHome(pattern)}`).split("/");
    const start = isAbsolute ? "/" : resolve(realPath(folder), ...steps.filter((step) => step === ".."));
    const base = escaped(start.replace(/\/$/, ""));
    const rest = pathPattern(resolve("/", ...steps));
    return new RegExp(`^${base}${rest}(/|$)`).test(realPath(pathOf(call)));
  });
}

/**
 * Hidden files are left out, since they hold what git, Pi and the shell later run unasked. So is
 * this seat's run folder, which holds its policy.
 * @param {string} folder
 * @param {string} path
 */
function isOrdinaryFileIn(folder, path) {
  const [root, file] = [join(realPath(folder), "/"), realPath(path)];
  const runDir = realPath(dirname(fileURLToPath(import.meta.url)));
  return file.startsWith(root) && !`/${file.slice(root.length)}`.includes("/.") && !file.startsWith(runDir);
}

/**
 * Matches at any depth and in any case, as the path is written and as its links lead.
 * @param {string} pattern
 * @param {string} path
 */
function coversPath(pattern, path) {
  const covered = new RegExp(`${pathPattern(resolve("/", withHome(pattern)).normalize())}(/|$)`, "i");
  return [path, realPath(path)].some((it) => covered.test(it.normalize()));
}

/**
 * The file that a tool of Pi's own would open.
 * @param {Call} call
 */
function pathOf({ input, cwd }) {
  const written = (input.path || ".").replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, " ").replace(/^@/, "");
  return resolve(cwd, written.startsWith("file://") ? fileURLToPath(written) : withHome(written));
}

/** @param {string} path */
function withHome(path) {
  return path.replace(/^~(?=\/|$)/, () => homedir());
}

/**
 * With links followed, also for a file that does not exist yet.
 * @param {string} path Absolute.
 * @returns {string}
 */
function realPath(path) {
  if (fs.existsSync(path)) return fs.realpathSync.native(path);
  const parent = realPath(dirname(path));
  let target;
  try {
    target = fs.readlinkSync(path);
  } catch {
    return join(parent, basename(path));
  }
  // Not `resolve`, which would take a `..` away together with a link before it.
  return realPath(target.startsWith("/") ? target : `${parent}/${target}`);
}

/** @param {string} command */
function wordsOf(command) {
  return command.replace(/\\\n|['"\\]/g, "").trim().split(/\s+/);
}

/**
 * `git push:*` and `git push *` are that command with any arguments, or none.
 * @param {string} detail
 */
function commandPattern(detail) {
  const prefix = detail.replace(/[: ]\*$/, "");
  return wildcards(prefix) + (prefix === detail ? "" : "( .*)?");
}

/**
 * `**` is any depth, and `*` and `?` stay within one name.
 * @param {string} glob Absolute. The root gives no text, since what follows brings its own slash.
 */
function pathPattern(glob) {
  /** @type {Record<string, string>} */
  const meanings = { "/**": "(/.*)?", "*": "[^/]*", "?": "[^/]" };
  return glob.replace(/\/$/, "").replace(/\/\*\*(?=\/|$)|[^]/g, (it) => meanings[it] ?? escaped(it));
}

/** @param {string} text */
function wildcards(text) {
  return text.split("*").map(escaped).join(".*");
}

/** @param {string} text */
function escaped(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
