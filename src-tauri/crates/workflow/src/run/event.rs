//! The entries of a run's log. They are stored as JSON, so a name here never changes without a migration.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use troupe_protocol::{
    Access, Approval, Base, Candidate, Check, CommitId, EngineId, Merge, Plan, PlanProblem, Rejection,
    Review, Reviewer, RunId, RunStatus, SessionId, TaskId, TaskStatus, Work,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunEvent {
    Created(Creation),
    PlannerStarted {
        session: SessionId,
    },
    PlanningFailed {
        error: String,
        reply: Option<String>,
    },
    PlanningRetried,
    Drafted(Draft),
    Confirmed {
        base: Base,
        approval: Approval,
    },
    BaseChecked {
        checks: Vec<Check>,
    },
    AttemptStarted {
        task: TaskId,
        base: CommitId,
        reworks: u32,
    },
    /// Belongs to the task's last attempt.
    Recorded {
        task: TaskId,
        evidence: Evidence,
    },
    LandingStarted {
        task: TaskId,
    },
    TaskAccepted {
        task: TaskId,
    },
    TaskEnded {
        task: TaskId,
        status: TaskStatus,
        rejection: Option<Rejection>,
    },
    Retried {
        tasks: Vec<TaskId>,
    },
    SummaryWanted,
    SummarizerStarted {
        session: SessionId,
    },
    Summarized {
        text: Option<String>,
        error: Option<String>,
    },
    CancelRequested,
    Ended {
        status: RunStatus,
    },
    Merged(Merge),
    WorktreesRemoved,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Creation {
    pub id: RunId,
    pub project: PathBuf,
    pub goal: String,
    pub base: Base,
    /// Absent when the plan comes from a file.
    pub planner: Option<EngineId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub plan: Plan,
    pub problems: Vec<PlanProblem>,
    /// One for each task, in order.
    pub assignments: Vec<Assignment>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    pub engine: EngineId,
    pub access: Access,
}

/// What the host saw of one attempt.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    WorkerStarted {
        session: SessionId,
        worktree: PathBuf,
    },
    /// A request waits for a person.
    Blocked,
    Unblocked,
    Worked(Work),
    Checked(Vec<Check>),
    ReviewerStarted(Reviewer),
    Reviewed(Review),
    Integrated(Candidate),
    Rejected(Rejection),
    /// A person stopped its session.
    Stopped,
}
