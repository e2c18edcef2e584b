//! GitHub Copilot CLI, by the JSON-RPC protocol of its native server.

mod asks;
mod catalog;
mod enquiry;
mod errors;
mod form;
mod handshake;
pub(crate) mod history;
mod launch;
pub(crate) mod machine;
pub(crate) mod provider;

mod tools;
mod transcript;
mod turn;

use futures_util::FutureExt;
use semver::Version;
use troupe_protocol::Ability;

use crate::kind::Facts;
use crate::{Driver, Kind};

pub const COPILOT: Kind = Kind(&FACTS);
pub const KINDS: &[Kind] = &[COPILOT];

static FACTS: Facts = Facts {
    id: "copilot",
    name: "GitHub Copilot CLI",
    oldest: Some(Version::new(1, 0, 102)),
    install: "npm install -g @github/copilot",
    update: "npm install -g @github/copilot@latest",
    sign_in: "copilot login",
    diagnose: "copilot",
    bypasses: &["--allow-all", "--allow-tool", "--yolo", "autopilot", "--assisted-approval"],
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
    resume: &["--resume"],
    account: |spawn| enquiry::account(spawn).boxed(),
    start: |spawn, launch| Driver::new(COPILOT, launch::prepare(spawn, launch)),
    history: Some(|spawn| history::open(spawn).boxed()),
};
