//! The documents that people and engines write: a plan, a worker's report and a reviewer's verdict.

use schemars::JsonSchema;

use crate::{Access, EngineId, TaskId};

/// A program and its arguments. It never passes through a shell.
pub type Argv = Vec<String>;

wire! {
    /// A graph of tasks.
    #[derive(Default, JsonSchema)]
    #[serde(deny_unknown_fields)]
    pub struct Plan {
        /// For editors. It has no effect.
        #[serde(rename = "$schema", default, skip_serializing)]
        #[ts(skip)]
        pub schema: Option<String>,
        #[serde(default)]
        pub goal: String,
        /// Run on the base commit first, and then on each candidate merge.
        #[serde(default)]
        pub checks: Vec<Argv>,
        pub tasks: Vec<Contract>,
    }

    /// What one task must do, and what it is held to.
    #[derive(Default, JsonSchema)]
    #[serde(deny_unknown_fields)]
    pub struct Contract {
        pub id: TaskId,
        /// A short name. Without one, the objective's first line is shown.
        pub title: Option<String>,
        pub role: String,
        /// Overrides the role's binding.
        pub engine: Option<EngineId>,
        /// Overrides the role's access.
        pub access: Option<Access>,
        pub objective: String,
        #[serde(default)]
        pub depends_on: Vec<TaskId>,
        /// Guidance on where to look.
        #[serde(default)]
        pub allowed_reads: Vec<String>,
        /// Files, folders or globs. With none, the task may write anywhere in its worktree.
        #[serde(default)]
        pub allowed_writes: Vec<String>,
        #[serde(default)]
        pub forbidden_scope: Vec<String>,
        #[serde(default)]
        pub acceptance_criteria: Vec<String>,
        #[serde(default)]
        pub stop_conditions: Vec<String>,
        /// Must exist in the task's commit.
        #[serde(default)]
        pub expected_files: Vec<String>,
        /// Run by the host in the task's worktree.
        #[serde(default)]
        pub checks: Vec<Argv>,
        #[serde(default)]
        pub independent_review_required: bool,
        pub timeout_seconds: Option<u32>,
        #[serde(default)]
        pub may_split: bool,
        /// Leaves the checks to a dependant, for a change that takes several tasks.
        #[serde(default)]
        pub defer_checks: bool,
    }

    /// Why a plan cannot start.
    #[derive(thiserror::Error)]
    #[serde(tag = "problem", rename_all = "snake_case")]
    pub enum PlanProblem {
        #[error("The plan has no tasks. Add at least one.")]
        NoTasks,
        #[error("The plan has more than {limit} tasks. Split it into several runs.")]
        TooManyTasks { limit: u32 },
        #[error("The task id \"{task}\" cannot be used. Use 1 to 40 letters, digits, \"-\" or \"_\".")]
        BadId { task: TaskId },
        #[error("Two tasks have the id \"{task}\". Rename one.")]
        DuplicateId { task: TaskId },
        #[error("Task \"{task}\" has no objective. Say what it should do.")]
        NoObjective { task: TaskId },
        #[error("Task \"{task}\" has the unknown role \"{role}\". Use one of: {}.", known.join(", "))]
        UnknownRole { task: TaskId, role: String, known: Vec<String> },
        #[error("Task \"{task}\" names the unknown engine \"{engine}\". Use one of: {}.", known.join(", "))]
        UnknownEngine { task: TaskId, engine: EngineId, known: Vec<String> },
        #[error("Task \"{task}\" depends on \"{dependency}\", which is not in the plan. Correct or remove it.")]
        UnknownDependency { task: TaskId, dependency: TaskId },
        #[error("These tasks wait for each other in a cycle: {}. Remove one of the dependencies.", arrows(tasks))]
        Cycle { tasks: Vec<TaskId> },
        #[error("Task \"{task}\" has the path \"{path}\". Use a file, a folder or a glob inside the project.")]
        BadPath { task: TaskId, path: String },
        #[error("A check of {} is not a list of a program and its arguments, such as [\"npm\", \"test\"].", owner(task))]
        BadCheck { task: Option<TaskId> },
        #[error("Task \"{task}\" has a timeout of 0 seconds. Raise it or leave it out.")]
        ZeroTimeout { task: TaskId },
    }

    /// What a worker claims. The host decides by its own evidence.
    #[derive(Default, JsonSchema)]
    pub struct Report {
        pub status: ReportStatus,
        #[serde(default)]
        pub summary: String,
    }

    #[derive(Copy, Eq, Default, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum ReportStatus {
        #[default]
        Done,
        Blocked,
        Split,
    }

    /// A reviewer's judgement of one commit.
    #[derive(JsonSchema)]
    pub struct Review {
        pub verdict: Verdict,
        #[serde(default)]
        pub summary: String,
        #[serde(default)]
        pub findings: Vec<Finding>,
    }

    #[derive(Copy, Eq, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum Verdict {
        Pass,
        Partial,
        Rework,
        Fail,
    }

    #[derive(JsonSchema)]
    pub struct Finding {
        pub severity: Severity,
        pub claim: String,
        #[serde(default)]
        pub evidence: Vec<String>,
    }

    #[derive(Copy, Eq, JsonSchema)]
    pub enum Severity {
        P0,
        P1,
        P2,
        P3,
        #[serde(rename = "info")]
        Info,
    }
}

impl Contract {
    pub fn label(&self) -> &str {
        let title = self.title.as_deref().filter(|title| !title.trim().is_empty());
        title.unwrap_or(&self.objective).trim().lines().next().unwrap_or_default()
    }
}

fn arrows(cycle: &[TaskId]) -> String {
    cycle.iter().chain(cycle.first()).map(TaskId::as_str).collect::<Vec<_>>().join(" → ")
}

fn owner(task: &Option<TaskId>) -> String {
    task.as_ref().map_or("the plan".to_owned(), |task| format!("task \"{task}\""))
}
