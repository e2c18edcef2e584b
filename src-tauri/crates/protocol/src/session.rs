//! Sessions and their turns.

use std::path::PathBuf;

use crate::{Access, Approval, EngineId, ImageId, Item, RunId, SessionId, Timestamp, Tuning};

wire! {
    pub struct Session {
        pub id: SessionId,
        pub project: PathBuf,
        pub engine: EngineId,
        /// Empty until the first prompt.
        pub title: String,
        pub role: Option<String>,
        #[serde(flatten)]
        pub tuning: Tuning,
        pub access: Access,
        pub approval: Approval,
        /// Where the engine runs: the project, or a worktree of a run.
        pub workdir: PathBuf,
        /// The run that drives this session. People can watch it, answer it and stop it, but not prompt it.
        pub run: Option<RunId>,
        /// The session that this one was handed off or forked from.
        pub parent: Option<SessionId>,
        /// It began as a copy of its parent, and not from a brief of it.
        pub is_fork: bool,
        pub status: SessionStatus,
        /// The last turn's, and absent while it runs.
        pub outcome: Option<Outcome>,
        /// Follow-ups. The first is sent when a turn completes; after any other outcome they wait.
        pub queue: Vec<Queued>,
        pub context: Option<Context>,
        pub created_at: Timestamp,
        pub updated_at: Timestamp,
    }

    pub struct Queued {
        pub id: String,
        pub prompt: String,
        pub images: Vec<ImageId>,
    }

    /// How full the model's context was at its last call, in tokens.
    #[derive(Copy)]
    pub struct Context {
        pub used: u64,
        pub window: Option<u64>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum SessionStatus {
        Idle,
        Running,
        /// A request waits for a person.
        Waiting,
    }

    /// One prompt and its outcome.
    pub struct Turn {
        /// From 1.
        pub number: u32,
        pub started_at: Timestamp,
        pub ended_at: Option<Timestamp>,
        pub outcome: Option<Outcome>,
        /// Present exactly when the outcome is `failed`.
        pub failure: Option<Failure>,
        pub usage: Option<Usage>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Outcome {
        Completed,
        Failed,
        /// Somebody stopped it.
        Cancelled,
        /// The host ended while it ran.
        Interrupted,
    }

    pub struct Failure {
        pub cause: Cause,
        /// Says what happened and what to do, in English.
        pub message: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Cause {
        /// The engine is not installed.
        Missing,
        /// The engine is too old, turned off or does not start.
        Unusable,
        SignedOut,
        /// The provider refused the credential.
        Auth,
        RateLimit,
        UsageLimit,
        Network,
        /// Any other error of the model's provider, or a stop reason that is not understood.
        Provider,
        /// The engine's process ended.
        Crashed,
        /// The engine no longer has this conversation.
        Resume,
        Stalled,
    }

    /// What one turn used: the sum over its model calls, those of its sub-agents included.
    #[derive(Copy, Default)]
    pub struct Usage {
        /// Cached tokens included.
        pub input_tokens: u64,
        /// Reasoning included.
        pub output_tokens: u64,
        pub cost_usd: Option<f64>,
    }

    /// Consecutive items of a session, oldest first, with the turns that they belong to.
    pub struct Page {
        pub session: Session,
        pub items: Vec<Item>,
        pub turns: Vec<Turn>,
        pub has_older: bool,
    }
}

impl Failure {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into() }
    }
}
