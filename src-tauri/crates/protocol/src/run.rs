//! Runs: one execution of a plan, with the evidence that the host gathered.

use std::path::PathBuf;

use crate::{
    Access, Approval, Argv, CommitId, EngineId, Plan, PlanProblem, Report, Review, RunId, SessionId, TaskId,
    Timestamp,
};

wire! {
    pub struct Run {
        pub id: RunId,
        pub project: PathBuf,
        pub status: RunStatus,
        /// While planning, only its goal is filled in.
        pub plan: Plan,
        /// What keeps the plan from being confirmed.
        pub problems: Vec<PlanProblem>,
        /// One for each of the plan's tasks, in the same order.
        pub tasks: Vec<Task>,
        /// Holds one commit for each accepted task that changed something.
        pub branch: String,
        /// Where the run starts. It follows the checkout until the plan is confirmed.
        pub base: Base,
        pub tip: CommitId,
        pub approval: Approval,
        pub planner: Option<Planner>,
        /// The plan's checks on the base, absent until they have run. A failure is blamed on no task.
        pub base_checks: Option<Vec<Check>>,
        /// The plan's checks on the tip. If one fails at the end, the run is at best `partial`.
        pub tip_checks: Vec<Check>,
        /// The task whose candidate merge is being checked. They go one at a time.
        pub landing: Option<TaskId>,
        /// It was cancelled, and its engines and checks have not all ended yet.
        pub stopping: bool,
        /// Present once no task can move.
        pub summary: Option<Summary>,
        /// Why the run as a whole failed, such as a planner's reply that is no plan.
        pub error: Option<String>,
        pub merge: Option<Merge>,
        pub created_at: Timestamp,
        pub started_at: Option<Timestamp>,
        pub ended_at: Option<Timestamp>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum RunStatus {
        Planning,
        Confirming,
        Running,
        Accepted,
        /// Some work was accepted, but not all of it, or the plan's checks fail on the result.
        Partial,
        Failed,
        Cancelled,
        Merged,
    }

    pub struct Base {
        pub commit: CommitId,
        /// Absent on a detached HEAD.
        pub branch: Option<String>,
        /// The checkout has uncommitted changes, which the run does not see.
        pub dirty: bool,
    }

    pub struct Planner {
        pub engine: EngineId,
        pub session: Option<SessionId>,
        /// Its last reply, kept when that was no plan.
        pub reply: Option<String>,
    }

    #[derive(Default)]
    pub struct Summary {
        pub session: Option<SessionId>,
        /// Markdown. Absent while the summarizer works, and if it failed.
        pub text: Option<String>,
        pub error: Option<String>,
    }

    pub struct Merge {
        pub branch: Option<String>,
        pub commit: CommitId,
    }

    pub struct Task {
        pub id: TaskId,
        pub status: TaskStatus,
        pub engine: EngineId,
        pub access: Access,
        /// The length of `history`.
        pub attempts: u32,
        pub failure: Option<FailureClass>,
        /// Says why it failed and what to do.
        pub message: Option<String>,
        pub session: Option<SessionId>,
        pub worktree: Option<PathBuf>,
        /// Oldest first.
        pub history: Vec<Attempt>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum TaskStatus {
        Waiting,
        Running,
        /// Its session has a request that waits for a person.
        Blocked,
        Checking,
        Reviewing,
        Stopping,
        Accepted,
        /// The reviewer passed only part of it, so it did not land.
        Partial,
        Failed,
        Skipped,
        Cancelled,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum FailureClass {
        Contract,
        Scope,
        Check,
        Review,
        Evidence,
        Conflict,
        Dependency,
        Permission,
        Limit,
        Stalled,
        Infrastructure,
    }

    /// One try at a task. Its evidence fills in from top to bottom.
    #[derive(Default)]
    pub struct Attempt {
        /// From 1.
        pub number: u32,
        /// How many automatic reworks led to it. It is 0 for the first attempt and for a person's retry.
        pub reworks: u32,
        /// The commit of the run's branch that it builds on.
        pub base: CommitId,
        pub started_at: Timestamp,
        pub ended_at: Option<Timestamp>,
        pub work: Option<Work>,
        pub checks: Option<Vec<Check>>,
        pub reviewer: Option<Reviewer>,
        pub review: Option<Review>,
        pub candidate: Option<Candidate>,
        pub rejection: Option<Rejection>,
    }

    /// What a worker left in its worktree.
    pub struct Work {
        pub commit: CommitId,
        /// Changed since the attempt's base, relative to the project.
        pub files: Vec<FileStat>,
        /// Those of the contract's expected files that are not in the commit.
        pub missing: Vec<String>,
        pub report: Report,
    }

    pub struct FileStat {
        pub path: String,
        pub added: u32,
        pub removed: u32,
    }

    /// A command that the host ran.
    pub struct Check {
        pub command: Argv,
        /// Absent if it did not start, timed out or was killed.
        pub exit_code: Option<i32>,
        pub duration_ms: u64,
        /// The end of what it printed.
        pub output: String,
    }

    pub struct Reviewer {
        pub engine: EngineId,
        pub session: SessionId,
    }

    /// The work merged with the run's branch, and the plan's checks on that.
    pub struct Candidate {
        pub commit: CommitId,
        pub checks: Vec<Check>,
    }

    pub struct Rejection {
        pub class: FailureClass,
        pub message: String,
    }

    /// A run as lists show it.
    pub struct RunHeadline {
        pub id: RunId,
        pub project: PathBuf,
        pub goal: String,
        pub status: RunStatus,
        pub accepted: u32,
        pub total: u32,
        pub created_at: Timestamp,
    }
}

impl Run {
    pub fn headline(&self) -> RunHeadline {
        RunHeadline {
            id: self.id.clone(),
            project: self.project.clone(),
            goal: self.plan.goal.clone(),
            status: self.status,
            accepted: self.tasks.iter().filter(|task| task.status == TaskStatus::Accepted).count() as u32,
            total: self.tasks.len() as u32,
            created_at: self.created_at,
        }
    }
}

impl RunStatus {
    /// The host is at work on it.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Planning | Self::Running)
    }
}

impl TaskStatus {
    pub fn is_final(self) -> bool {
        matches!(self, Self::Accepted | Self::Partial | Self::Failed | Self::Skipped | Self::Cancelled)
    }
}

impl Attempt {
    /// The task's checks, and then the plan's on its candidate merge.
    pub fn all_checks(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().flatten().chain(self.candidate.iter().flat_map(|candidate| &candidate.checks))
    }
}

impl Check {
    pub fn passed(&self) -> bool {
        self.exit_code == Some(0)
    }
}

impl Rejection {
    pub fn new(class: FailureClass, message: impl Into<String>) -> Self {
        Self { class, message: message.into() }
    }
}
