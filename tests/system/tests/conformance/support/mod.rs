//! A stage with one engine and a host, and the means to watch both.

mod chat;
mod files;
mod played;
mod processes;

use std::{pin::pin, time::Duration};

use troupe_client::Client;
use troupe_protocol::{
    Ability, Approval, EngineId, EngineStatus, Result,
    method::{DoctorDepth, HostDoctor, Method, SessionCreate},
};
use troupe_stage::{Builder, Engine, Stage};

pub use chat::Chat;
pub use files::Snapshot;
pub use played::Played;
pub use processes::{Lingering, Process, eventually};

/// For one awaited thing. Only a test that is about to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(150);

pub async fn in_time(scenario: impl Future<Output = ()>) {
    // Borrowed, so that its sessions are still there to print their transcripts when this panics.
    let scenario = pin!(scenario);
    tokio::time::timeout(PATIENCE * 6, scenario).await.expect("the scenario ends");
}

pub fn stage_for(engine: Engine) -> Builder {
    Stage::builder().only(engine)
}

pub struct Rig {
    pub stage: Stage,
    pub engine: EngineId,
    abilities: Vec<Ability>,
}

impl Rig {
    pub async fn start(engine: Engine, builder: Builder) -> Self {
        Self::on(engine, builder.start().await.unwrap()).await
    }

    pub async fn on(engine: Engine, stage: Stage) -> Self {
        let mut client = stage.connect().await.unwrap();
        let doctor = client.call(HostDoctor { depth: DoctorDepth::Cached }).await.unwrap();
        let found = doctor.engines.into_iter().find(|found| found.id.as_str() == engine.id());
        let found = found.expect("the doctor lists the engine");
        assert_eq!(found.status, EngineStatus::Ready, "{:?}", found.problem);
        Self { stage, engine: found.id, abilities: found.abilities }
    }

    pub fn can(&self, ability: Ability) -> bool {
        self.abilities.contains(&ability)
    }

    pub async fn connect(&self) -> Client {
        self.stage.connect().await.unwrap()
    }

    pub async fn call<M: Method>(&self, params: M) -> Result<M::Output> {
        self.connect().await.call(params).await
    }

    pub fn new_session(&self, approval: Approval) -> SessionCreate {
        SessionCreate {
            project: self.stage.project().to_owned(),
            engine: Some(self.engine.clone()),
            role: None,
            approval: Some(approval),
            tuning: None,
            parent: None,
        }
    }

    pub async fn chat(&self, approval: Approval) -> Chat<'_> {
        self.open(self.new_session(approval)).await
    }

    pub async fn open(&self, session: SessionCreate) -> Chat<'_> {
        Chat::watch(self, &self.call(session).await.unwrap().id).await
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.stage.project().join(path).exists()
    }

    /// The newest request to the model, whole.
    pub fn last_heard(&self) -> String {
        self.stage.model.calls().pop().expect("the model was called").text
    }
}
