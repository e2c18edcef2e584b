//! Whether Codex is signed in. `codex login status` cannot tell, because it ignores custom providers.

use serde_json::Value;
use troupe_process::Spawn;
use troupe_protocol::{Answer, Cause};

use super::launch::serving;
use super::rpc::{INITIALIZE, Incoming, Rpc};
use crate::failure::failure;
use crate::inspect::LIMIT;
use crate::machine::{Machine, Outbox, Prepared};
use crate::{Driver, Kind, TurnEnd, Update};

pub async fn is_signed_out(mut spawn: Spawn) -> Result<bool, String> {
    // Loading plugins would begin with a download.
    spawn.args.extend(["-c", "features.plugins=false"].map(Into::into));
    let prepared: Prepared = (serving(spawn), Box::new(Enquiry::default()));
    let mut driver = Driver::new(Kind::Codex, async { Ok(prepared) });
    let update = tokio::time::timeout(LIMIT, driver.next()).await;
    driver.stop().await;

    match update {
        Ok(Some(Update::TurnEnded { end, .. })) => Ok(end != TurnEnd::Completed),
        Ok(Some(Update::Exited(failure))) => Err(failure.message),
        _ => Err(format!("Codex gave no answer in {} seconds.", LIMIT.as_secs())),
    }
}

pub fn lacks_login(account: &Value) -> bool {
    account["account"].is_null() && account["requiresOpenaiAuth"] == true
}

/// The first two steps of a handshake, reported as a turn that fails without a login. It opens no thread, so
/// no hook or MCP server starts.
#[derive(Default)]
struct Enquiry(Rpc);

impl Machine for Enquiry {
    fn greet(&mut self, out: &mut Outbox) {
        self.0.initialize(out);
    }

    fn receive(&mut self, message: &Value, out: &mut Outbox) {
        let Some(Incoming::Reply { method, result }) = self.0.classify(message) else { return };
        let end = match (method, result) {
            (INITIALIZE, Ok(_)) => return self.0.read_account(out),
            (INITIALIZE, Err(why)) => {
                return out.update(Update::Exited(failure(Kind::Codex, Cause::Unusable, why)));
            }
            (_, Ok(account)) if lacks_login(account) => {
                TurnEnd::Failed(failure(Kind::Codex, Cause::SignedOut, ""))
            }
            _ => TurnEnd::Completed,
        };
        out.update(Update::TurnEnded { end, usage: None });
    }

    fn is_ready(&self) -> bool {
        false
    }

    fn prompt(&mut self, _: String, _: &mut Outbox) {}

    fn answer(&mut self, _: &str, _: Answer, _: &mut Outbox) {}

    fn interrupt(&mut self, _: &mut Outbox) {}
}
