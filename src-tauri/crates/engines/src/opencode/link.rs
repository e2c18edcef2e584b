//! The I/O between the host, the state machine and the server.

use std::path::Path;
use std::pin::pin;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::{BoxStream, FuturesUnordered};
use futures_util::{FutureExt, StreamExt, TryFutureExt};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::sync::mpsc::{Sender, UnboundedReceiver};
use tokio::time::timeout;
use troupe_process::Spawn;
use troupe_protocol::{Cause, Failure};

use super::KIND;
use super::launch::{GUARD_MARK, READER, is_bare, prepare};
use super::machine::{OpenCode, Outgoing, Purpose};
use super::offer::Offer;
use super::server::{Api, CallError, Server};
use crate::failure::failure;
use crate::json::Lenient;
use crate::{Command, Launch, TurnEnd, Update};

/// How long OpenCode has to store a turn that is stopped.
const LEAVE_LIMIT: Duration = Duration::from_secs(1);

struct Link {
    machine: OpenCode,
    events: BoxStream<'static, Value>,
    calls: FuturesUnordered<BoxFuture<'static, (Purpose, Result<Value, CallError>)>>,
}

/// The server no longer answers.
struct Gone;

pub async fn converse(
    spawn: Spawn,
    launch: Launch,
    mut commands: UnboundedReceiver<Command>,
    updates: Sender<Update>,
) -> Option<Failure> {
    let scratch = match tempfile::tempdir() {
        Ok(scratch) => scratch,
        Err(error) => return Some(failure(KIND, Cause::Unusable, &error.to_string())),
    };
    // Held here, so that it is stopped whenever the start is given up.
    let mut server = None;
    let opening = open(&mut server, spawn, &launch, scratch.path());
    let ending = match (holding_prompts(opening, &mut commands, &updates).await, &mut server) {
        (Some(Ok(link)), Some(server)) => link.run(server, commands, updates).await,
        (opened, _) => opened.and_then(Result::err),
    };
    if let Some(server) = &mut server {
        server.stop().await;
    }
    ending
}

/// Gives `None` if the host stops the conversation first.
async fn holding_prompts(
    opening: impl Future<Output = Result<Link, Failure>>,
    commands: &mut UnboundedReceiver<Command>,
    updates: &Sender<Update>,
) -> Option<Result<Link, Failure>> {
    let (mut opening, mut held) = (pin!(opening), None);
    let mut opened = loop {
        tokio::select! {
            opened = &mut opening => break opened,
            () = updates.closed() => return None,
            Some(command) = commands.recv() => match command {
                Command::Prompt(_) => held = Some(command),
                Command::Interrupt if held.take().is_some() => {
                    updates.send(Update::TurnEnded { end: TurnEnd::Interrupted, usage: None }).await.ok()?;
                }
                _ => {}
            },
        }
    };
    if let (Ok(link), Some(prompt)) = (&mut opened, held) {
        link.machine.obey(prompt);
    }
    Some(opened)
}

async fn open(
    slot: &mut Option<Server>,
    spawn: Spawn,
    launch: &Launch,
    scratch: &Path,
) -> Result<Link, Failure> {
    let unusable = |error: CallError| error.into_failure(Cause::Unusable);
    let mut mcp_servers = Vec::new();
    let (api, settings) = loop {
        let spawn = prepare(spawn.clone(), launch, scratch, &mcp_servers);
        let spawn = spawn.map_err(|error| failure(KIND, Cause::Unusable, &error.to_string()))?;
        let server = slot.insert(Server::start(spawn)?);
        server.ready().await?;

        // MCP servers can only be turned off by name. Reading the settings starts none of them.
        let settings = server.api.get(&["config"]).await.map_err(unusable)?;
        let named = settings["mcp"].as_object().into_iter().flatten();
        let running: Vec<_> =
            named.filter(|(_, it)| it["enabled"] != false).map(|(name, _)| name.clone()).collect();
        match (is_bare(launch) && !running.is_empty(), mcp_servers.is_empty()) {
            (false, _) => break (server.api.clone(), settings),
            (true, true) => mcp_servers = running,
            (true, false) => {
                return Err(failure(KIND, Cause::Unusable, "its MCP servers cannot be turned off"));
            }
        }
        server.stop().await;
    };

    let offer = offer(&api, settings).await.map_err(unusable)?;
    if !offer.has_agent(if is_bare(launch) { READER } else { GUARD_MARK }) {
        let detail = "the plugin that makes it ask did not load, as happens with `--pure` or OPENCODE_PURE";
        return Err(failure(KIND, Cause::Unusable, detail));
    }
    if offer.is_signed_out() && launch.tuning.model.is_none() {
        return Err(failure(KIND, Cause::SignedOut, ""));
    }

    let session = match &launch.resume {
        Some(id) => Some(resume(&api, id, launch).await.map_err(|error| error.into_failure(Cause::Resume))?),
        None => None,
    };
    let mut events = api.events().await.map_err(unusable)?;
    // Its greeting shows that the subscription stands.
    events.next().await;
    let machine = OpenCode::new(offer, launch.tuning.clone(), launch.workdir.clone(), session);
    Ok(Link { machine, events, calls: FuturesUnordered::new() })
}

async fn offer(api: &Api, settings: Value) -> Result<Offer, CallError> {
    let (providers, agents, commands, folders) = tokio::try_join!(
        api.get(&["config", "providers"]),
        api.get(&["agent"]),
        api.get(&["command"]),
        api.get(&["path"]),
    )?;
    let state =
        tokio::fs::read(Path::new(folders["state"].text()).join("model.json")).await.unwrap_or_default();
    let recent = serde_json::from_slice::<Value>(&state).unwrap_or_default()["recent"].clone();
    Ok(Offer { settings, providers, agents, commands, recent })
}

async fn resume(api: &Api, id: &str, launch: &Launch) -> Result<String, CallError> {
    let (session, folders) = (api.get(&["session", id]).await?, api.get(&["path"]).await?);
    // Its tools would run there, and its requests would never arrive here.
    if session["directory"] != folders["directory"] {
        return Err(CallError::Refused(format!("it was held in {}", session["directory"].text())));
    }

    // A session's own rules outrank all others and cannot be removed, but a copy has none.
    let allows_tools = session["permission"].list().iter().any(|rule| rule["action"] != "deny");
    if !launch.fork && !allows_tools {
        return Ok(id.into());
    }
    api.call(Method::POST, &["session", id, "fork"], &json!({})).map_ok(|copy| copy["id"].text().into()).await
}

impl Link {
    async fn run(
        mut self,
        server: &mut Server,
        mut commands: UnboundedReceiver<Command>,
        updates: Sender<Update>,
    ) -> Option<Failure> {
        loop {
            let front = self.machine.out.updates.front();
            if let Some(Update::Exited(failure)) = front {
                return Some(failure.clone());
            }
            // A slow host pauses the reading, but never the commands.
            let caught_up = front.is_none();
            let mut alive = self.dispatch(server).await;
            tokio::select! {
                biased;
                () = updates.closed() => break,
                Some(command) = commands.recv() => self.machine.obey(command),
                Ok(permit) = updates.reserve(), if !caught_up => {
                    if let Some(update) = self.machine.out.updates.pop_front() {
                        permit.send(update);
                    }
                }
                heard = self.listen(server), if caught_up => alive = alive.and(heard),
            }
            if alive.is_err() {
                return Some(server.lost(Cause::Crashed).await);
            }
        }

        self.machine.obey(Command::Interrupt);
        let leaving = async {
            while self.machine.is_in_turn() {
                self.dispatch(server).await?;
                self.listen(server).await?;
            }
            Ok::<_, Gone>(())
        };
        timeout(LEAVE_LIMIT, leaving).await.ok();
        None
    }

    async fn dispatch(&mut self, server: &mut Server) -> Result<(), Gone> {
        for outgoing in self.machine.take_outgoing() {
            match outgoing {
                Outgoing::Guard(answer) => server.tell_guard(&answer).await.map_err(|_| Gone)?,
                Outgoing::Call { purpose, method, path, body } => {
                    let api = server.api.clone();
                    self.calls.push(async move { (purpose, api.call(method, &path, &body).await) }.boxed());
                }
            }
        }
        Ok(())
    }

    /// Gives the machine one input. Cancel-safe.
    async fn listen(&mut self, server: &mut Server) -> Result<(), Gone> {
        tokio::select! {
            event = self.events.next() => self.machine.receive(event.ok_or(Gone)?),
            Some((purpose, result)) = self.calls.next() => match result {
                Ok(reply) => self.machine.returned(purpose, Ok(reply)),
                Err(CallError::Refused(detail)) => self.machine.returned(purpose, Err(detail)),
                Err(CallError::Unreachable(_)) => return Err(Gone),
            },
            Some(line) = server.output.next() => match serde_json::from_str::<Value>(&line) {
                Ok(event) if event["type"] == "guard.asked" => self.machine.receive(event),
                _ => tracing::debug!("OpenCode or one of its plugins printed a line"),
            },
        }
        Ok(())
    }
}
