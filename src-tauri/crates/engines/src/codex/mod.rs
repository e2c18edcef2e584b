//! Codex, by the JSON-RPC protocol of `codex app-server`.

mod account;
mod asks;
mod errors;
mod items;
mod launch;
mod machine;
mod rpc;
mod transcript;

use futures_util::FutureExt;
use futures_util::TryFutureExt;
use semver::Version;

use crate::kind::{Account, Facts};
use crate::start::OwnSandbox;
use crate::{Driver, Kind};
pub use account::is_signed_out;
pub use launch::prepare;

pub const KIND: Kind = Kind(&FACTS);
pub const KINDS: &[Kind] = &[KIND];

static FACTS: Facts = Facts {
    id: "codex",
    name: "Codex",
    oldest: Some(Version::new(0, 150, 0)),
    install: "npm install -g @openai/codex",
    update: "npm install -g @openai/codex@latest",
    sign_in: "codex login",
    diagnose: "codex doctor",
    bypasses: &["dangerously-bypass", "--yolo"],
    abilities: &[],
    resume: &["resume"],
    account: |spawn| {
        is_signed_out(spawn)
            .map_ok(|out| if out { Account::SignedOut } else { Account::SignedIn(None) })
            .boxed()
    },
    start: |spawn, launch| {
        Driver::new(KIND, async move {
            let sandbox = OwnSandbox::of(&spawn).await;
            Ok(prepare(spawn, launch, sandbox))
        })
    },
    history: None,
};
