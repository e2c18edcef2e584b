//! Whether Codex is signed in. `codex login status` cannot tell, because it ignores custom providers.

use serde_json::Value;
use troupe_process::Spawn;
use troupe_protocol::{Answer, Cause, Failure};

use super::launch::serving;
use super::rpc::{INITIALIZE, Incoming, READ_ACCOUNT, Rpc};
use crate::failure::failure;
use crate::inspect::LIMIT;
use crate::json::Lenient;
use crate::machine::{Machine, Outbox, Prepared};
use crate::{Driver, TurnEnd, Update};

pub async fn is_signed_out(mut spawn: Spawn) -> Result<bool, String> {
    // Loading plugins would begin with a download.
    spawn.args.extend(["-c", "features.plugins=false"].map(Into::into));
    let prepared: Prepared = (serving(spawn), Box::new(Enquiry::default()));
    let mut driver = Driver::new(crate::codex::KIND, async { Ok(prepared) });
    let update = tokio::time::timeout(LIMIT, driver.next()).await;
    driver.stop().await;

    match update {
        Ok(Some(Update::TurnEnded { .. })) => Ok(false),
        Ok(Some(Update::Exited(failure))) if failure.cause == Cause::SignedOut => Ok(true),
        Ok(Some(Update::Exited(failure))) => Err(failure.message),
        _ => Err(format!("Codex gave no answer in {} seconds.", LIMIT.as_secs())),
    }
}

/// What shows, before a thread is opened, that no turn could work.
pub fn obstacle(incoming: &Incoming) -> Option<Failure> {
    let (cause, detail) = match incoming {
        Incoming::Reply { method: INITIALIZE, result: Err(why) } => (Cause::Unusable, *why),
        // Codex goes on with its defaults, under which a user with a provider of their own is signed out.
        Incoming::Notification { method: "configWarning", params }
            if params["summary"].text().starts_with("Invalid configuration") =>
        {
            (Cause::Unusable, params["details"].text())
        }
        // Codex would try the provider for a while, and then report a 401.
        Incoming::Reply { method: READ_ACCOUNT, result: Ok(read) }
            if read["account"].is_null() && read["requiresOpenaiAuth"] == true =>
        {
            (Cause::SignedOut, "")
        }
        _ => return None,
    };
    Some(failure(crate::codex::KIND, cause, detail))
}

/// The first two steps of a handshake, reported as one turn. It opens no thread, so no hook or MCP server
/// starts.
#[derive(Default)]
struct Enquiry(Rpc);

impl Machine for Enquiry {
    fn greet(&mut self, out: &mut Outbox) {
        self.0.initialize(out);
    }

    fn receive(&mut self, message: &Value, out: &mut Outbox) {
        let Some(incoming) = self.0.classify(message) else { return };
        match (obstacle(&incoming), incoming) {
            (Some(failure), _) => out.update(Update::Exited(failure)),
            (_, Incoming::Reply { method: INITIALIZE, .. }) => self.0.read_account(out),
            (_, Incoming::Reply { .. }) => {
                out.update(Update::TurnEnded { end: TurnEnd::Completed, usage: None })
            }
            _ => {}
        }
    }

    fn is_ready(&self) -> bool {
        false
    }

    fn prompt(&mut self, _: crate::Prompt, _: &mut Outbox) {}

    fn answer(&mut self, _: &str, _: Answer, _: &mut Outbox) {}

    fn interrupt(&mut self, _: &mut Outbox) {}
}
