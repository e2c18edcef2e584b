//! Examines every engine, git, the fence and the keyring.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use troupe_engines::{Command, Launch, TurnEnd, Update};
use troupe_protocol::method::DoctorDepth;
use troupe_protocol::{Cause, Doctor, Engine, Failure, ItemBody, Notice, Probe, ProbeClass, Result};

use super::{ReadyEngine, Trust};
use crate::Host;
use crate::machine::prerequisite;
use crate::settings::Configured;

const PROBE_LIMIT: Duration = Duration::from_secs(60);
/// An engine would retry for minutes, and the reason for its retries is already the finding.
const RETRIES_AWAITED: usize = 2;

impl Host {
    pub(crate) async fn doctor(&self, depth: DoctorDepth) -> Result<Doctor> {
        let configured = self.config()?.engines();
        let keyring = async {
            match depth {
                DoctorDepth::Cached => None,
                _ => Some(prerequisite(troupe_store::secrets::probe().await.map_err(|error| error.message))),
            }
        };
        let engines = join_all(configured.iter().map(|configured| self.examine(configured, depth)));
        let (engines, git, fence, keyring) =
            tokio::join!(engines, self.git_status(), self.fence_status(), keyring);
        Ok(Doctor { engines, git, fence, keyring })
    }

    async fn examine(&self, configured: &Configured, depth: DoctorDepth) -> Engine {
        let finding = self
            .inspect(configured, if depth == DoctorDepth::Cached { Trust::Ready } else { Trust::Nothing })
            .await;
        let engine = finding.engine.clone();
        let (DoctorDepth::Probe, Ok(ready)) = (depth, finding.ready()) else { return engine };

        let started = Instant::now();
        let late = |_| {
            Err(Failure::new(Cause::Stalled, format!("No answer came in {} seconds.", PROBE_LIMIT.as_secs())))
        };
        let failure =
            tokio::time::timeout(PROBE_LIMIT, self.call_once(ready)).await.unwrap_or_else(late).err();
        let class = failure.as_ref().map(|failure| class_of(failure.cause));
        Engine {
            probe: Some(Probe { duration_ms: started.elapsed().as_millis() as u64, class, failure }),
            ..engine
        }
    }

    async fn call_once(&self, engine: ReadyEngine) -> std::result::Result<(), Failure> {
        let workdir =
            tempfile::tempdir().map_err(|error| Failure::new(Cause::Unusable, error.to_string()))?;
        let mut driver = self.start_engine(engine, Launch::reading(workdir.path().to_owned())).await;
        driver.send(Command::Prompt("Reply with the one word OK, and use no tool.".into()));

        let (mut retries, mut has_spoken) = (Vec::new(), false);
        while let Some(update) = driver.next().await {
            match update {
                Update::Open { body: ItemBody::Text, .. } => has_spoken = true,
                Update::Open { item, body: ItemBody::Notice { notice: Notice::Retrying }, .. } => {
                    retries.push(item)
                }
                Update::Close { item, text: Some(reason), .. }
                    if retries.get(RETRIES_AWAITED) == Some(&item) =>
                {
                    return Err(Failure::new(cause_of_retry(&reason), reason));
                }
                Update::Ask { ask, .. } => {
                    driver.send(Command::Answer { ask, answer: troupe_protocol::Answer::Deny { note: None } })
                }
                Update::TurnEnded { end: TurnEnd::Completed, .. } if has_spoken => return Ok(()),
                Update::TurnEnded { end: TurnEnd::Failed(failure), .. } | Update::Exited(failure) => {
                    return Err(failure);
                }
                Update::TurnEnded { .. } => break,
                _ => {}
            }
        }
        Err(Failure::new(Cause::Provider, "The turn ended without an answer."))
    }
}

/// A retry that names no HTTP status got no reply.
fn cause_of_retry(reason: &str) -> Cause {
    let numbers =
        reason.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != ':' && letter != '.');
    let mut statuses = numbers.filter_map(|word| word.trim_end_matches([':', '.']).parse().ok());
    statuses
        .find(|status| (400..600).contains(status))
        .map_or(Cause::Network, troupe_engines::cause_of_status)
}

fn class_of(cause: Cause) -> ProbeClass {
    match cause {
        Cause::SignedOut | Cause::Auth => ProbeClass::Auth,
        Cause::Network => ProbeClass::Network,
        Cause::RateLimit | Cause::UsageLimit | Cause::Provider => ProbeClass::Output,
        Cause::Missing | Cause::Unusable | Cause::Crashed | Cause::Resume => ProbeClass::Process,
        Cause::Stalled => ProbeClass::Timeout,
    }
}
