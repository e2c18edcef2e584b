//! Whether Codex is signed in. `codex login status` cannot tell, because it ignores custom providers.

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use troupe_process::Spawn;
use troupe_protocol::{Billing, Cause, Failure};

use super::CODEX;
use super::client::Client;
use super::rpc::{INITIALIZE, READ_ACCOUNT};
use crate::failure::failure;
use crate::json::Lenient;
use crate::kind::Account;
use crate::rpc::Incoming;

pub fn enquire(spawn: Spawn) -> BoxFuture<'static, Result<Account, String>> {
    Box::pin(async {
        let mut client = Client::open(spawn).await.map_err(|failure| failure.message)?;
        let reply = client.call(READ_ACCOUNT, json!({})).await;
        client.close().await;
        match reply {
            Ok(read) => Ok(Account::SignedIn(read.ok().and_then(|read| billing(&read)))),
            Err(failure) if failure.cause == Cause::SignedOut => Ok(Account::SignedOut),
            Err(failure) => Err(failure.message),
        }
    })
}

fn billing(read: &Value) -> Option<Billing> {
    match read["account"]["type"].text() {
        _ if read["requiresOpenaiAuth"] == false => Some(Billing::Provider),
        "chatgpt" => Some(Billing::Subscription),
        "apiKey" => Some(Billing::ApiKey),
        _ => None,
    }
}

/// What shows, before a thread is opened, that no turn could work.
pub fn obstacle(incoming: &Incoming) -> Option<Failure> {
    let (cause, detail) = match incoming {
        Incoming::Reply { method: INITIALIZE, result: Err(why), .. } => (Cause::Unusable, *why),
        // Codex goes on with its defaults, under which a user with a provider of their own is signed out.
        Incoming::Notification { method: "configWarning", params }
            if params["summary"].text().starts_with("Invalid configuration") =>
        {
            (Cause::Unusable, params["details"].text())
        }
        // Codex would try the provider for a while, and then report a 401.
        Incoming::Reply { method: READ_ACCOUNT, result: Ok(read), .. }
            if read["account"].is_null() && read["requiresOpenaiAuth"] == true =>
        {
            (Cause::SignedOut, "")
        }
        _ => return None,
    };
    Some(failure(CODEX, cause, detail))
}
