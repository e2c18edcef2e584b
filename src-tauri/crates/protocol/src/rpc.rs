//! The JSON-RPC 2.0 envelopes.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, ErrorCode, Event, Result};

pub const MAX_CALL_BYTES: usize = 16 << 20;

/// Set for an engine, so that a `troupe` command that it runs calls the host as that engine.
pub const SESSION_TOKEN_VARIABLE: &str = "TROUPE_SESSION_TOKEN";
pub const URL_VARIABLE: &str = "TROUPE_URL";

#[derive(Debug, Default, Serialize, Deserialize)]
pub enum Version {
    #[default]
    #[serde(rename = "2.0")]
    Two,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Call {
    #[serde(default)]
    pub jsonrpc: Version,
    #[serde(default)]
    pub id: Value,
    pub method: String,
    #[serde(default)]
    pub params: Value,
    /// A call that repeats a key gets the first call's result and does nothing more.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

/// A reply, with an `id` and a `result` or an `error`; or the notification `event`.
#[derive(Debug, Deserialize)]
pub struct Incoming {
    #[serde(default)]
    pub id: Value,
    #[serde(default)]
    pub result: Value,
    pub error: Option<WireError>,
    pub params: Option<Event>,
}

/// JSON-RPC wants a number as the code, so ours travels in `data`.
#[derive(Debug, Serialize, Deserialize)]
pub struct WireError {
    pub code: i32,
    pub message: String,
    pub data: WireErrorData,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct WireErrorData {
    pub code: ErrorCode,
}

pub fn reply(id: &Value, result: Result<Value>) -> String {
    match result {
        Ok(result) => serde_json::json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err(error) => serde_json::json!({"jsonrpc": "2.0", "id": id, "error": WireError::from(error)}),
    }
    .to_string()
}

pub fn notification(event: &Event) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct Notification<'a> {
        jsonrpc: Version,
        method: &'static str,
        params: &'a Event,
    }

    serde_json::to_string(&Notification { jsonrpc: Version::Two, method: "event", params: event })
}

impl From<Error> for WireError {
    fn from(Error { code, message }: Error) -> Self {
        let number = match code {
            ErrorCode::UnknownMethod => -32601,
            ErrorCode::InvalidInput => -32602,
            ErrorCode::Internal => -32603,
            _ => -32000,
        };
        Self { code: number, message, data: WireErrorData { code } }
    }
}

impl From<WireError> for Error {
    fn from(error: WireError) -> Self {
        Self::new(error.data.code, error.message)
    }
}
