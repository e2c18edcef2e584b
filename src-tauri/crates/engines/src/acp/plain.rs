//! Agents that are driven by the protocol alone: Antigravity, and any that the user configures.

use futures_util::FutureExt;
use semver::Version;
use troupe_process::Spawn;
use troupe_protocol::Ability;

use super::dialect::Dialect;
use super::enquiry::{Evidence, account};
use super::machine::Agent;
use crate::diff::read_from_disk;
use crate::kind::{Account, Facts};
use crate::machine::Prepared;
use crate::{Driver, Kind, Launch};

pub const ANTIGRAVITY: Kind = Kind(&ANTIGRAVITY_FACTS);
pub const ANY: Kind = Kind(&ANY_FACTS);

/// What the protocol carries. The handshake narrows it: an agent that keeps no sessions is never resumable,
/// and its catalog has only what it offers.
const ABILITIES: &[Ability] = &[
    Ability::Thinking,
    Ability::Diffs,
    Ability::Todos,
    Ability::PlanMode,
    Ability::Models,
    Ability::Effort,
    Ability::Commands,
    Ability::Images,
    Ability::Resume,
    Ability::Tokens,
    Ability::Context,
];

/// Only opening a session shows whether such an agent is signed in, and that may start its hooks.
const ANSWERS: Evidence = Evidence::Greeting(|_| Account::SignedIn(None));

static ANTIGRAVITY_FACTS: Facts = Facts {
    id: "agy",
    name: "Antigravity",
    oldest: Some(Version::new(1, 5, 4)),
    install: "",
    update: "",
    sign_in: "agy acp --login",
    diagnose: "agy",
    bypasses: &["dangerously-skip-permissions"],
    abilities: ABILITIES,
    resume: &["--conversation"],
    account: |spawn| account(ANTIGRAVITY, serving(spawn), ANSWERS).boxed(),
    start: |spawn, launch| start(ANTIGRAVITY, serving(spawn), launch),
    history: None,
};

static ANY_FACTS: Facts = Facts {
    id: "acp",
    name: "The ACP agent",
    oldest: None,
    install: "",
    update: "",
    sign_in: "",
    diagnose: "",
    bypasses: &["dangerously-", "--yolo", "--allow-all", "--always-approve"],
    abilities: ABILITIES,
    resume: &[],
    account: |spawn| account(ANY, spawn, ANSWERS).boxed(),
    start: |spawn, launch| start(ANY, spawn, launch),
    history: None,
};

pub struct Plain(pub Kind);

impl Dialect for Plain {
    fn kind(&self) -> Kind {
        self.0
    }
}

fn serving(mut spawn: Spawn) -> Spawn {
    spawn.args.push("acp".into());
    spawn
}

fn start(kind: Kind, spawn: Spawn, launch: Launch) -> Driver {
    let prepared: Prepared = (spawn, Box::new(Agent::new(Plain(kind), launch, read_from_disk)));
    Driver::new(kind, async { Ok(prepared) })
}
