//! OpenCode, by the HTTP calls and the event stream of `opencode serve`.

mod account;
mod asks;
mod errors;
mod history;
mod launch;
mod link;
mod machine;
mod offer;
mod server;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;
mod turn;

use futures_util::FutureExt;
use semver::Version;
use troupe_protocol::Ability;

use crate::kind::Facts;
use crate::{Driver, Kind};

const KIND: Kind = Kind(&FACTS);
pub const KINDS: &[Kind] = &[KIND];

static FACTS: Facts = Facts {
    id: "opencode",
    name: "OpenCode",
    oldest: Some(Version::new(1, 19, 5)),
    install: "npm install -g opencode-ai",
    update: "opencode upgrade",
    sign_in: "opencode auth login",
    diagnose: "opencode debug config",
    bypasses: &["dangerously-skip-permissions", "--yolo", "--auto"],
    // Not `ReadOnlyUnfenced`: at the first prompt it imports a repository's plugins, whatever its switches say.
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
        Ability::Cost,
        Ability::Context,
        Ability::Import,
    ],
    resume: &["--session"],
    account: |spawn| account::account(spawn).boxed(),
    start: |spawn, launch| {
        Driver::spawn(|commands, updates| link::converse(spawn, launch, commands, updates))
    },
    history: Some(|spawn| history::open(spawn).boxed()),
};
