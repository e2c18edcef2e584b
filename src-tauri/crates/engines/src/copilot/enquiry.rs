//! One question to a Copilot of its own. It opens no session, so no hook or MCP server starts.

use serde_json::{Value, json};
use tokio::sync::oneshot;
use troupe_process::Spawn;
use troupe_protocol::{Answer, Billing, Cause};

use super::COPILOT;
use super::errors::bare;
use super::handshake::READ_LOGIN;
use super::launch::serving;
use super::provider::{Providers, is_offline};
use crate::failure::failure;
use crate::framing::Framing;
use crate::inspect::LIMIT;
use crate::kind::Account;
use crate::machine::{Machine, Outbox, Prepared};
use crate::rpc::{Incoming, Rpc};
use crate::{Driver, Prompt, Update};

pub async fn account(spawn: Spawn) -> Result<Account, String> {
    let providers = Providers::read(&spawn.environment, None).await;
    let providers = providers.map_err(|why| failure(COPILOT, Cause::Unusable, &why).message)?;

    let may_use_login = providers.sole.is_none() && !is_offline(&spawn.environment);
    if may_use_login && enquire(spawn, READ_LOGIN, json!({})).await?["isAuthenticated"] == true {
        return Ok(Account::SignedIn(Some(Billing::Subscription)));
    }
    Ok(match providers.is_empty() {
        true => Account::SignedOut,
        false => Account::SignedIn(Some(Billing::Provider)),
    })
}

pub async fn enquire(spawn: Spawn, method: &'static str, params: Value) -> Result<Value, String> {
    let (reply, replied) = oneshot::channel();
    let prepared: Prepared =
        (serving(spawn), Box::new(Enquiry { rpc: Rpc::default(), method, params, reply: Some(reply) }));
    let mut driver = Driver::new(COPILOT, async { Ok(prepared) });

    let outcome = tokio::select! {
        Ok(result) = replied => Ok(result),
        Some(Update::Exited(failure)) = driver.next() => Err(failure.message),
        () = tokio::time::sleep(LIMIT) => Err(format!("{} gave no answer in {} seconds.", COPILOT.name(), LIMIT.as_secs())),
    };
    driver.stop().await;
    outcome
}

struct Enquiry {
    rpc: Rpc,
    method: &'static str,
    params: Value,
    reply: Option<oneshot::Sender<Value>>,
}

impl Machine for Enquiry {
    fn framing(&self) -> Framing {
        Framing::Headers
    }

    fn greet(&mut self, out: &mut Outbox) {
        self.rpc.call(self.method, self.params.take(), out);
    }

    fn receive(&mut self, message: &Value, out: &mut Outbox) {
        let Some(Incoming::Reply { result, .. }) = self.rpc.classify(message) else { return };
        match (result, self.reply.take()) {
            // It fails only if the time is up.
            (Ok(result), Some(reply)) => drop(reply.send(result.clone())),
            (Err(why), _) => out.update(Update::Exited(failure(COPILOT, Cause::Unusable, bare(why)))),
            _ => {}
        }
    }

    fn is_ready(&self) -> bool {
        false
    }

    fn prompt(&mut self, _: Prompt, _: &mut Outbox) {}

    fn answer(&mut self, _: &str, _: Answer, _: &mut Outbox) {}

    fn interrupt(&mut self, _: &mut Outbox) {}
}
