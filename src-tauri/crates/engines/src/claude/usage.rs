//! Claude Code's tokens, cost, context and subscription limits.

use serde_json::Value;
use troupe_protocol::{Context, Limit, Usage};

use crate::Update;
use crate::json::{Lenient, epoch_seconds};
use crate::machine::Outbox;

/// Follows how full the context is. Claude tells the window's size only in a `result`.
#[derive(Default)]
pub struct Gauge {
    model: String,
    input: u64,
    output: u64,
    window: Option<u64>,
    reported: Option<(u64, Option<u64>)>,
}

impl Gauge {
    /// Takes any message that is not a sub-agent's.
    pub fn observe(&mut self, message: &Value, out: &mut Outbox) {
        let (event, counts) = (&message["event"], &message["message"]["usage"]);
        match (message["type"].text(), message["subtype"].text()) {
            ("system", "init") => self.model = message["model"].text().into(),
            ("assistant", _) if input_tokens(counts) > 0 => {
                (self.input, self.output) = (input_tokens(counts), counts["output_tokens"].count());
            }
            ("stream_event", _) if event["type"] == "message_delta" => {
                // Some relays count the input only here.
                self.input = self.input.max(input_tokens(&event["usage"]));
                self.output = event["usage"]["output_tokens"].count();
                self.report(out);
            }
            ("system", "compact_boundary") => {
                self.reset(message["compact_metadata"]["post_tokens"].count(), out)
            }
            ("conversation_reset", _) => self.reset(0, out),
            ("result", _) => {
                self.window = message["modelUsage"][&self.model]["contextWindow"].as_u64().or(self.window);
                self.report(out);
            }
            _ => {}
        }
    }

    fn reset(&mut self, used: u64, out: &mut Outbox) {
        (self.input, self.output, self.reported) = (used, 0, Some((used, self.window)));
        out.update(Update::Context(Context { used, window: self.window }));
    }

    fn report(&mut self, out: &mut Outbox) {
        let (used, window) = (self.input + self.output, self.window);
        if self.input > 0 && self.reported.replace((used, window)) != Some((used, window)) {
            out.update(Update::Context(Context { used, window }));
        }
    }
}

/// `total_cost_usd` runs over the whole conversation, so the turn's share is taken from the table by model.
pub fn add_usage(usage: &mut Usage, result: &Value) {
    let Some(models) = result["model_usage_since_last_result"].as_object() else {
        usage.input_tokens += input_tokens(&result["usage"]);
        usage.output_tokens += result["usage"]["output_tokens"].count();
        return;
    };
    for counts in models.values() {
        usage.input_tokens +=
            sum(counts, ["inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"]);
        usage.output_tokens += counts["outputTokens"].count();
        if let Some(cost) = counts["costUSD"].as_f64() {
            *usage.cost_usd.get_or_insert_default() += cost;
        }
    }
}

pub fn limits(info: &Value) -> Vec<Limit> {
    let limit = |name: &str, window: &Value, share: Option<f64>| {
        let spans = [("five_hour", 5 * 60), ("seven_day", 7 * 24 * 60)];
        Some(Limit {
            name: name.into(),
            window_minutes: spans
                .into_iter()
                .find_map(|(span, minutes)| name.starts_with(span).then_some(minutes)),
            used_percent: share? * 100.0,
            resets_at: epoch_seconds(&window["resetsAt"]),
        })
    };
    let windows = info["unifiedWindows"].as_object().into_iter().flatten();
    let mut limits: Vec<_> =
        windows.filter_map(|(name, window)| limit(name, window, window["utilization"].as_f64())).collect();

    // A refusal may name the window that is spent, and give no figures.
    let named = info["rateLimitType"].filled().filter(|name| limits.iter().all(|limit| limit.name != *name));
    let share = if info["status"] == "rejected" { Some(1.0) } else { info["utilization"].as_f64() };
    limits.extend(named.and_then(|name| limit(name, info, share)));
    limits
}

fn input_tokens(counts: &Value) -> u64 {
    sum(counts, ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"])
}

fn sum(counts: &Value, names: [&str; 3]) -> u64 {
    names.map(|name| counts[name].count()).iter().sum()
}
