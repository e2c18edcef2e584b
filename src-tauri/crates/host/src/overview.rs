//! What every client shows at all times: projects, lists of sessions and runs, and pending requests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tokio::sync::broadcast;
use troupe_protocol::method::Sessions;
use troupe_protocol::{EngineId, EngineLimits, ErrorCode, Event, Limit, Request, RequestId, Result};

use crate::{Frame, Host, frame, locked};

const BACKLOG: usize = 256;

pub struct Overview {
    news: broadcast::Sender<News>,
    /// Oldest first.
    requests: Mutex<Vec<Request>>,
    limits: Mutex<BTreeMap<EngineId, Vec<Limit>>>,
}

#[derive(Clone)]
pub struct News {
    /// Absent if it concerns every client.
    pub project: Option<PathBuf>,
    pub frame: Frame,
}

impl Default for Overview {
    fn default() -> Self {
        Self { news: broadcast::Sender::new(BACKLOG), requests: Mutex::default(), limits: Mutex::default() }
    }
}

impl Overview {
    pub fn announce(&self, project: Option<&Path>, event: &Event) {
        if self.news.receiver_count() > 0 {
            let _ = self.news.send(News { project: project.map(Path::to_owned), frame: frame(event) });
        }
    }

    /// An engine reports only some of its windows each time, so the others are kept.
    pub fn report_limits(&self, engine: &EngineId, reported: Vec<Limit>) {
        {
            let mut limits = locked(&self.limits);
            let known = limits.entry(engine.clone()).or_default();
            known.retain(|old| reported.iter().all(|new| new.name != old.name));
            known.extend(reported);
            known.sort_by_key(|limit| limit.window_minutes);
        }
        self.announce(None, &Event::Limits { limits: self.limits() });
    }

    fn limits(&self) -> Vec<EngineLimits> {
        locked(&self.limits)
            .clone()
            .into_iter()
            .map(|(engine, limits)| EngineLimits { engine, limits })
            .collect()
    }

    pub fn requests(&self) -> Vec<Request> {
        locked(&self.requests).clone()
    }

    pub fn request(&self, id: &RequestId) -> Result<Request> {
        locked(&self.requests)
            .iter()
            .find(|request| request.id == *id)
            .cloned()
            .ok_or_else(|| not_pending(id))
    }

    pub fn add_request(&self, request: Request) {
        let mut requests = locked(&self.requests);
        if requests.iter().all(|pending| pending.id != request.id) {
            requests.push(request);
            self.announce(None, &Event::Inbox { requests: requests.clone() });
        }
    }

    pub fn remove_request(&self, id: &RequestId) {
        let mut requests = locked(&self.requests);
        if let Some(index) = requests.iter().position(|request| request.id == *id) {
            requests.remove(index);
            self.announce(None, &Event::Inbox { requests: requests.clone() });
        }
    }
}

pub fn not_pending(id: &RequestId) -> troupe_protocol::Error {
    ErrorCode::NotFound
        .because(format!("No request \"{id}\" is pending. It may have been answered elsewhere."))
}

impl Host {
    /// Every piece of news replaces what it names, so news that the snapshot already holds does no harm.
    pub(crate) async fn watch_overview(
        &self,
        project: Option<&Path>,
    ) -> Result<(Frame, broadcast::Receiver<News>)> {
        let news = self.overview.news.subscribe();
        let (Sessions { sessions, has_older }, runs) = match project {
            Some(project) => {
                tokio::try_join!(self.store.sessions(Some(project), None), self.store.runs(project))?
            }
            None => (Sessions { sessions: Vec::new(), has_older: false }, Vec::new()),
        };
        let overview = troupe_protocol::Overview {
            project: project.map(Path::to_owned),
            projects: self.projects().await?,
            sessions,
            has_older_sessions: has_older,
            runs,
            requests: self.overview.requests(),
            limits: self.overview.limits(),
            // A broken config.toml is reported by whatever needs it, and must not hide the user's work.
            banner: self.config().ok().and_then(|config| config.banner),
        };
        Ok((frame(&Event::Overview { overview }), news))
    }
}
