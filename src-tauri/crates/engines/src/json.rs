//! Lenient reading of an engine's messages: a field that is missing or has another type is empty.

use serde_json::Value;
use troupe_protocol::Timestamp;

pub trait Lenient {
    fn text(&self) -> &str;
    fn list(&self) -> &[Value];
    fn count(&self) -> u64;

    /// The text, unless it is empty.
    fn filled(&self) -> Option<&str> {
        Some(self.text()).filter(|text| !text.is_empty())
    }

    /// A string, or the lines of a list of strings and `{text}` blocks.
    fn prose(&self) -> String {
        let blocks = self.list().iter().filter_map(|block| block.filled().or(block["text"].filled()));
        self.filled().into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
    }
}

impl Lenient for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn list(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn count(&self) -> u64 {
        self.as_u64().unwrap_or_default()
    }
}

/// Sets a field of an object.
pub fn with(mut object: Value, name: &str, value: impl Into<Value>) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.insert(name.to_owned(), value.into());
    }
    object
}

pub fn epoch_seconds(seconds: &Value) -> Option<Timestamp> {
    seconds.as_u64()?.checked_mul(1000)
}

pub fn rfc_3339(time: &Value) -> Option<Timestamp> {
    time.text().parse::<jiff::Timestamp>().ok()?.as_millisecond().try_into().ok()
}
