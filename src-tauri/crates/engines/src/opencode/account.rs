//! Whether OpenCode has a provider. Its files and variables mostly tell, which saves starting its server.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tokio::time::timeout;
use troupe_process::{Environment, Spawn};
use troupe_protocol::{Billing, Cause, Failure};

use super::launch::inert;
use super::offer::Offer;
use super::server::Server;
use crate::inspect::LIMIT;
use crate::json::Lenient;
use crate::kind::Account;

/// Those of the commonest providers. The server knows the rest.
const KEYS: [(&str, &str); 5] = [
    ("anthropic", "ANTHROPIC_API_KEY"),
    ("google", "GEMINI_API_KEY"),
    ("openai", "OPENAI_API_KEY"),
    ("opencode", "OPENCODE_API_KEY"),
    ("openrouter", "OPENROUTER_API_KEY"),
];

pub async fn account(spawn: Spawn) -> Result<Account, String> {
    let environment = &spawn.environment;
    let folder = |variable, usual| {
        let base =
            environment.get(variable).map(PathBuf::from).or(environment.home().map(|home| home.join(usual)));
        base.unwrap_or_default().join("opencode")
    };
    let settings = read(&folder("XDG_CONFIG_HOME", ".config").join("opencode.json")).await;
    let logins = read(&folder("XDG_DATA_HOME", ".local/share").join("auth.json")).await;
    if let Some(account) = evident(&settings, &logins, environment) {
        return Ok(account);
    }

    let asked = timeout(LIMIT * 2, ask_server(spawn)).await;
    asked.map_err(|_| "OpenCode's server gave no answer.".to_owned())?.map_err(|failure| failure.message)
}

/// Never finds it signed out: there are more places for a provider than these.
pub fn evident(settings: &Value, logins: &Value, environment: &Environment) -> Option<Account> {
    let billing = |provider: &str| {
        let is_listed = |list: &str| settings[list].list().iter().any(|entry| entry == provider);
        let is_enabled = settings["enabled_providers"].is_null() || is_listed("enabled_providers");
        let options = &settings["provider"][provider]["options"];
        let has_key = KEYS.iter().any(|(id, key)| *id == provider && environment.get(key).is_some());
        match logins[provider]["type"].text() {
            _ if !is_enabled || is_listed("disabled_providers") => None,
            _ if options["baseURL"].is_string() => Some(Billing::Provider),
            "oauth" => Some(Billing::Subscription),
            "wellknown" => Some(Billing::Provider),
            kind => (kind == "api" || has_key).then_some(Billing::ApiKey),
        }
    };
    if let Some((provider, _)) = settings["model"].text().split_once('/') {
        return billing(provider).map(|billing| Account::SignedIn(Some(billing)));
    }

    let named = [logins, &settings["provider"]].into_iter().filter_map(Value::as_object).flatten();
    let providers = named.map(|(id, _)| id.as_str()).chain(KEYS.map(|(id, _)| id));
    let billings: Vec<_> = providers.filter_map(billing).collect();
    let first = *billings.first()?;
    Some(Account::SignedIn(billings.iter().all(|billing| *billing == first).then_some(first)))
}

async fn ask_server(spawn: Spawn) -> Result<Account, Failure> {
    let mut server = Server::start(inert(spawn))?;
    server.ready().await?;
    let answers = tokio::try_join!(server.api.get(&["config"]), server.api.get(&["config", "providers"]));
    server.stop().await;

    let (settings, providers) = answers.map_err(|error| error.into_failure(Cause::Unusable))?;
    let offer = Offer { settings, providers, ..Offer::default() };
    Ok(if offer.is_signed_out() { Account::SignedOut } else { Account::SignedIn(None) })
}

/// Null where the file is missing or is not plain JSON.
async fn read(path: &Path) -> Value {
    serde_json::from_slice(&tokio::fs::read(path).await.unwrap_or_default()).unwrap_or_default()
}
