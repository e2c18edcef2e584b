//! Whether Claude Code is signed in, and what a turn would be charged to.

use futures_util::future::BoxFuture;
use serde_json::Value;
use troupe_process::Spawn;
use troupe_protocol::Billing;

use crate::inspect::LIMIT;
use crate::json::Lenient;
use crate::kind::Account;

/// Only a plain "no" counts. Behind a wrapper that lacks this command, the first turn will tell.
pub fn enquire(mut spawn: Spawn) -> BoxFuture<'static, Result<Account, String>> {
    // Claude reports a relay's token as it does a subscription's.
    let is_relayed = spawn.environment.get("ANTHROPIC_AUTH_TOKEN").is_some_and(|token| !token.is_empty());
    spawn.args.extend(["auth", "status", "--json"].map(Into::into));

    Box::pin(async move {
        let finished =
            spawn.run(LIMIT).await.map_err(|error| format!("Claude Code does not start: {error}."))?;
        Ok(match status(&finished.output) {
            Some(status) if status["loggedIn"] == false => Account::SignedOut,
            Some(_) if is_relayed => Account::SignedIn(Some(Billing::Provider)),
            status => Account::SignedIn(status.as_ref().and_then(billing)),
        })
    })
}

/// Warnings may stand around it.
fn status(output: &str) -> Option<Value> {
    let mut objects = output.match_indices('{').filter_map(|(start, _)| {
        serde_json::Deserializer::from_str(&output[start..]).into_iter::<Value>().next()?.ok()
    });
    objects.find(|status| status["loggedIn"].is_boolean())
}

/// Without a terminal, Claude prefers an API key to a subscription that it also has.
fn billing(status: &Value) -> Option<Billing> {
    match status["authMethod"].text() {
        "third_party" => Some(Billing::Provider),
        method if method.starts_with("api_key") || status["apiKeySource"].is_string() => {
            Some(Billing::ApiKey)
        }
        "claude.ai" | "oauth_token" => Some(Billing::Subscription),
        _ => None,
    }
}
