//! Grok Build, by `grok agent stdio` and its `_x.ai/*` extensions.

pub(super) mod dialect;
mod gate;
pub(super) mod history;
mod requests;
mod tools;
mod work;

use futures_util::FutureExt;
use semver::Version;
use serde_json::Value;
use troupe_process::Spawn;
use troupe_protocol::{Ability, Billing};

use super::enquiry::{Evidence, account};
use super::machine::Agent;
use super::session::project_instructions;
use crate::diff::read_from_disk;
use crate::json::Lenient;
use crate::kind::{Account, Facts};
use crate::machine::Prepared;
use crate::{Driver, Kind};

pub const KIND: Kind = Kind(&FACTS);

static FACTS: Facts = Facts {
    id: "grok",
    name: "Grok Build",
    oldest: Some(Version::new(1, 0, 41)),
    install: "npm install -g @xai-official/grok",
    update: "grok update",
    sign_in: "grok login",
    diagnose: "grok inspect",
    bypasses: &["--always-approve", "--yolo", "--permission-mode", "dangerously-"],
    // Not `ReadOnlyUnfenced`: no switch keeps the user's or a trusted project's hooks from running.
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
        Ability::Import,
    ],
    resume: &["--resume"],
    account: |spawn| account(KIND, serving(spawn), Evidence::Greeting(account_in)).boxed(),
    start: |spawn, launch| {
        let dialect = dialect::Grok::new(project_instructions(&launch.workdir, "AGENTS.md"));
        let agent = Agent::new(dialect, launch, read_from_disk);
        let prepared: Prepared = (serving(spawn), Box::new(agent));
        Driver::new(KIND, async { Ok(prepared) })
    },
    history: Some(|spawn| history::open(spawn).boxed()),
};

fn serving(mut spawn: Spawn) -> Spawn {
    // A leader is a shared process, which would be outside the fence and outlive the host.
    spawn.args.extend(["agent", "--no-leader", "stdio"].map(Into::into));
    spawn.environment = spawn.environment.with("GROK_ASK_USER_QUESTION_TIMEOUT_ENABLED", "0");
    spawn
}

fn account_in(greeting: &Value) -> Account {
    match greeting["_meta"]["defaultAuthMethodId"].text() {
        "" => Account::SignedOut,
        "xai.api_key" => Account::SignedIn(Some(Billing::ApiKey)),
        _ => Account::SignedIn(Some(Billing::Subscription)),
    }
}
