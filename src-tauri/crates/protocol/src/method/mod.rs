//! The method table. Dispatch, the typed Rust client and the TypeScript types all come from it.

mod params;
mod results;
mod table;

pub use params::*;
pub use results::*;
pub use table::{Handle, Method, MethodVisitor, Right};

use crate::{Catalog, Doctor, ImageId, Page, Plan, Project, Run, Session, Turn};

table::methods! {
    /// Presents a credential. Every other method but `auth/redeem` is refused before it.
    "auth/hello" None AuthHello -> HostStatus;
    /// Trades a link's single-use code for a browser's own credential.
    "auth/redeem" None AuthRedeem -> Credential;
    /// Makes a single-use link to the UI.
    "auth/link" Person AuthLink -> Link;

    "host/status" Engine HostStatusGet -> HostStatus;
    /// Keeps a host that was started on demand from exiting when idle.
    "host/stay" Person HostStay -> HostStatus;
    "host/stop" Person HostStop -> HostStatus;
    "host/doctor" Person HostDoctor -> Doctor;

    /// Starts a stream of `event` notifications. The first is a snapshot. The overview is for people only.
    "topic/watch" Engine TopicWatch -> ();
    "topic/unwatch" Engine TopicUnwatch -> ();

    "project/add" Person ProjectAdd -> Project;
    /// Takes a project off the list. Its files, sessions and runs stay, and return when it is added again.
    "project/remove" Person ProjectRemove -> ();
    "folder/list" Person FolderList -> Folders;

    "role/list" Engine RoleList -> Roles;
    "role/bind" Person RoleBind -> ();
    "engine/prefer" Person EnginePrefer -> ();
    /// Asks the engine, which takes as long as starting it, unless it has told already.
    "engine/catalog" Person EngineCatalog -> Catalog;
    /// One for each built-in engine, and then the user's own.
    "profile/list" Person ProfileList -> Profiles;
    "profile/save" Person ProfileSave -> ();
    /// Removes its table and its secrets. A built-in engine returns to its defaults.
    "profile/remove" Person ProfileRemove -> ();
    /// Stores a value in the keyring, and lists its name in the engine's `secrets`. No method reads it back.
    "secret/set" Person SecretSet -> ();

    /// The project's sessions in the engines' own histories, newest first.
    "native/list" Person NativeList -> NativeSessions;
    /// Copies them in, passing over those that are here already.
    "native/import" Person NativeImport -> Imported;

    /// Sessions that no run drives, last used first.
    "session/list" Person SessionList -> Sessions;
    "session/create" Person SessionCreate -> Session;
    "session/get" Engine SessionGet -> Page;
    /// Stores the prompt and starts a turn. An engine that is not ready fails the turn, not the call.
    "session/send" Person SessionSend -> Turn;
    /// Sends it when the turn has completed, or at once if none runs.
    "session/queue" Person SessionQueue -> ();
    "session/unqueue" Person SessionUnqueue -> ();
    /// Adds it to the turn that runs. Where the engine cannot take it, it is queued.
    "session/steer" Person SessionSteer -> ();
    /// A copy that goes its own way from here, between turns.
    "session/fork" Person SessionFork -> Session;
    /// Ends the engine's process, and gives the command that resumes the session in the engine's own CLI.
    "session/export" Person SessionExport -> NativeCommand;
    /// Returns once the turn has ended.
    "session/stop" Person SessionStop -> ();
    "session/update" Person SessionUpdate -> Session;
    "item/text" Engine ItemText -> String;
    /// PNG, JPEG, GIF or WebP, of at most 8 MiB.
    "image/put" Person ImagePut -> ImageId;
    "image/get" Person ImageGet -> Image;

    "request/list" Person RequestList -> Requests;
    /// The first answer wins; a later one gets `not_found`.
    "request/answer" Person RequestAnswer -> ();
    /// What is always allowed in a project, its sessions and its runs.
    "rule/list" Person RuleList -> Rules;
    "rule/remove" Person RuleRemove -> ();

    /// Reads a manifest and returns it as a plan, or an error that lists every problem.
    "plan/validate" Engine PlanValidate -> Plan;
    /// Has the planner draft a run. It returns at once, as `planning`.
    "run/plan" Person RunPlan -> Run;
    /// Starts a run from a manifest, which counts as its confirmation.
    "run/dispatch" Person RunDispatch -> Run;
    "run/get" Engine RunGet -> Run;
    /// Saves the draft of a `confirming` run, even one with problems.
    "run/edit" Person RunEdit -> Run;
    "run/confirm" Person RunConfirm -> Run;
    /// Returns once everything in the run has stopped.
    "run/cancel" Person RunCancel -> Run;
    /// Tries again what did not succeed: the planner, one task, or every such task.
    "run/retry" Person RunRetry -> Run;
    /// The accepted work, or one task's last commit.
    "run/diff" Engine RunDiff -> Changes;
    "run/merge" Person RunMerge -> Merged;
    /// Removes the run's worktrees, after saving whatever in them is uncommitted.
    "run/cleanup" Person RunCleanup -> Cleaned;
}
