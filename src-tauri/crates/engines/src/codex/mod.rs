//! Codex, by the JSON-RPC protocol of `codex app-server`.

mod account;
mod asks;
mod errors;
mod items;
mod launch;
mod machine;
mod rpc;
mod transcript;

use semver::Version;

use crate::kind::Facts;
pub use account::is_signed_out;
pub use launch::prepare;

pub static FACTS: Facts = Facts {
    id: "codex",
    name: "Codex",
    oldest: Version::new(0, 150, 0),
    install: "npm install -g @openai/codex",
    update: "npm install -g @openai/codex@latest",
    sign_in: "codex login",
    diagnose: "codex doctor",
    bypasses: &["dangerously-bypass", "--yolo"],
};
