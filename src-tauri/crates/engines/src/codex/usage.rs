//! Codex's tokens, context and subscription limits.

use std::collections::BTreeMap;

use serde_json::Value;
use troupe_protocol::{Context, Limit, Usage};

use crate::json::{Lenient, epoch_seconds};

/// The sum over one turn's model calls.
#[derive(Default)]
pub struct Tally {
    pub usage: Option<Usage>,
    /// Each thread's last total. Codex repeats a count when only its rate limits have changed.
    totals: BTreeMap<String, Value>,
}

impl Tally {
    pub fn add(&mut self, thread: &str, counts: &Value) {
        if self.totals.insert(thread.into(), counts["total"].clone()).as_ref() != Some(&counts["total"]) {
            let usage = self.usage.get_or_insert_default();
            usage.input_tokens += counts["last"]["inputTokens"].count();
            usage.output_tokens += counts["last"]["outputTokens"].count();
        }
    }

    /// For a count from before the turn, which Codex may repeat in it.
    pub fn disregard(&mut self, thread: &str, counts: &Value) {
        self.totals.insert(thread.into(), counts["total"].clone());
    }
}

pub fn context(counts: &Value) -> Context {
    Context { used: counts["last"]["totalTokens"].count(), window: counts["modelContextWindow"].as_u64() }
}

/// A window is null when the provider's last response did not mention it.
pub fn limits(snapshot: &Value) -> Vec<Limit> {
    let allowance = snapshot["limitId"].filled().unwrap_or("codex");
    let limit = |name| {
        let window = &snapshot[name];
        Some(Limit {
            name: format!("{allowance} {name}"),
            window_minutes: window["windowDurationMins"].as_u64().and_then(|minutes| minutes.try_into().ok()),
            used_percent: window["usedPercent"].as_f64()?,
            resets_at: epoch_seconds(&window["resetsAt"]),
        })
    };
    ["primary", "secondary"].into_iter().filter_map(limit).collect()
}
