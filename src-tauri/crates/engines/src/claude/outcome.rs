//! How a `result` ends a turn.

use serde_json::Value;
use troupe_protocol::Cause;

use super::CLAUDE;
use crate::TurnEnd;
use crate::failure::{cause_of_status, failure};
use crate::json::Lenient;

/// Stands for the class of an API error after a slash command has failed, which a `result` does not show.
pub const FAILED_COMMAND: &str = "failed_command";

/// Claude reports API failures as `subtype: "success"`; only `terminal_reason` tells them apart.
pub fn outcome(result: &Value, error: &str) -> TurnEnd {
    let failed = |cause, detail: &str| TurnEnd::Failed(failure(CLAUDE, cause, detail));
    let (reason, stop) = (result["terminal_reason"].text(), result["stop_reason"].text());
    let is_success = result["subtype"] == "success" && result["is_error"] != true;

    match reason {
        "aborted_streaming" | "aborted_tools" => TurnEnd::Interrupted,
        "" if error == FAILED_COMMAND => failed(Cause::Provider, result["result"].text()),
        // A slash command that needs no model gives neither reason.
        "completed" | "" if is_success => match stop {
            "end_turn" | "stop_sequence" | "tool_use" | "" => TurnEnd::Completed,
            _ => failed(Cause::Provider, &format!("the model stopped with `{stop}`")),
        },
        "api_error" => {
            let said = result["result"].text();
            match (result["api_error"].text(), error, result["api_error_status"].as_u64()) {
                // Its own words here point to a slash command that only its terminal has.
                ("no_credential", ..) => failed(Cause::SignedOut, ""),
                ("usage_limit_reached", ..) | (_, "billing_error", _) => failed(Cause::UsageLimit, said),
                (_, "authentication_failed", _) => failed(Cause::Auth, said),
                (.., Some(status)) => failed(cause_of_status(status), said),
                _ if said.to_lowercase().contains("connect") => failed(Cause::Network, said),
                _ => failed(Cause::Provider, said),
            }
        }
        _ => {
            let reason = result["terminal_reason"].filled().unwrap_or(result["subtype"].text());
            failed(Cause::Provider, &format!("it stopped with `{reason}` {}", result["errors"].prose()))
        }
    }
}
