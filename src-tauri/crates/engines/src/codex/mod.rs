//! Codex, by the JSON-RPC protocol of `codex app-server`.

mod account;
mod asks;
mod catalog;
mod client;
mod errors;
mod history;
mod items;
mod launch;
mod machine;
mod reading;
mod rpc;
mod setup;
mod transcript;
mod turn;
mod usage;

use semver::Version;
use troupe_process::Spawn;
use troupe_protocol::Ability;

use crate::kind::Facts;
use crate::start::OwnSandbox;
use crate::{Driver, Kind, Launch};
pub use launch::prepare;

pub const CODEX: Kind = Kind(&FACTS);
pub const KINDS: &[Kind] = &[CODEX];

static FACTS: Facts = Facts {
    id: "codex",
    name: "Codex",
    oldest: Some(Version::new(0, 150, 0)),
    install: "npm install -g @openai/codex",
    update: "npm install -g @openai/codex@latest",
    sign_in: "codex login",
    diagnose: "codex doctor",
    bypasses: &["dangerously-bypass", "--yolo"],
    abilities: &[
        Ability::Thinking,
        Ability::Diffs,
        Ability::LiveOutput,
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
        Ability::Context,
        Ability::Limits,
        Ability::Import,
        Ability::ReadOnlyUnfenced,
    ],
    resume: &["resume"],
    account: account::enquire,
    start,
    history: Some(history::open),
};

fn start(spawn: Spawn, launch: Launch) -> Driver {
    Driver::new(CODEX, async {
        let own_sandbox = OwnSandbox::of(&spawn).await;
        Ok(prepare(spawn, launch, own_sandbox))
    })
}
