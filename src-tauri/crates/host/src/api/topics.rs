//! Streams a topic to one client. One that falls behind gets a new snapshot, and never holds up an actor.

use std::path::PathBuf;
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use tokio::sync::broadcast;
use troupe_protocol::method::Right;
use troupe_protocol::{ErrorCode, Event, Result, Run, RunId, SessionId, Topic};

use super::Connection;
use crate::{Frame, Host, frame, run, session};

/// A snapshot and what follows it. It ends where frames were missed.
type Feed = BoxStream<'static, Frame>;

impl Connection {
    pub(super) async fn watch(&self, topic: Topic) -> Result<()> {
        if matches!(topic, Topic::Overview { .. }) && self.right() < Right::Person {
            return Err(
                ErrorCode::Forbidden.because("Only a person may watch the overview, never an engine.")
            );
        }
        let cancel = self.replace_watch(topic.clone());
        let (host, outbox) = (self.host.clone(), self.outbox.clone());
        let mut frames = feed(&host, &topic).await?;

        tokio::spawn(cancel.run_until_cancelled_owned(async move {
            while !host.stopping.is_cancelled() {
                while let Some(frame) = frames.next().await {
                    outbox.send(frame).await.ok()?;
                }
                frames = feed(&host, &topic).await.ok()?;
            }
            Some(())
        }));
        Ok(())
    }
}

async fn feed(host: &Arc<Host>, topic: &Topic) -> Result<Feed> {
    match topic {
        Topic::Overview { project } => overview(host, project.clone()).await,
        Topic::Session { session } => transcript(host, session).await,
        Topic::Run { run } => states(host, run).await,
    }
}

async fn overview(host: &Host, project: Option<PathBuf>) -> Result<Feed> {
    let (snapshot, news) = host.watch_overview(project.as_deref()).await?;
    let concerning = until_lagged(news, ()).filter_map(move |news| {
        std::future::ready((news.project.is_none() || news.project == project).then_some(news.frame))
    });
    Ok(stream::iter([snapshot]).chain(concerning).boxed())
}

async fn transcript(host: &Arc<Host>, id: &SessionId) -> Result<Feed> {
    let actor = host.session(id).await?;
    let (snapshot, frames) = actor.ask(session::Message::Watch).await?;
    Ok(stream::iter([snapshot]).chain(until_lagged(frames, actor)).boxed())
}

async fn states(host: &Arc<Host>, id: &RunId) -> Result<Feed> {
    let actor = host.run(id).await?;
    let mut states = actor.ask(run::Message::Watch).await?;
    states.mark_changed();
    let frames = stream::unfold((states, actor), async |(mut states, actor)| {
        states.changed().await.ok()?;
        let run = Box::new(Run::clone(&states.borrow_and_update()));
        Some((frame(&Event::Run { run }), (states, actor)))
    });
    Ok(frames.boxed())
}

/// `held` lives as long as the stream: an actor whose address is held does not retire.
fn until_lagged<T: Clone + Send + 'static>(
    receiver: broadcast::Receiver<T>,
    held: impl Send + 'static,
) -> BoxStream<'static, T> {
    let next = |(mut receiver, held): (broadcast::Receiver<T>, _)| async move {
        Some((receiver.recv().await.ok()?, (receiver, held)))
    };
    stream::unfold((receiver, held), next).boxed()
}
