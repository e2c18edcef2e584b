//! The method table. Dispatch, the typed Rust client and the TypeScript types all come from it.

mod params;
mod results;
mod table;

pub use params::*;
pub use results::*;
pub use table::{Handle, Method, MethodVisitor, Right};

use crate::{Doctor, Page, Plan, Project, Run, Session, Turn};

table::methods! {
    /// Presents a credential. Every other method but `auth/redeem` is refused before it.
    "auth/hello" None AuthHello -> HostStatus;
    /// Trades a link's single-use code for a browser's own credential.
    "auth/redeem" None AuthRedeem -> Credential;
    /// Makes a single-use link to the UI.
    "auth/link" Act AuthLink -> Link;

    "host/status" Read HostStatusGet -> HostStatus;
    /// Keeps a host that was started on demand from exiting when idle.
    "host/stay" Act HostStay -> HostStatus;
    "host/stop" Act HostStop -> HostStatus;
    "host/doctor" Read HostDoctor -> Doctor;

    /// Starts a stream of `event` notifications. The first is a snapshot.
    "topic/watch" Read TopicWatch -> ();
    "topic/unwatch" Read TopicUnwatch -> ();

    "project/add" Act ProjectAdd -> Project;
    /// Takes a project off the list. Its files, sessions and runs stay, and return when it is added again.
    "project/remove" Act ProjectRemove -> ();
    "folder/list" Act FolderList -> Folders;

    "role/list" Read RoleList -> Roles;
    "role/bind" Act RoleBind -> ();
    "engine/prefer" Act EnginePrefer -> ();

    /// Sessions that no run drives, last used first.
    "session/list" Read SessionList -> Sessions;
    "session/create" Act SessionCreate -> Session;
    "session/get" Read SessionGet -> Page;
    /// Stores the prompt and starts a turn. An engine that is not ready fails the turn, not the call.
    "session/send" Act SessionSend -> Turn;
    /// Returns once the turn has ended.
    "session/stop" Act SessionStop -> ();
    "session/update" Act SessionUpdate -> Session;
    "item/text" Read ItemText -> String;

    "request/list" Read RequestList -> Requests;
    /// The first answer wins; a later one gets `not_found`.
    "request/answer" Act RequestAnswer -> ();

    /// Reads a manifest and returns it as a plan, or an error that lists every problem.
    "plan/validate" Read PlanValidate -> Plan;
    /// Has the planner draft a run. It returns at once, as `planning`.
    "run/plan" Act RunPlan -> Run;
    /// Starts a run from a manifest, which counts as its confirmation.
    "run/dispatch" Act RunDispatch -> Run;
    "run/get" Read RunGet -> Run;
    /// Saves the draft of a `confirming` run, even one with problems.
    "run/edit" Act RunEdit -> Run;
    "run/confirm" Act RunConfirm -> Run;
    /// Returns once everything in the run has stopped.
    "run/cancel" Act RunCancel -> Run;
    /// Tries again what did not succeed: the planner, one task, or every such task.
    "run/retry" Act RunRetry -> Run;
    /// The accepted work, or one task's last commit.
    "run/diff" Read RunDiff -> Changes;
    "run/merge" Act RunMerge -> Merged;
    /// Removes the run's worktrees, after saving whatever in them is uncommitted.
    "run/cleanup" Act RunCleanup -> Cleaned;
}
