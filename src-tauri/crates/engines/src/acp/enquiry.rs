//! Asks an agent about its account with the first steps of a handshake, and no prompt.

use std::path::PathBuf;

use agent_client_protocol::v1::schema::NewSessionRequest;
use serde_json::Value;
use tokio::sync::oneshot;
use troupe_process::Spawn;
use troupe_protocol::{Answer, Billing, Cause};

use super::errors::refusal;
use super::rpc::{Incoming, Purpose, Rpc};
use crate::failure::failure;
use crate::inspect::LIMIT;
use crate::kind::Account;
use crate::machine::{Machine, Outbox, Prepared};
use crate::{Driver, Kind, Prompt, Update};

pub enum Evidence {
    /// The reply to `initialize` tells.
    Greeting(fn(&Value) -> Account),
    /// A session opens in this folder only if the agent finds an API key.
    Session(PathBuf),
}

pub async fn account(kind: Kind, spawn: Spawn, evidence: Evidence) -> Result<Account, String> {
    let (found, finding) = oneshot::channel();
    let prepared: Prepared =
        (spawn, Box::new(Enquiry { kind, evidence, rpc: Rpc::default(), found: Some(found) }));
    let mut driver = Driver::new(kind, async { Ok(prepared) });

    let account = tokio::select! {
        Ok(account) = finding => Ok(account),
        Some(Update::Exited(failure)) = driver.next() => Err(failure),
        () = tokio::time::sleep(LIMIT) => Err(failure(kind, Cause::Unusable, "it did not answer the handshake")),
    };
    driver.stop().await;
    account.map_err(|failure| failure.message)
}

struct Enquiry {
    kind: Kind,
    evidence: Evidence,
    rpc: Rpc,
    found: Option<oneshot::Sender<Account>>,
}

impl Machine for Enquiry {
    fn greet(&mut self, out: &mut Outbox) {
        self.rpc.initialize(out);
    }

    fn receive(&mut self, message: &Value, out: &mut Outbox) {
        let Some(Incoming::Reply { purpose, result }) = self.rpc.classify(message) else { return };
        let account =
            match (result.map_err(|error| refusal(self.kind, Cause::Unusable, error)), &self.evidence) {
                (Err(failure), _) if failure.cause == Cause::SignedOut => Account::SignedOut,
                (Err(failure), _) => return out.update(Update::Exited(failure)),
                (Ok(greeting), Evidence::Greeting(read)) => read(greeting),
                (Ok(_), Evidence::Session(folder)) if purpose == Purpose::Initialize => {
                    return self.rpc.request(Purpose::Open, &NewSessionRequest::new(folder), out);
                }
                (Ok(_), Evidence::Session(_)) => Account::SignedIn(Some(Billing::ApiKey)),
            };
        if let Some(found) = self.found.take() {
            // It fails only after the time limit.
            found.send(account).ok();
        }
    }

    fn is_ready(&self) -> bool {
        false
    }

    fn prompt(&mut self, _: Prompt, _: &mut Outbox) {}

    fn answer(&mut self, _: &str, _: Answer, _: &mut Outbox) {}

    fn interrupt(&mut self, _: &mut Outbox) {}
}
