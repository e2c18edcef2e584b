// The stage of tests/README.md: the built host, the real engines and a scripted model.

import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

export const CHECKOUT = resolve(import.meta.dirname, "../../..");

type Tool =
  | { shell: string }
  | { escalated_shell: string }
  | { read: string }
  | { write: { path: string; text: string } }
  | { edit: { path: string; old: string; new: string } }
  | { question: { text: string; options: string[] } }
  | { todos: { text: string; status: string }[] }
  | { agent: string }
  | { propose: string };

interface Gate {
  name: string;
  opens_at?: number;
}

export interface Step {
  think?: string;
  say?: string;
  pace_ms?: number;
  tool?: Tool;
  error?: { status: number; type: string };
  gate?: Gate;
  gate_after?: Gate;
}

interface ModelCall {
  engine: string;
  script: string | null;
  /** The whole request. */
  text: string;
}

interface Description {
  troupe: string;
  environment: Record<string, string>;
  root: string;
  project: string;
  data: string;
  model: string;
}

export class Stage {
  private readonly process: ChildProcess;
  private readonly description: Description;

  static async start(flags: string[]): Promise<Stage> {
    const program = resolve(CHECKOUT, process.env.CARGO_TARGET_DIR ?? "target", "debug/troupe-stage");
    const child = spawn(program, ["serve", ...flags], { stdio: ["pipe", "pipe", "inherit"] });
    await once(child, "spawn");
    for await (const line of createInterface(child.stdout)) return new Stage(child, JSON.parse(line));
    throw new Error("The stage ended before it was ready.");
  }

  private constructor(child: ChildProcess, description: Description) {
    this.process = child;
    this.description = description;
  }

  get root(): string {
    return this.description.root;
  }

  get data(): string {
    return this.description.data;
  }

  get project(): string {
    return this.description.project;
  }

  async stop(): Promise<void> {
    this.process.stdin?.end();
    await once(this.process, "exit");
  }

  async troupe<Result>(...words: string[]): Promise<Result> {
    return JSON.parse(await this.run(this.description.troupe, ["--json", ...words]));
  }

  async link(): Promise<string> {
    return (await this.troupe<{ url: string }>("open", "--print")).url;
  }

  git(...words: string[]): Promise<string> {
    return this.run("git", words);
  }

  /** Runs an engine's own command line in the project, as a user would without Troupe. */
  engine(program: string, ...words: string[]): Promise<string> {
    return this.run(program, words);
  }

  read(path: string): Promise<string> {
    return readFile(join(this.project, path), "utf8");
  }

  /** A script is played for a prompt with `PLAY:name`, or for one that contains its cue. */
  async script(name: string, steps: Step[], cue?: string): Promise<void> {
    const rules = cue ? [{ contains: [cue], play: name }] : [];
    await this.control("playbook", { scripts: { [name]: steps }, rules });
  }

  async openGate(name: string): Promise<void> {
    await this.control(`gates/${name}`, {});
  }

  async reached(script: string, step: number): Promise<ModelCall> {
    return JSON.parse(await this.control(`calls/${script}/${step}`));
  }

  async calls(): Promise<ModelCall[]> {
    return JSON.parse(await this.control("calls"));
  }

  private async run(program: string, words: string[]): Promise<string> {
    const env = { ...this.description.environment, TROUPE_UI_DIR: process.env.TROUPE_UI_DIR };
    const running = promisify(execFile)(program, words, { env, cwd: this.project });
    running.child.stdin?.end();
    return (await running).stdout.trimEnd();
  }

  private async control(path: string, body?: object): Promise<string> {
    const post = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    };
    const response = await fetch(`${this.description.model}/control/${path}`, body ? post : {});
    const text = await response.text();
    if (!response.ok) throw new Error(`The scripted model refused ${path}: ${text}`);
    return text;
  }
}

/** An answer that ends with a document, as planners, workers and reviewers give it. */
export function sayJson(document: object): Step {
  return { say: `Here it is.\n\n\`\`\`json\n${JSON.stringify(document)}\n\`\`\`` };
}
