//! Claude Code, by the `stream-json` protocol of `claude -p`.

mod asks;
mod launch;
pub(crate) mod machine;
mod placeholders;
mod tools;
mod transcript;

use futures_util::FutureExt;
use futures_util::TryFutureExt;
use semver::Version;
use serde_json::Value;
use troupe_process::Spawn;

use crate::inspect::LIMIT;
use crate::kind::{Account, Facts};
use crate::start::OwnSandbox;
use crate::{Driver, Kind};
pub use launch::prepare;
pub use placeholders::remove_placeholders;

pub const KIND: Kind = Kind(&FACTS);
pub const KINDS: &[Kind] = &[KIND];

static FACTS: Facts = Facts {
    id: "claude",
    name: "Claude Code",
    oldest: Some(Version::new(2, 1, 300)),
    install: "npm install -g @anthropic-ai/claude-code",
    update: "claude update",
    sign_in: "claude auth login",
    diagnose: "claude doctor",
    bypasses: &["dangerously-skip-permissions", "bypassPermissions"],
    abilities: &[],
    resume: &["--resume"],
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

/// Only a plain "no" counts. Behind a wrapper that lacks this command, the first turn will tell.
pub async fn is_signed_out(mut spawn: Spawn) -> Result<bool, String> {
    spawn.args.extend(["auth", "status", "--json"].map(Into::into));
    let output =
        spawn.run(LIMIT).await.map_err(|error| format!("Claude Code does not start: {error}."))?.output;

    let mut objects = output.match_indices('{').filter_map(|(start, _)| {
        serde_json::Deserializer::from_str(&output[start..]).into_iter::<Value>().next()?.ok()
    });
    Ok(objects.any(|status| status["loggedIn"] == false))
}
