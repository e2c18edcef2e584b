//! Copilot's errors as typed failures.

use serde_json::Value;
use troupe_protocol::{Cause, Failure};

use super::COPILOT;
use crate::failure::{cause_of_status, failure};
use crate::json::Lenient;

/// How providers word an allowance that is spent. They send it with the status of a rate limit.
const SPENT: [&str; 4] = ["usage_limit", "quota", "weekly_rate_limited", "billing"];

/// `call` is the last model call that failed, which tells more than the error that ends the turn.
pub fn turn_failure(error: &Value, call: &Value) -> Failure {
    let said = error["message"].text();
    let status = error["statusCode"].as_u64().or(call["statusCode"].as_u64());
    let codes = [&error["errorCode"], &error["providerErrorType"], &call["errorMessage"]];
    let is_spent = codes.iter().any(|code| SPENT.iter().any(|word| code.text().contains(word)));

    let cause = match (error["errorType"].text(), status) {
        ("quota", _) => Cause::UsageLimit,
        ("rate_limit", _) | (_, Some(429)) if is_spent => Cause::UsageLimit,
        ("rate_limit", _) => Cause::RateLimit,
        ("authentication" | "authorization", _) => Cause::Auth,
        _ if said.contains("No GitHub OAuth token") => Cause::SignedOut,
        _ if call["failureKind"] == "transport" => Cause::Network,
        (_, Some(status)) => cause_of_status(status),
        _ => Cause::Provider,
    };
    failure(COPILOT, cause, said)
}

pub fn retry_notice(call: &Value) -> String {
    match call["statusCode"].as_u64() {
        Some(status) => format!("The provider answered with HTTP {status}. Trying again."),
        None => "The provider's answer broke off or did not come. Trying again.".into(),
    }
}

/// A refused call's message without the name of the call.
pub fn bare(why: &str) -> &str {
    why.split_once("failed with message: ").map_or(why, |(_, reason)| reason)
}
