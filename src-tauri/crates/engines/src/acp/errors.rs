//! Errors and stop reasons as typed outcomes. The protocol gives a provider's errors no form, so their words decide.

use agent_client_protocol::v1::schema::StopReason;
use serde::Deserialize;
use serde_json::Value;
use troupe_protocol::{Cause, Failure};

use crate::failure::{cause_of_status, failure};
use crate::json::Lenient;
use crate::{Kind, TurnEnd};

const AUTHENTICATION_REQUIRED: i64 = -32000;

/// The first match decides.
const SIGNS: [(Cause, &[&str]); 4] = [
    (
        Cause::UsageLimit,
        &[
            "usage limit",
            "usage_limit",
            "insufficient_quota",
            "daily quota",
            "per day",
            "credits",
            "status 402",
        ],
    ),
    (Cause::RateLimit, &["rate limit", "rate_limit", "too many requests"]),
    (Cause::Auth, &["unauthorized", "unauthenticated", "forbidden", "api key", "authentication"]),
    (Cause::Network, &["terminated", "fetch failed", "error sending request", "transport error", "connect"]),
];

/// An error in the handshake has this `cause`, unless the agent wants a sign-in.
pub fn refusal(kind: Kind, cause: Cause, error: &Value) -> Failure {
    let cause = if error["code"] == AUTHENTICATION_REQUIRED { Cause::SignedOut } else { cause };
    failure(kind, cause, &words(error))
}

pub fn turn_failure(kind: Kind, error: &Value) -> Failure {
    let whole = error.to_string().to_lowercase();
    let said =
        SIGNS.iter().find(|(_, signs)| signs.iter().any(|sign| whole.contains(sign))).map(|sign| sign.0);
    // Some agents use the HTTP status as the code.
    let cause = match (said, error["code"].as_u64().map(cause_of_status)) {
        (Some(Cause::UsageLimit), _) => Cause::UsageLimit,
        (_, Some(cause)) if cause != Cause::Provider => cause,
        _ if error["code"] == AUTHENTICATION_REQUIRED => Cause::Auth,
        (said, _) => said.unwrap_or(Cause::Provider),
    };
    failure(kind, cause, &words(error))
}

pub fn turn_end(kind: Kind, stop_reason: &Value) -> TurnEnd {
    let detail = match StopReason::deserialize(stop_reason) {
        Ok(StopReason::EndTurn) => return TurnEnd::Completed,
        Ok(StopReason::Cancelled) => return TurnEnd::Interrupted,
        Ok(StopReason::MaxTokens) => "it reached the model's limit of tokens".into(),
        Ok(StopReason::MaxTurnRequests) => {
            "it reached its limit of model calls, or found itself in a loop".into()
        }
        Ok(StopReason::Refusal) => "the model refused".into(),
        _ => format!("it stopped for the reason {stop_reason}"),
    };
    TurnEnd::Failed(failure(kind, Cause::Provider, &detail))
}

/// The first line of what is most specific. A message may be the provider's whole JSON body.
fn words(error: &Value) -> String {
    let data = &error["data"];
    let places = [data, &data["message"], &data["details"], &error["message"], &error["error"]["message"]];
    let said = places.into_iter().find_map(Lenient::filled).unwrap_or_default();
    match serde_json::from_str::<Value>(said) {
        Ok(body) if body.is_object() => words(&body),
        _ => said.lines().next().unwrap_or_default().into(),
    }
}
