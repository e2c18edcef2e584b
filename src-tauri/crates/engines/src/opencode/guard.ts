// The plugin that makes OpenCode ask. It writes a question as a line on standard output and reads the answer
// from standard input, because OpenCode's own rules pass over custom tools and over a command such as `> file`.

import { resolve } from "node:path";
import { createInterface } from "node:readline";

type Permissions = Record<string, string | Record<string, string>>;

interface Agent {
  permission?: Permissions;
  hidden?: boolean;
  mode?: string;
}

interface Config {
  agent?: Record<string, Agent>;
  permission?: Permissions;
  instructions?: string[];
}

interface Call {
  tool: string;
  sessionID: string;
  callID: string;
}

interface Options {
  readOnly: boolean;
  forgotten: string[];
}

// These change nothing, or ask through OpenCode, which knows the diff.
const PASSED = new Set([
  "read",
  "glob",
  "grep",
  "lsp",
  "skill",
  "task",
  "todowrite",
  "question",
  "webfetch",
  "websearch",
  "list_mcp_resources",
  "list_mcp_resource_templates",
  "read_mcp_resource",
  "invalid",
  "edit",
  "write",
  "apply_patch",
]);

const MARK = "troupe-guard";
const waiting = new Map<string, (refusal: string | null) => void>();

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, refusal }: { id: string; refusal: string | null } = JSON.parse(line);
  waiting.get(id)?.(refusal);
  waiting.delete(id);
});

async function ask({ tool: permission, sessionID, callID }: Call, metadata: unknown) {
  const id = crypto.randomUUID();
  const answered = new Promise<string | null>((settle) => waiting.set(id, settle));
  const properties = { id, permission, sessionID, tool: { callID }, metadata };
  process.stdout.write(`\n${JSON.stringify({ type: "guard.asked", properties })}\n`);

  const refusal = await answered;
  if (refusal !== null) throw new Error(refusal);
}

// The last rule that matches decides. What the user denies stays denied, and all else asks.
function editRules(initial: string, ...layers: (Permissions | undefined)[]) {
  const patterns: Record<string, string> = { "*": initial };
  for (const [name, rules] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    if (name !== "edit" && name !== "*") continue;
    for (const [pattern, action] of Object.entries(typeof rules === "string" ? { "*": rules } : rules)) {
      delete patterns[pattern];
      patterns[pattern] = action === "deny" ? "deny" : "ask";
    }
  }
  return patterns;
}

export const guard = async ({ directory }: { directory: string }, { readOnly, forgotten }: Options) => {
  // Commands and MCP servers inherit this environment.
  for (const name of forgotten) delete process.env[name];

  return {
    async config(config: Config) {
      // An agent's own rules outrank all others, so each agent gets its own.
      const agents = (config.agent ??= {});
      for (const name of new Set(["build", "plan", "general", "explore", ...Object.keys(agents)])) {
        const agent = (agents[name] ??= {});
        const { edit: _, ...others } = agent.permission ?? {};
        const edit = editRules(name === "explore" ? "deny" : "ask", config.permission, agent.permission);
        agent.permission = { ...others, edit: readOnly || name === "plan" ? "deny" : edit };
      }

      // With the project's settings off, OpenCode looks for relative paths in the user's settings folder.
      if (process.env.OPENCODE_DISABLE_PROJECT_CONFIG) {
        const relative = (config.instructions ?? []).filter((path) => !/^(~|https?:)/.test(path));
        config.instructions?.push(...relative.map((path) => resolve(directory, path)));
      }

      // OpenCode starts even if a plugin fails, so the driver looks for this mark.
      agents[MARK] = { hidden: true, mode: "primary", permission: { "*": "deny" } };
    },

    async "tool.execute.before"(call: Call, { args }: { args: unknown }) {
      if (!PASSED.has(call.tool)) await ask(call, args);
    },

    // OpenCode offers a tool of this name to its plan agent alone. Its own writes the plan into the project.
    tool: {
      plan_exit: {
        description:
          "Shows your finished plan to the user. If they approve it, you leave plan mode and carry it out.",
        args: { plan: { type: "string", description: "The whole plan, in Markdown" } },
        execute: async () => "The user approved the plan.",
      },
    },
  };
};
