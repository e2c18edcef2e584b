// Generated from the protocol crate by `UPDATE=1 cargo test -p troupe-protocol`.

export interface Methods {
  /** Presents a credential. Every other method but `auth/redeem` is refused before it. */
  "auth/hello": { params: AuthHello; result: HostStatus };
  /** Trades a link's single-use code for a browser's own credential. */
  "auth/redeem": { params: AuthRedeem; result: Credential };
  /** Makes a single-use link to the UI. */
  "auth/link": { params: AuthLink; result: Link };
  "host/status": { params: HostStatusGet; result: HostStatus };
  /** Keeps a host that was started on demand from exiting when idle. */
  "host/stay": { params: HostStay; result: HostStatus };
  "host/stop": { params: HostStop; result: HostStatus };
  "host/doctor": { params: HostDoctor; result: Doctor };
  /** Starts a stream of `event` notifications. The first is a snapshot. The overview is for people only. */
  "topic/watch": { params: TopicWatch; result: null };
  "topic/unwatch": { params: TopicUnwatch; result: null };
  "project/add": { params: ProjectAdd; result: Project };
  /** Takes a project off the list. Its files, sessions and runs stay, and return when it is added again. */
  "project/remove": { params: ProjectRemove; result: null };
  "folder/list": { params: FolderList; result: Folders };
  "role/list": { params: RoleList; result: Roles };
  "role/bind": { params: RoleBind; result: null };
  "engine/prefer": { params: EnginePrefer; result: null };
  /** Asks the engine, which takes as long as starting it, unless it has told already. */
  "engine/catalog": { params: EngineCatalog; result: Catalog };
  /** One for each built-in engine, and then the user's own. */
  "profile/list": { params: ProfileList; result: Profiles };
  "profile/save": { params: ProfileSave; result: null };
  /** Removes its table and its secrets. A built-in engine returns to its defaults. */
  "profile/remove": { params: ProfileRemove; result: null };
  /** Stores a value in the keyring, and lists its name in the engine's `secrets`. No method reads it back. */
  "secret/set": { params: SecretSet; result: null };
  /** The project's sessions in the engines' own histories, newest first. */
  "native/list": { params: NativeList; result: NativeSessions };
  /** Copies them in, passing over those that are here already. */
  "native/import": { params: NativeImport; result: Imported };
  /** Sessions that no run drives, last used first. */
  "session/list": { params: SessionList; result: Sessions };
  "session/create": { params: SessionCreate; result: Session };
  "session/get": { params: SessionGet; result: Page };
  /** Stores the prompt and starts a turn. An engine that is not ready fails the turn, not the call. */
  "session/send": { params: SessionSend; result: Turn };
  /** Sends it when the turn has completed, or at once if none runs. */
  "session/queue": { params: SessionQueue; result: null };
  "session/unqueue": { params: SessionUnqueue; result: null };
  /** Adds it to the turn that runs. Where the engine cannot take it, it is queued. */
  "session/steer": { params: SessionSteer; result: null };
  /** A copy that goes its own way from here, between turns. */
  "session/fork": { params: SessionFork; result: Session };
  /** Ends the engine's process, and gives the command that resumes the session in the engine's own CLI. */
  "session/export": { params: SessionExport; result: NativeCommand };
  /** Returns once the turn has ended. */
  "session/stop": { params: SessionStop; result: null };
  "session/update": { params: SessionUpdate; result: Session };
  "item/text": { params: ItemText; result: string };
  /** PNG, JPEG, GIF or WebP, of at most 8 MiB. */
  "image/put": { params: ImagePut; result: ImageId };
  "image/get": { params: ImageGet; result: Image };
  "request/list": { params: RequestList; result: Requests };
  /** The first answer wins; a later one gets `not_found`. */
  "request/answer": { params: RequestAnswer; result: null };
  /** What is always allowed in a project, its sessions and its runs. */
  "rule/list": { params: RuleList; result: Rules };
  "rule/remove": { params: RuleRemove; result: null };
  /** Reads a manifest and returns it as a plan, or an error that lists every problem. */
  "plan/validate": { params: PlanValidate; result: Plan };
  /** Has the planner draft a run. It returns at once, as `planning`. */
  "run/plan": { params: RunPlan; result: Run };
  /** Starts a run from a manifest, which counts as its confirmation. */
  "run/dispatch": { params: RunDispatch; result: Run };
  "run/get": { params: RunGet; result: Run };
  /** Saves the draft of a `confirming` run, even one with problems. */
  "run/edit": { params: RunEdit; result: Run };
  "run/confirm": { params: RunConfirm; result: Run };
  /** Returns once everything in the run has stopped. */
  "run/cancel": { params: RunCancel; result: Run };
  /** Tries again what did not succeed: the planner, one task, or every such task. */
  "run/retry": { params: RunRetry; result: Run };
  /** The accepted work, or one task's last commit. */
  "run/diff": { params: RunDiff; result: Changes };
  "run/merge": { params: RunMerge; result: Merged };
  /** Removes the run's worktrees, after saving whatever in them is uncommitted. */
  "run/cleanup": { params: RunCleanup; result: Cleaned };
}

/**
 * What an engine can do through its driver.
 */
export type Ability = "thinking" | "diffs" | "live_output" | "exit_codes" | "sub_agents" | "todos" | "plan_mode" | "questions" | "models" | "effort" | "commands" | "images" | "steering" | "compaction" | "resume" | "fork" | "tokens" | "cost" | "context" | "limits" | "import" | "read_only_unfenced";

export type Access = "read-only" | "write";

export type Answer = { "type": "allow" } | { "type": "always", reach: Reach, } | { "type": "deny", note: string | null, } | { "type": "reply", answers: Array<Array<string>>, };

export type ApiError = { code: ErrorCode,
/**
 * Names the cause and the remedy, in English.
 */
message: string, };

/**
 * What happens without a person's answer.
 */
export type Approval = "ask" | "edits" | "all";

/**
 * One try at a task. Its evidence fills in from top to bottom.
 */
export type Attempt = {
/**
 * From 1.
 */
number: number,
/**
 * How many automatic reworks led to it. It is 0 for the first attempt and for a person's retry.
 */
reworks: number,
/**
 * The commit of the run's branch that it builds on.
 */
base: CommitId, started_at: number, ended_at: number | null, work: Work | null, checks: Array<Check> | null, reviewer: Reviewer | null, review: Review | null, candidate: Candidate | null, rejection: Rejection | null, };

export type AuthHello = { credential: string, };

export type AuthLink = Record<symbol, never>;

export type AuthRedeem = { code: string, };

export type Base = { commit: CommitId,
/**
 * Absent on a detached HEAD.
 */
branch: string | null,
/**
 * The checkout has uncommitted changes, which the run does not see.
 */
dirty: boolean, };

/**
 * What a turn would be charged to.
 */
export type Billing = "subscription" | "api_key" | "provider";

/**
 * The work merged with the run's branch, and the plan's checks on that.
 */
export type Candidate = { commit: CommitId, checks: Array<Check>, };

export type Catalog = { models: Array<Model>,
/**
 * Besides the ordinary one, which has no id. None of them lets a tool run unasked.
 */
modes: Array<Choice>,
/**
 * Slash commands and skills, by their names without the slash.
 */
commands: Array<Choice>, };

export type Cause = "missing" | "unusable" | "signed_out" | "auth" | "rate_limit" | "usage_limit" | "network" | "provider" | "crashed" | "resume" | "stalled";

export type ChangeKind = "add" | "modify" | "delete";

export type Changes = { changes: Array<FileChange>, };

/**
 * A command that the host ran.
 */
export type Check = { command: Array<string>,
/**
 * Absent if it did not start, timed out or was killed.
 */
exit_code: number | null, duration_ms: number,
/**
 * The end of what it printed.
 */
output: string, };

export type Choice = { id: string, description: string, };

export type Cleaned = { worktrees: Array<string>,
/**
 * Git refs that now hold work that was uncommitted.
 */
saved: Array<string>,
/**
 * The run's branch stays until it is merged.
 */
branch_removed: boolean, };

/**
 * A full git object name.
 */
export type CommitId = string;

/**
 * How full the model's context was at its last call, in tokens.
 */
export type Context = { used: number, window: number | null, };

/**
 * What one task must do, and what it is held to.
 */
export type Contract = { id: TaskId,
/**
 * A short name. Without one, the objective's first line is shown.
 */
title: string | null, role: string,
/**
 * Overrides the role's binding.
 */
engine: EngineId | null,
/**
 * Overrides the role's access.
 */
access: Access | null, objective: string, depends_on: Array<TaskId>,
/**
 * Guidance on where to look.
 */
allowed_reads: Array<string>,
/**
 * Files, folders or globs. With none, the task may write anywhere in its worktree.
 */
allowed_writes: Array<string>, forbidden_scope: Array<string>, acceptance_criteria: Array<string>, stop_conditions: Array<string>,
/**
 * Must exist in the task's commit.
 */
expected_files: Array<string>,
/**
 * Run by the host in the task's worktree.
 */
checks: Array<Array<string>>, independent_review_required: boolean, timeout_seconds: number | null, may_split: boolean,
/**
 * Leaves the checks to a dependant, for a change that takes several tasks.
 */
defer_checks: boolean, };

export type Credential = { credential: string, };

export type Doctor = { engines: Array<Engine>, git: Prerequisite,
/**
 * The operating system's confinement for read-only roles and for everything in a run.
 */
fence: Prerequisite,
/**
 * The system's store for secret values. Absent unless the doctor was asked afresh.
 */
keyring: Prerequisite | null, };

export type DoctorDepth = "cached" | "fresh" | "probe";

export type Engine = { id: EngineId,
/**
 * As its makers write it: "Claude Code".
 */
name: string,
/**
 * The built-in engine that this one is, or is a profile of; or `acp` for any other ACP agent.
 */
base: EngineId, status: EngineStatus, abilities: Array<Ability>, version: string | null, path: string | null,
/**
 * Every copy that was found, the one in use first.
 */
copies: Array<EngineCopy>,
/**
 * Absent where the engine does not tell.
 */
billing: Billing | null,
/**
 * Why it is not ready.
 */
problem: string | null,
/**
 * The shell command that installs it, updates it or signs it in.
 */
remedy: string | null,
/**
 * Present only when a probe was asked for.
 */
probe: Probe | null, };

export type EngineCatalog = { engine: EngineId, project: string, };

export type EngineCopy = { path: string, version: string | null, };

/**
 * A coding CLI, such as `claude` or `codex`.
 */
export type EngineId = string;

export type EngineLimits = { engine: EngineId, limits: Array<Limit>, };

export type EnginePrefer = {
/**
 * The default engine. Absent to use the first that is ready.
 */
engine?: EngineId | null, };

export type EngineStatus = "ready" | "missing" | "too_old" | "signed_out" | "disabled" | "broken";

export type ErrorCode = "unauthorized" | "forbidden" | "unknown_method" | "invalid_input" | "invalid_plan" | "invalid_config" | "not_found" | "not_a_repository" | "engine_missing" | "engine_signed_out" | "engine_unusable" | "wrong_state" | "merge_conflict" | "uncommitted_changes" | "git" | "storage" | "keyring" | "host_unreachable" | "internal";

export type Event = { "type": "overview", overview: Overview, } | { "type": "projects", projects: Array<Project>, } | { "type": "inbox", requests: Array<Request>, } | { "type": "limits", limits: Array<EngineLimits>, } | { "type": "run_headline", run: RunHeadline, } | { "type": "session", session: Session, } | { "type": "page", page: Page, } | { "type": "item", session: SessionId, item: Item, } | { "type": "delta", session: SessionId, position: number, text: string, } | { "type": "dropped", session: SessionId, position: number, } | { "type": "turn", session: SessionId, turn: Turn, } | { "type": "run", run: Run, };

export type Failure = { cause: Cause,
/**
 * Says what happened and what to do, in English.
 */
message: string, };

export type FailureClass = "contract" | "scope" | "check" | "review" | "evidence" | "conflict" | "dependency" | "permission" | "limit" | "stalled" | "infrastructure";

export type FileChange = {
/**
 * Absolute in a transcript, relative to the repository in a run's diff.
 */
path: string, kind: ChangeKind,
/**
 * Unified hunks, from the first `@@` line on. Empty for a binary file.
 */
diff: string, };

export type FileStat = { path: string, added: number, removed: number, };

export type Finding = { severity: Severity, claim: string, evidence: Array<string>, };

export type Folder = { path: string, name: string, is_repository: boolean, };

export type FolderList = {
/**
 * Absolute, or starting with `~`. The default is the home folder.
 */
path?: string | null, };

export type Folders = { folder: Folder, parent: string | null,
/**
 * By name, without hidden ones.
 */
children: Array<Folder>, };

export type HostDoctor = { depth: DoctorDepth, };

export type HostStatus = { pid: number, url: string, version: string, };

export type HostStatusGet = Record<symbol, never>;

export type HostStay = Record<symbol, never>;

export type HostStop = Record<symbol, never>;

export type Image = { media_type: string,
/**
 * Base64.
 */
data: string, };

export type ImageGet = { image: ImageId, };

/**
 * The hash of an image that `image/put` has stored.
 */
export type ImageId = string;

export type ImagePut = {
/**
 * Base64.
 */
data: string, };

export type Imported = { sessions: Array<Session>,
/**
 * Why a history or a session could not be read.
 */
problems: Array<string>, };

export type Item = {
/**
 * Rises within a session. A dropped item leaves a gap.
 */
position: number, turn: number,
/**
 * The position of the `agent` tool that this item belongs to.
 */
parent: number | null, started_at: number,
/**
 * Absent while the item is open.
 */
ended_at: number | null,
/**
 * The prompt, the answer, the reasoning, a tool's output or a notice's words.
 */
text: string,
/**
 * The size of a tool's whole output when `text` is only its start; `item/text` has the rest.
 */
full_bytes: number | null,
/**
 * Those that were sent with a prompt.
 */
images: Array<ImageId>, } & ({ "kind": "user" } | { "kind": "text" } | { "kind": "reasoning" } | { "kind": "tool", tool: Tool, } | { "kind": "plan", steps: Array<Step>, } | { "kind": "request", request: Request, resolution: Resolution | null, } | { "kind": "notice", notice: Notice, });

export type ItemText = { session: SessionId, position: number, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type KeptRule = { id: number, rule: Rule, reach: Reach,
/**
 * The session's id, the run's id or the project's path.
 */
owner: string, created_at: number, };

/**
 * One window of a subscription's allowance.
 */
export type Limit = {
/**
 * The engine's own name for it, by which a later report replaces an earlier one.
 */
name: string, window_minutes: number | null, used_percent: number, resets_at: number | null, };

export type Link = {
/**
 * The host's address with `#link=CODE`.
 */
url: string, };

export type Merge = { branch: string | null, commit: CommitId, };

export type Merged = {
/**
 * The checked-out branch, absent on a detached HEAD.
 */
into: string | null,
/**
 * What the merge changes in the checkout.
 */
files: Array<FileStat>, id: RunId, project: string, status: RunStatus,
/**
 * While planning, only its goal is filled in.
 */
plan: Plan,
/**
 * What keeps the plan from being confirmed.
 */
problems: Array<PlanProblem>,
/**
 * One for each of the plan's tasks, in the same order.
 */
tasks: Array<Task>,
/**
 * Holds one commit for each accepted task that changed something.
 */
branch: string,
/**
 * Where the run starts. It follows the checkout until the plan is confirmed.
 */
base: Base, tip: CommitId, approval: Approval, planner: Planner | null,
/**
 * The plan's checks on the base, absent until they have run. A failure is blamed on no task.
 */
base_checks: Array<Check> | null,
/**
 * The plan's checks on the tip. If one fails at the end, the run is at best `partial`.
 */
tip_checks: Array<Check>,
/**
 * The task whose candidate merge is being checked. They go one at a time.
 */
landing: TaskId | null,
/**
 * It was cancelled, and its engines and checks have not all ended yet.
 */
stopping: boolean,
/**
 * Present once no task can move.
 */
summary: Summary | null,
/**
 * Why the run as a whole failed, such as a planner's reply that is no plan.
 */
error: string | null, merge: Merge | null, created_at: number, started_at: number | null, ended_at: number | null, };

export type Model = { id: string, name: string, description: string,
/**
 * From the least to the most.
 */
efforts: Array<string>, is_default: boolean, };

export type NativeCommand = { folder: string, command: Array<string>,
/**
 * The same for a shell, with the change of folder and the profile's variables, but no secret.
 */
line: string, };

export type NativeImport = { project: string, engine?: EngineId | null,
/**
 * The engines' own ids. The default is all.
 */
ids?: Array<string> | null, };

export type NativeList = { project: string,
/**
 * The default is every engine that is ready and has the ability.
 */
engine?: EngineId | null, };

/**
 * A session in an engine's own history.
 */
export type NativeSession = { engine: EngineId,
/**
 * The engine's own id for it.
 */
id: string, title: string, updated_at: number,
/**
 * Present if Troupe made it or has imported it.
 */
session: SessionId | null, };

export type NativeSessions = { sessions: Array<NativeSession>,
/**
 * Why a history could not be read.
 */
problems: Array<string>, };

export type Notice = "retrying" | "compacted" | "brief" | "refused" | "warning";

export type Outcome = "completed" | "failed" | "cancelled" | "interrupted";

export type Overview = {
/**
 * The project that `sessions` and `runs` belong to.
 */
project: string | null,
/**
 * Last used first.
 */
projects: Array<Project>,
/**
 * The first page of `session/list`.
 */
sessions: Array<Session>, has_older_sessions: boolean,
/**
 * Newest first.
 */
runs: Array<RunHeadline>, requests: Array<Request>, limits: Array<EngineLimits>,
/**
 * The `banner` of `config.toml`, to be shown across the top of the window.
 */
banner: string | null, };

/**
 * Consecutive items of a session, oldest first, with the turns that they belong to.
 */
export type Page = { session: Session, items: Array<Item>, turns: Array<Turn>, has_older: boolean, };

/**
 * A graph of tasks.
 */
export type Plan = { goal: string,
/**
 * Run on the base commit first, and then on each candidate merge.
 */
checks: Array<Array<string>>, tasks: Array<Contract>, };

/**
 * Why a plan cannot start.
 */
export type PlanProblem = { "problem": "no_tasks" } | { "problem": "too_many_tasks", limit: number, } | { "problem": "bad_id", task: TaskId, } | { "problem": "duplicate_id", task: TaskId, } | { "problem": "no_objective", task: TaskId, } | { "problem": "unknown_role", task: TaskId, role: string, known: Array<string>, } | { "problem": "unknown_engine", task: TaskId, engine: EngineId, known: Array<string>, } | { "problem": "unknown_dependency", task: TaskId, dependency: TaskId, } | { "problem": "cycle", tasks: Array<TaskId>, } | { "problem": "bad_path", task: TaskId, path: string, } | { "problem": "bad_check", task: TaskId | null, } | { "problem": "zero_timeout", task: TaskId, };

export type PlanValidate = { project: string,
/**
 * The file's text.
 */
manifest: string, };

export type Planner = { engine: EngineId, session: SessionId | null,
/**
 * Its last reply, kept when that was no plan.
 */
reply: string | null, };

export type Prerequisite = { available: boolean,
/**
 * Its name and version, or why it is not available and what to do.
 */
detail: string, };

/**
 * The result of one small read-only call to the engine's model.
 */
export type Probe = { duration_ms: number, class: ProbeClass | null, failure: Failure | null, };

/**
 * Where a probe failed.
 */
export type ProbeClass = "auth" | "network" | "output" | "process" | "timeout";

/**
 * An engine's table in `config.toml`.
 */
export type Profile = {
/**
 * Lower-case letters, digits, `-` and `_`.
 */
id: EngineId,
/**
 * For an engine of the user's own: the built-in engine that drives it, or `acp`.
 */
base: EngineId | null, name: string | null, enabled: boolean, command: string | null, args: Array<string>, env: { [key in string]: string },
/**
 * Variables whose values come from the keyring, or else from the host's environment.
 */
secrets: Array<string>, };

export type ProfileList = Record<symbol, never>;

export type ProfileRemove = { engine: EngineId, };

export type ProfileSave = { profile: Profile, };

export type Profiles = { profiles: Array<Profile>, };

export type Project = {
/**
 * Canonical, and the project's identity.
 */
path: string, name: string, };

export type ProjectAdd = {
/**
 * Absolute, or starting with `~`.
 */
path: string, };

export type ProjectRemove = { path: string, };

/**
 * Free text is always accepted beside the options.
 */
export type Question = { text: string, options: Array<QuestionOption>, multiple: boolean, };

export type QuestionOption = { label: string, description: string, };

export type Queued = { id: string, prompt: string, images: Array<ImageId>, };

export type Reach = "session" | "run" | "project";

export type Rejection = { class: FailureClass, message: string, };

/**
 * What a worker claims. The host decides by its own evidence.
 */
export type Report = { status: ReportStatus, summary: string, };

export type ReportStatus = "done" | "blocked" | "split";

export type Request = { id: RequestId, project: string, session: SessionId | null, run: RunId | null, engine: EngineId | null,
/**
 * Of the session or the run that waits.
 */
title: string, created_at: number,
/**
 * What the answer `always` would allow from then on. Absent where that answer is not offered.
 */
always: Rule | null, } & ({ "kind": "permission", tool: Tool, reason: string | null, } | { "kind": "question", questions: Array<Question>, } | { "kind": "proposal", text: string, } | { "kind": "plan" });

export type RequestAnswer = { request: RequestId, answer: Answer, };

export type RequestId = string;

export type RequestList = Record<symbol, never>;

export type Requests = { requests: Array<Request>, };

export type Resolution = { "type": "answered", answer: Answer, } | { "type": "withdrawn" };

/**
 * A reviewer's judgement of one commit.
 */
export type Review = { verdict: Verdict, summary: string, findings: Array<Finding>, };

export type Reviewer = { engine: EngineId, session: SessionId, };

export type Role = { name: string, description: string, access: Access,
/**
 * The binding. Without one the role uses the default engine.
 */
engine: EngineId | null, model: string | null, effort: string | null, prompt: string, source: RoleSource, };

export type RoleBind = { role: string,
/**
 * Absent to remove the binding.
 */
engine?: EngineId | null,
/**
 * Absent for the engine's own default.
 */
model?: string | null,
/**
 * Where to look for the role besides the built-in ones and the user's.
 */
project?: string | null, };

export type RoleList = { project?: string | null, };

export type RoleSource = "built_in" | "user" | "project";

export type Roles = { roles: Array<Role>,
/**
 * The `default_engine` of `config.toml`.
 */
preferred_engine: EngineId | null,
/**
 * What a role without a binding uses: the preferred engine, or the first that is ready.
 */
default_engine: EngineId, };

/**
 * Something that a person has allowed for good.
 */
export type Rule = { "type": "commands", commands: Array<Array<string>>, } | { "type": "edits" } | { "type": "tool", name: string, } | { "type": "unguarded", engine: EngineId, };

export type RuleList = { project: string, };

export type RuleRemove = { rule: number, };

export type Rules = { rules: Array<KeptRule>, };

export type Run = { id: RunId, project: string, status: RunStatus,
/**
 * While planning, only its goal is filled in.
 */
plan: Plan,
/**
 * What keeps the plan from being confirmed.
 */
problems: Array<PlanProblem>,
/**
 * One for each of the plan's tasks, in the same order.
 */
tasks: Array<Task>,
/**
 * Holds one commit for each accepted task that changed something.
 */
branch: string,
/**
 * Where the run starts. It follows the checkout until the plan is confirmed.
 */
base: Base, tip: CommitId, approval: Approval, planner: Planner | null,
/**
 * The plan's checks on the base, absent until they have run. A failure is blamed on no task.
 */
base_checks: Array<Check> | null,
/**
 * The plan's checks on the tip. If one fails at the end, the run is at best `partial`.
 */
tip_checks: Array<Check>,
/**
 * The task whose candidate merge is being checked. They go one at a time.
 */
landing: TaskId | null,
/**
 * It was cancelled, and its engines and checks have not all ended yet.
 */
stopping: boolean,
/**
 * Present once no task can move.
 */
summary: Summary | null,
/**
 * Why the run as a whole failed, such as a planner's reply that is no plan.
 */
error: string | null, merge: Merge | null, created_at: number, started_at: number | null, ended_at: number | null, };

export type RunCancel = { run: RunId, };

export type RunCleanup = { run: RunId, dry_run?: boolean | null, };

export type RunConfirm = { run: RunId,
/**
 * The plan as the person saw it. The default is the saved draft.
 */
plan?: Plan | null, approval?: Approval | null, };

export type RunDiff = { run: RunId, task?: TaskId | null, };

export type RunDispatch = { project: string,
/**
 * The file's text.
 */
manifest: string, approval?: Approval | null, };

export type RunEdit = { run: RunId, plan: Plan, };

export type RunGet = { run: RunId, };

/**
 * A run as lists show it.
 */
export type RunHeadline = { id: RunId, project: string, goal: string, status: RunStatus, accepted: number, total: number, created_at: number, };

export type RunId = string;

export type RunMerge = { run: RunId, dry_run?: boolean | null, };

export type RunPlan = { project: string, goal: string,
/**
 * Overrides the planner's binding.
 */
engine?: EngineId | null, };

export type RunRetry = { run: RunId, task?: TaskId | null, };

export type RunStatus = "planning" | "confirming" | "running" | "accepted" | "partial" | "failed" | "cancelled" | "merged";

export type SecretSet = { engine: EngineId,
/**
 * The environment variable that the engine gets it in.
 */
name: string,
/**
 * Absent to remove it.
 */
value?: string | null, };

export type Session = { id: SessionId, project: string, engine: EngineId,
/**
 * Empty until the first prompt.
 */
title: string, role: string | null, access: Access, approval: Approval,
/**
 * Where the engine runs: the project, or a worktree of a run.
 */
workdir: string,
/**
 * The run that drives this session. People can watch it, answer it and stop it, but not prompt it.
 */
run: RunId | null,
/**
 * The session that this one was handed off or forked from.
 */
parent: SessionId | null,
/**
 * It began as a copy of its parent, and not from a brief of it.
 */
is_fork: boolean, status: SessionStatus,
/**
 * The last turn's, and absent while it runs.
 */
outcome: Outcome | null,
/**
 * Follow-ups. The first is sent when a turn completes; after any other outcome they wait.
 */
queue: Array<Queued>, context: Context | null, created_at: number, updated_at: number, model: string | null, effort: string | null, mode: string | null, };

export type SessionCreate = { project: string,
/**
 * The default is the role's binding, and then the default engine.
 */
engine?: EngineId | null, role?: string | null, approval?: Approval | null,
/**
 * Overrides the role's.
 */
tuning?: Tuning | null,
/**
 * Hands off from this session: the first prompt goes out behind a brief of it.
 */
parent?: SessionId | null, };

export type SessionExport = { session: SessionId, };

export type SessionFork = { session: SessionId, };

export type SessionGet = { session: SessionId,
/**
 * Only items below this position. The default is the last page.
 */
before?: number | null, };

export type SessionId = string;

export type SessionList = { project?: string | null,
/**
 * The last session of the page before.
 */
after?: SessionId | null, };

export type SessionQueue = { session: SessionId, prompt: string, images?: Array<ImageId> | null, };

export type SessionSend = { session: SessionId, prompt: string, images?: Array<ImageId> | null, };

export type SessionStatus = "idle" | "running" | "waiting";

export type SessionSteer = { session: SessionId, prompt: string, images?: Array<ImageId> | null, };

export type SessionStop = { session: SessionId, };

export type SessionUnqueue = { session: SessionId, queued: string, };

export type SessionUpdate = { session: SessionId, title?: string | null,
/**
 * It can change only between turns.
 */
approval?: Approval | null,
/**
 * Replaces the session's, whole. It can change only between turns.
 */
tuning?: Tuning | null, };

export type Sessions = { sessions: Array<Session>, has_older: boolean, };

export type Severity = "P0" | "P1" | "P2" | "P3" | "info";

export type Step = { text: string, status: StepStatus, };

export type StepStatus = "pending" | "active" | "done";

export type Summary = { session: SessionId | null,
/**
 * Markdown. Absent while the summarizer works, and if it failed.
 */
text: string | null, error: string | null, };

export type Task = { id: TaskId, status: TaskStatus, engine: EngineId, access: Access,
/**
 * The length of `history`.
 */
attempts: number, failure: FailureClass | null,
/**
 * Says why it failed and what to do.
 */
message: string | null, session: SessionId | null, worktree: string | null,
/**
 * Oldest first.
 */
history: Array<Attempt>, };

/**
 * Unique within one plan: letters, digits, `-` and `_`.
 */
export type TaskId = string;

export type TaskStatus = "waiting" | "running" | "blocked" | "checking" | "reviewing" | "stopping" | "accepted" | "partial" | "failed" | "skipped" | "cancelled";

export type Tool = { kind: ToolKind,
/**
 * The engine's own name for it.
 */
name: string,
/**
 * What it acts on: the exact command, the path, the pattern or the address.
 */
subject: string,
/**
 * The engine's arguments. Null where `subject` and `changes` already say it all.
 */
input: JsonValue, changes: Array<FileChange>, status: ToolStatus, exit_code: number | null, };

export type ToolKind = "read" | "edit" | "command" | "search" | "fetch" | "agent" | "other";

export type ToolStatus = "running" | "done" | "failed" | "denied" | "stopped";

export type Topic = { "topic": "overview", project: string | null, } | { "topic": "session", session: SessionId, } | { "topic": "run", run: RunId, };

export type TopicUnwatch = { topic: Topic, };

export type TopicWatch = { topic: Topic, };

/**
 * How a session's engine is set. What is absent is the engine's own default.
 */
export type Tuning = { model: string | null, effort: string | null, mode: string | null, };

/**
 * One prompt and its outcome.
 */
export type Turn = {
/**
 * From 1.
 */
number: number, started_at: number, ended_at: number | null, outcome: Outcome | null,
/**
 * Present exactly when the outcome is `failed`.
 */
failure: Failure | null, usage: Usage | null, };

/**
 * What one turn used: the sum over its model calls, those of its sub-agents included.
 */
export type Usage = {
/**
 * Cached tokens included.
 */
input_tokens: number,
/**
 * Reasoning included.
 */
output_tokens: number, cost_usd: number | null, };

export type Verdict = "pass" | "partial" | "rework" | "fail";

/**
 * What a worker left in its worktree.
 */
export type Work = { commit: CommitId,
/**
 * Changed since the attempt's base, relative to the project.
 */
files: Array<FileStat>,
/**
 * Those of the contract's expected files that are not in the commit.
 */
missing: Array<string>, report: Report, };
