//! Gemini CLI, by `gemini --acp`.

pub(super) mod dialect;
pub(super) mod history;
pub(super) mod home;
mod launch;

use futures_util::FutureExt;
use semver::Version;
use troupe_protocol::Ability;

use crate::kind::Facts;
use crate::{Driver, Kind};

pub const KIND: Kind = Kind(&FACTS);

static FACTS: Facts = Facts {
    id: "gemini",
    name: "Gemini CLI",
    oldest: Some(Version::new(0, 72, 0)),
    install: "npm install -g @google/gemini-cli",
    update: "npm install -g @google/gemini-cli@latest",
    sign_in: "gemini",
    diagnose: "gemini --debug",
    bypasses: &["--yolo", "--approval-mode", "--admin-policy"],
    abilities: &[
        Ability::Thinking,
        Ability::Diffs,
        Ability::PlanMode,
        Ability::Models,
        Ability::Commands,
        Ability::Images,
        Ability::Resume,
        Ability::Tokens,
        Ability::Context,
        Ability::Import,
        Ability::ReadOnlyUnfenced,
    ],
    resume: &["--resume"],
    account: |spawn| launch::account(spawn).boxed(),
    start: |spawn, launch| Driver::new(KIND, async { launch::prepare(spawn, launch) }),
    history: Some(|spawn| history::open(spawn).boxed()),
};
