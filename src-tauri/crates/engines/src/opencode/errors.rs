//! OpenCode's errors as typed failures.

use serde_json::Value;
use troupe_protocol::{Cause, Failure};

use super::KIND;
use crate::failure::{cause_of_status, failure};
use crate::json::Lenient;

/// Providers report a spent allowance with the status of a rate limit.
const SPENT: [&str; 5] = ["usage_limit", "usagelimit", "usage limit", "insufficient_quota", "credit balance"];
const DISCONNECTED: [&str; 7] =
    ["connect", "socket", "network", "timed out", "timeout", "terminated", "fetch failed"];

pub fn turn_failure(error: &Value) -> Failure {
    let (details, said) = (&error["data"], explanation(error).unwrap_or_default());
    let words = format!("{said} {}", details["responseBody"].text()).to_lowercase();
    let mentions = |signs: &[&str]| signs.iter().any(|sign| words.contains(sign));

    let cause = match (error["name"].text(), details["statusCode"].as_u64()) {
        ("ProviderAuthError", _) => Cause::SignedOut,
        _ if mentions(&SPENT) => Cause::UsageLimit,
        (_, Some(status @ 400..)) => cause_of_status(status),
        _ if mentions(&DISCONNECTED) => Cause::Network,
        _ => Cause::Provider,
    };
    failure(KIND, cause, &said)
}

/// An error's own words, without the stack that follows some of them.
pub fn explanation(error: &Value) -> Option<String> {
    let details = &error["data"];
    let said = details["message"].filled().or(error["message"].filled()).or(error["name"].filled())?;
    let said = said.split("\n    at ").next().unwrap_or(said);
    Some(details["path"].filled().map_or(said.into(), |path| format!("{said} in {path}")))
}
