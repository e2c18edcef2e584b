//! The scripted model: an HTTP server on loopback that plays one step for each call of an engine.

mod aside;
mod conversation;
mod gates;
mod refusal;
mod reply;
mod routes;
mod wire;

use std::{net::Ipv4Addr, sync::Arc, time::Duration};

use anyhow::Result;
use axum::serve::ListenerExt;
use serde::Serialize;
use tokio::sync::{oneshot, watch};

pub use conversation::Conversation;
pub use wire::{INPUT_TOKENS, OUTPUT_TOKENS};

use crate::{Engine, Playbook, Step};

/// Only a test that is about to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Model {
    url: String,
    shared: Arc<Shared>,
    _stops_when_dropped: oneshot::Sender<()>,
}

/// One request of an engine, other than for a title or the like.
#[derive(Debug, Clone, Serialize)]
pub struct Call {
    pub engine: Engine,
    pub model: String,
    pub script: Option<String>,
    /// From 0.
    pub step: usize,
    pub workdir: std::path::PathBuf,
    /// The newest user message.
    pub prompt: String,
    /// What the newest tool returned, if one has since that message.
    pub result: Option<String>,
    /// The whole request, as JSON.
    pub text: String,
}

struct Shared {
    playbook: watch::Sender<Playbook>,
    calls: watch::Sender<Vec<Call>>,
    gates: gates::Gates,
}

impl Model {
    /// The server has a thread of its own, so a test that blocks neither stalls an engine nor skews a pace.
    pub(crate) fn start(playbook: Playbook) -> Result<Self> {
        let shared = Arc::new(Shared {
            playbook: watch::Sender::new(playbook),
            calls: watch::Sender::default(),
            gates: gates::Gates::default(),
        });

        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let url = format!("http://{}", listener.local_addr()?);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        let listener = listener.tap_io(|stream| {
            if let Err(error) = stream.set_nodelay(true) {
                eprintln!("The scripted model may send words late: {error}");
            }
        });

        let (stop, stopped) = oneshot::channel();
        runtime.spawn(axum::serve(listener, routes::router(shared.clone())).into_future());
        std::thread::spawn(move || runtime.block_on(stopped));
        Ok(Self { url, shared, _stops_when_dropped: stop })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Adds or replaces a script, for steps that name something known only once the stage stands.
    pub fn script(&self, name: &str, steps: impl IntoIterator<Item = Step>) {
        self.shared.playbook.send_modify(|playbook| {
            playbook.scripts.insert(name.to_owned(), steps.into_iter().collect());
        });
    }

    pub fn open(&self, gate: &str) {
        self.shared.gates.open(gate);
    }

    /// Oldest first. A call is listed as soon as it arrives, before any gate.
    pub fn calls(&self) -> Vec<Call> {
        self.shared.calls.borrow().clone()
    }

    /// Waits for the call that plays this step of the script.
    pub async fn reached(&self, script: &str, step: usize) -> Call {
        self.wait_for(|call| call.plays(script, step)).await
    }

    /// Waits for the first call that fits, past or future. Panics if none comes.
    pub async fn wait_for(&self, fits: impl Fn(&Call) -> bool) -> Call {
        self.shared.wait_for(fits).await.unwrap_or_else(|message| panic!("{message}"))
    }
}

impl Shared {
    async fn wait_for(&self, fits: impl Fn(&Call) -> bool) -> Result<Call, String> {
        let mut calls = self.calls.subscribe();
        let arrived = calls.wait_for(|calls| calls.iter().any(&fits));
        let _ = tokio::time::timeout(PATIENCE, arrived).await;

        let calls = self.calls.borrow();
        calls.iter().find(|call| fits(call)).cloned().ok_or_else(|| {
            let seen: Vec<_> = calls.iter().map(|call| (call.engine, &call.script, call.step)).collect();
            format!("The awaited model call did not come in {PATIENCE:?}. These did: {seen:?}")
        })
    }
}

impl Call {
    pub fn plays(&self, script: &str, step: usize) -> bool {
        self.script.as_deref() == Some(script) && self.step == step
    }
}
