//! What the host found on this machine.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::{EngineId, Failure, SessionId, Timestamp};

wire! {
    pub struct Doctor {
        pub engines: Vec<Engine>,
        pub git: Prerequisite,
        /// The operating system's confinement for read-only roles and for everything in a run.
        pub fence: Prerequisite,
        /// The system's store for secret values. Absent unless the doctor was asked afresh.
        pub keyring: Option<Prerequisite>,
    }

    pub struct Engine {
        pub id: EngineId,
        /// As its makers write it: "Claude Code".
        pub name: String,
        /// The built-in engine that this one is, or is a profile of; or `acp` for any other ACP agent.
        pub base: EngineId,
        pub status: EngineStatus,
        pub abilities: Vec<Ability>,
        pub version: Option<String>,
        pub path: Option<PathBuf>,
        /// Every copy that was found, the one in use first.
        pub copies: Vec<EngineCopy>,
        /// Absent where the engine does not tell.
        pub billing: Option<Billing>,
        /// Why it is not ready.
        pub problem: Option<String>,
        /// The shell command that installs it, updates it or signs it in.
        pub remedy: Option<String>,
        /// Present only when a probe was asked for.
        pub probe: Option<Probe>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum EngineStatus {
        Ready,
        Missing,
        TooOld,
        SignedOut,
        Disabled,
        /// It is installed, but does not start or answer.
        Broken,
    }

    /// What an engine can do through its driver.
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Ability {
        Thinking,
        Diffs,
        /// A command's output arrives while it runs.
        LiveOutput,
        ExitCodes,
        /// Its own sub-agents' items arrive, nested.
        SubAgents,
        Todos,
        PlanMode,
        Questions,
        Models,
        Effort,
        /// Slash commands and skills.
        Commands,
        Images,
        /// A prompt can join the turn that runs. Queueing needs no ability.
        Steering,
        /// The prompt `/compact` shortens its context.
        Compaction,
        /// Without this, a restarted session goes on from a brief.
        Resume,
        /// Without this, a fork goes on from a brief.
        Fork,
        Tokens,
        Cost,
        Context,
        /// Subscription limits.
        Limits,
        /// Sessions made in its own CLI can be imported.
        Import,
        /// Its own switches keep a read-only role from writing, where there is no fence.
        ReadOnlyUnfenced,
    }

    pub struct EngineCopy {
        pub path: PathBuf,
        pub version: Option<String>,
    }

    /// What a turn would be charged to.
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Billing {
        Subscription,
        ApiKey,
        /// A relay, a cloud account or a local model.
        Provider,
    }

    /// One window of a subscription's allowance.
    pub struct Limit {
        /// The engine's own name for it, by which a later report replaces an earlier one.
        pub name: String,
        pub window_minutes: Option<u32>,
        pub used_percent: f64,
        pub resets_at: Option<Timestamp>,
    }

    pub struct EngineLimits {
        pub engine: EngineId,
        pub limits: Vec<Limit>,
    }

    /// An engine's table in `config.toml`.
    pub struct Profile {
        /// Lower-case letters, digits, `-` and `_`.
        pub id: EngineId,
        /// For an engine of the user's own: the built-in engine that drives it, or `acp`.
        pub base: Option<EngineId>,
        pub name: Option<String>,
        pub enabled: bool,
        pub command: Option<String>,
        pub args: Vec<String>,
        pub env: BTreeMap<String, String>,
        /// Variables whose values come from the keyring, or else from the host's environment.
        pub secrets: Vec<String>,
    }

    /// A session in an engine's own history.
    pub struct NativeSession {
        pub engine: EngineId,
        /// The engine's own id for it.
        pub id: String,
        pub title: String,
        pub updated_at: Timestamp,
        /// Present if Troupe made it or has imported it.
        pub session: Option<SessionId>,
    }

    /// The result of one small read-only call to the engine's model.
    pub struct Probe {
        pub duration_ms: u64,
        pub class: Option<ProbeClass>,
        pub failure: Option<Failure>,
    }

    /// Where a probe failed.
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ProbeClass {
        Auth,
        Network,
        /// The provider answered with an error, or with nothing.
        Output,
        Process,
        Timeout,
    }

    pub struct Prerequisite {
        pub available: bool,
        /// Its name and version, or why it is not available and what to do.
        pub detail: String,
    }
}
