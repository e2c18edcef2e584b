//! The calls with which every exchange with Codex begins.

use serde_json::{Value, json};

pub const INITIALIZE: &str = "initialize";
pub const READ_ACCOUNT: &str = "account/read";

/// The parameters of [`INITIALIZE`]. Plan mode and ending a turn's commands are part of the experimental API.
pub fn greeting() -> Value {
    let client = json!({ "name": "troupe", "title": "Troupe", "version": troupe_protocol::VERSION });
    json!({ "clientInfo": client, "capabilities": { "experimentalApi": true } })
}

/// Follows the reply to [`INITIALIZE`].
pub fn initialized() -> Value {
    json!({ "method": "initialized" })
}
