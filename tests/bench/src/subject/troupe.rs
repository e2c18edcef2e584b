//! Troupe's host, with Claude Code as the engine.

use std::{path::PathBuf, process::Stdio};

use anyhow::{Context, Result, ensure};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};
use troupe_client::{Client, Home};
use troupe_protocol::{
    Event, Outcome, SessionId, Topic,
    method::{AuthLink, ProjectAdd, SessionCreate, SessionList, SessionSend, TopicUnwatch, TopicWatch},
};
use troupe_stage::{Engine, Stage};

use super::Subject;
use crate::answer::Arrivals;

pub struct Troupe {
    client: Client,
    project: PathBuf,
    host: Child,
    stop: Command,
}

impl Subject for Troupe {
    const NAME: &str = crate::report::TROUPE;
    const COMPOSER: &str = "[data-composer]";

    async fn start(stage: &Stage) -> Result<Self> {
        let mut host = stage.troupe().arg("serve").stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let stdout = host.stdout.as_mut().context("The host has no output.")?;
        BufReader::new(stdout).lines().next_line().await?.context("The host did not start.")?;

        let address =
            Home::at(stage.data().to_owned()).last_address().context("The host announced no address.")?;
        let mut client = Client::connect(&address).await?;
        client.call(SessionList { project: None, after: None }).await?;
        Ok(Self { client, project: stage.project().to_owned(), host, stop: stage.troupe() })
    }

    async fn stop(mut self) -> Result<()> {
        self.stop.args(["host", "stop"]).output().await?;
        self.host.wait().await?;
        Ok(())
    }

    fn process_id(&self) -> Result<u32> {
        Ok(self.client.status().pid)
    }

    async fn create_session(&mut self) -> Result<String> {
        let project = self.client.call(ProjectAdd { path: self.project.clone() }).await?.path;
        let engine = Some(Engine::Claude.id().into());
        let create =
            SessionCreate { project, engine, role: None, approval: None, tuning: None, parent: None };
        Ok(self.client.call(create).await?.id.0)
    }

    async fn page(&mut self, session: &str) -> Result<String> {
        Ok(format!("{}&session={session}", self.client.call(AuthLink {}).await?.url))
    }

    async fn ask(&mut self, session: &str, prompt: &str) -> Result<Arrivals> {
        let session = SessionId::from(session);
        let topic = Topic::Session { session: session.clone() };
        self.client.call(TopicWatch { topic: topic.clone() }).await?;
        let number =
            self.client.call(SessionSend { session, prompt: prompt.to_owned(), images: None }).await?.number;

        let mut arrivals = Arrivals::default();
        loop {
            match self.client.next_event().await? {
                Event::Delta { text, .. } => arrivals.note(&text),
                Event::Item { item, .. } => arrivals.note(&item.text),
                Event::Turn { turn, .. } if turn.number == number && turn.outcome.is_some() => {
                    ensure!(turn.outcome == Some(Outcome::Completed), "The turn did not complete: {turn:?}");
                    self.client.call(TopicUnwatch { topic }).await?;
                    return Ok(arrivals);
                }
                _ => {}
            }
        }
    }
}
