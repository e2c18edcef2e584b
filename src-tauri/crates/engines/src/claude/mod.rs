//! Claude Code, by the `stream-json` protocol of `claude -p`.

mod account;
mod asks;
mod catalog;
mod files;
mod handshake;
mod history;
mod launch;
pub(crate) mod machine;
mod outcome;
mod placeholders;
mod tools;
mod transcript;
mod usage;

use semver::Version;
use troupe_process::Spawn;
use troupe_protocol::Ability;

use crate::kind::Facts;
use crate::start::OwnSandbox;
use crate::{Driver, Kind, Launch};
pub use launch::prepare;
pub use placeholders::remove_placeholders;

pub const CLAUDE: Kind = Kind(&FACTS);
pub const KINDS: &[Kind] = &[CLAUDE];

static FACTS: Facts = Facts {
    id: "claude",
    name: "Claude Code",
    oldest: Some(Version::new(2, 1, 300)),
    install: "npm install -g @anthropic-ai/claude-code",
    update: "claude update",
    sign_in: "claude auth login",
    diagnose: "claude doctor",
    bypasses: &["dangerously-skip-permissions", "bypassPermissions"],
    abilities: &[
        Ability::Thinking,
        Ability::Diffs,
        Ability::ExitCodes,
        Ability::SubAgents,
        Ability::Todos,
        Ability::PlanMode,
        Ability::Questions,
        Ability::Models,
        Ability::Effort,
        Ability::Commands,
        Ability::Images,
        Ability::Steering,
        Ability::Compaction,
        Ability::Resume,
        Ability::Fork,
        Ability::Tokens,
        Ability::Cost,
        Ability::Context,
        Ability::Limits,
        Ability::Import,
        Ability::ReadOnlyUnfenced,
    ],
    resume: &["--resume"],
    account: account::enquire,
    start,
    history: Some(history::open),
};

fn start(spawn: Spawn, launch: Launch) -> Driver {
    Driver::new(CLAUDE, async {
        let own_sandbox = OwnSandbox::of(&spawn).await;
        Ok(prepare(spawn, launch, own_sandbox))
    })
}
