//! Each method's parameters.

use std::path::PathBuf;

use crate::{
    Answer, Approval, EngineId, ImageId, Plan, Profile, RequestId, RunId, SessionId, TaskId, Topic, Tuning,
};

macro_rules! params {
    ($($item:item)*) => {
        wire! {$(#[ts(optional_fields = nullable)] $item)*}
    };
}

params! {
    pub struct AuthHello {
        pub credential: String,
    }

    pub struct AuthRedeem {
        pub code: String,
    }

    pub struct AuthLink {}

    pub struct HostStatusGet {}

    pub struct HostStay {}

    pub struct HostStop {}

    pub struct HostDoctor {
        pub depth: DoctorDepth,
    }

    pub struct TopicWatch {
        pub topic: Topic,
    }

    pub struct TopicUnwatch {
        pub topic: Topic,
    }

    pub struct ProjectAdd {
        /// Absolute, or starting with `~`.
        pub path: PathBuf,
    }

    pub struct ProjectRemove {
        pub path: PathBuf,
    }

    pub struct FolderList {
        /// Absolute, or starting with `~`. The default is the home folder.
        pub path: Option<PathBuf>,
    }

    pub struct RoleList {
        pub project: Option<PathBuf>,
    }

    pub struct RoleBind {
        pub role: String,
        /// Absent to remove the binding.
        pub engine: Option<EngineId>,
        /// Absent for the engine's own default.
        pub model: Option<String>,
        /// Where to look for the role besides the built-in ones and the user's.
        pub project: Option<PathBuf>,
    }

    pub struct EnginePrefer {
        /// The default engine. Absent to use the first that is ready.
        pub engine: Option<EngineId>,
    }

    pub struct EngineCatalog {
        pub engine: EngineId,
        pub project: PathBuf,
    }

    pub struct ProfileList {}

    pub struct ProfileSave {
        pub profile: Profile,
    }

    pub struct ProfileRemove {
        pub engine: EngineId,
    }

    pub struct SecretSet {
        pub engine: EngineId,
        /// The environment variable that the engine gets it in.
        pub name: String,
        /// Absent to remove it.
        pub value: Option<String>,
    }

    pub struct NativeList {
        pub project: PathBuf,
        /// The default is every engine that is ready and has the ability.
        pub engine: Option<EngineId>,
    }

    pub struct NativeImport {
        pub project: PathBuf,
        pub engine: Option<EngineId>,
        /// The engines' own ids. The default is all.
        pub ids: Option<Vec<String>>,
    }

    pub struct SessionList {
        pub project: Option<PathBuf>,
        /// The last session of the page before.
        pub after: Option<SessionId>,
    }

    pub struct SessionCreate {
        pub project: PathBuf,
        /// The default is the role's binding, and then the default engine.
        pub engine: Option<EngineId>,
        pub role: Option<String>,
        pub approval: Option<Approval>,
        /// Overrides the role's.
        pub tuning: Option<Tuning>,
        /// Hands off from this session: the first prompt goes out behind a brief of it.
        pub parent: Option<SessionId>,
    }

    pub struct SessionGet {
        pub session: SessionId,
        /// Only items below this position. The default is the last page.
        pub before: Option<u32>,
    }

    pub struct SessionSend {
        pub session: SessionId,
        pub prompt: String,
        pub images: Option<Vec<ImageId>>,
    }

    pub struct SessionQueue {
        pub session: SessionId,
        pub prompt: String,
        pub images: Option<Vec<ImageId>>,
    }

    pub struct SessionUnqueue {
        pub session: SessionId,
        pub queued: String,
    }

    pub struct SessionSteer {
        pub session: SessionId,
        pub prompt: String,
        pub images: Option<Vec<ImageId>>,
    }

    pub struct SessionFork {
        pub session: SessionId,
    }

    pub struct SessionExport {
        pub session: SessionId,
    }

    pub struct SessionStop {
        pub session: SessionId,
    }

    pub struct SessionUpdate {
        pub session: SessionId,
        pub title: Option<String>,
        /// It can change only between turns.
        pub approval: Option<Approval>,
        /// Replaces the session's, whole. It can change only between turns.
        pub tuning: Option<Tuning>,
    }

    pub struct ImagePut {
        /// Base64.
        pub data: String,
    }

    pub struct ImageGet {
        pub image: ImageId,
    }

    pub struct RuleList {
        pub project: PathBuf,
    }

    pub struct RuleRemove {
        pub rule: u64,
    }

    pub struct ItemText {
        pub session: SessionId,
        pub position: u32,
    }

    pub struct RequestList {}

    pub struct RequestAnswer {
        pub request: RequestId,
        pub answer: Answer,
    }

    pub struct PlanValidate {
        pub project: PathBuf,
        /// The file's text.
        pub manifest: String,
    }

    pub struct RunPlan {
        pub project: PathBuf,
        pub goal: String,
        /// Overrides the planner's binding.
        pub engine: Option<EngineId>,
    }

    pub struct RunDispatch {
        pub project: PathBuf,
        /// The file's text.
        pub manifest: String,
        pub approval: Option<Approval>,
    }

    pub struct RunGet {
        pub run: RunId,
    }

    pub struct RunEdit {
        pub run: RunId,
        pub plan: Plan,
    }

    pub struct RunConfirm {
        pub run: RunId,
        /// The plan as the person saw it. The default is the saved draft.
        pub plan: Option<Plan>,
        pub approval: Option<Approval>,
    }

    pub struct RunCancel {
        pub run: RunId,
    }

    pub struct RunRetry {
        pub run: RunId,
        pub task: Option<TaskId>,
    }

    pub struct RunDiff {
        pub run: RunId,
        pub task: Option<TaskId>,
    }

    pub struct RunMerge {
        pub run: RunId,
        pub dry_run: Option<bool>,
    }

    pub struct RunCleanup {
        pub run: RunId,
        pub dry_run: Option<bool>,
    }
}

wire! {
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum DoctorDepth {
        /// Trusts what is already known of the engines that were ready.
        Cached,
        Fresh,
        /// Also makes one small call to each ready engine's model.
        Probe,
    }
}
