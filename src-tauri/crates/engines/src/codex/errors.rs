//! Codex's errors as typed failures.

use serde_json::Value;
use troupe_protocol::{Cause, Failure};

use super::CODEX;
use crate::failure::{cause_of_status, failure};
use crate::json::Lenient;

pub fn turn_failure(error: &Value) -> Failure {
    let (info, said) = (&error["codexErrorInfo"], error["message"].text());
    // The class is a word, or an object whose one field may hold the HTTP status.
    let transport =
        info.as_object().and_then(|info| info.values().find_map(|inner| inner.get("httpStatusCode")));

    let cause = match (info.text(), transport) {
        (_, Some(status)) => status.as_u64().map_or(Cause::Network, cause_of_status),
        ("unauthorized", _) => Cause::Auth,
        ("rateLimitExceeded", _) => Cause::RateLimit,
        (class, _) if class.ends_with("LimitExceeded") => Cause::UsageLimit,
        _ if said.starts_with("Missing environment variable") => Cause::SignedOut,
        _ if said.starts_with("stream disconnected") => Cause::Network,
        _ => Cause::Provider,
    };
    failure(CODEX, cause, said)
}

pub fn retry_notice(error: &Value) -> String {
    match error["additionalDetails"].filled() {
        Some(details) => format!("{} ({details})", error["message"].text()),
        None => error["message"].text().into(),
    }
}
