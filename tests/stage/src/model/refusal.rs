//! HTTP errors and the headers about allowances, as each engine's provider sends them.

use std::time::SystemTime;

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use crate::{Engine, script::HttpError};

const MESSAGE: &str = "The script fails here.";

pub(super) fn error(HttpError { status, kind }: &HttpError) -> Response {
    refuse(
        *status,
        json!({"type": kind.as_deref().unwrap_or("api_error"), "code": status, "message": MESSAGE}),
    )
}

pub(super) fn usage_limit(engine: Engine) -> Response {
    let spent = "You exceeded your current quota.";
    match engine {
        Engine::Claude => {
            let headers = [
                ("anthropic-ratelimit-unified-status", "rejected".to_owned()),
                ("anthropic-ratelimit-unified-representative-claim", "five_hour".to_owned()),
                ("anthropic-ratelimit-unified-reset", reset().to_string()),
            ];
            (headers, refuse(429, json!({"type": "rate_limit_error", "message": MESSAGE}))).into_response()
        }
        Engine::Codex => refuse(429, json!({"type": "usage_limit_reached", "resets_at": reset()})),
        Engine::Copilot => refuse(402, json!({"code": "quota_exceeded", "message": spent})),
        Engine::Gemini => {
            let violation = json!({"quotaId": "GenerateRequestsPerDayPerProjectPerModel"});
            let details =
                json!([{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]}]);
            refuse(
                429,
                json!({"code": 429, "status": "RESOURCE_EXHAUSTED", "message": spent, "details": details}),
            )
        }
        Engine::OpenCode | Engine::Grok => {
            refuse(429, json!({"type": "insufficient_quota", "code": "insufficient_quota", "message": spent}))
        }
    }
}

/// A quarter of the allowance is used.
pub(super) fn allowance(engine: Engine) -> Vec<(&'static str, String)> {
    match engine {
        Engine::Claude => vec![
            ("anthropic-ratelimit-unified-status", "allowed".to_owned()),
            ("anthropic-ratelimit-unified-representative-claim", "five_hour".to_owned()),
            ("anthropic-ratelimit-unified-5h-utilization", "0.25".to_owned()),
            ("anthropic-ratelimit-unified-5h-reset", reset().to_string()),
        ],
        Engine::Codex => vec![
            ("x-codex-primary-used-percent", "25".to_owned()),
            ("x-codex-primary-window-minutes", "300".to_owned()),
            ("x-codex-primary-reset-at", reset().to_string()),
        ],
        Engine::Copilot => {
            let snapshot = "ent=300&ov=0.0&ovPerm=false&rem=75.0&rst=2099-01-01T00%3A00%3A00Z";
            vec![("x-quota-snapshot-premium_interactions", snapshot.to_owned())]
        }
        Engine::Gemini | Engine::OpenCode | Engine::Grok => Vec::new(),
    }
}

fn refuse(status: u16, error: Value) -> Response {
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    // Some engines have no setting for fewer retries, but wait only as long as they are told to.
    let soon = [("retry-after-ms", "20"), ("retry-after", "0")];
    (status, soon, Json(json!({"type": "error", "error": error}))).into_response()
}

fn reset() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() + 3600
}
