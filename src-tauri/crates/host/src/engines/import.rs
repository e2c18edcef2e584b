//! Brings in the sessions that were held in an engine's own CLI.

use std::collections::HashSet;
use std::path::Path;

use futures_util::future::join_all;
use troupe_engines::{History, PastSession};
use troupe_protocol::method::{Imported, NativeImport, NativeList, NativeSessions};
use troupe_protocol::{Ability, EngineId, EngineStatus, ErrorCode, NativeSession, Result};

use super::{ReadyEngine, Trust};
use crate::projects::canonical_folder;
use crate::session::{NewSession, store_past};
use crate::{Host, title_of};

struct Listing {
    engine: EngineId,
    history: Box<dyn History>,
    sessions: Vec<PastSession>,
}

impl Host {
    pub(crate) async fn native_sessions(
        &self,
        NativeList { project, engine }: NativeList,
    ) -> Result<NativeSessions> {
        let project = canonical_folder(&project)?;
        let (listings, problems) = self.listings(&project, engine).await?;
        let known = self.store.native_ids(&project).await?;

        let mut sessions = Vec::new();
        for Listing { engine, sessions: past, .. } in listings {
            sessions.extend(past.into_iter().map(|PastSession { id, title, updated_at }| NativeSession {
                engine: engine.clone(),
                session: known.get(&id).cloned(),
                title: title_of(&title),
                id,
                updated_at,
            }));
        }
        sessions.sort_by_key(|session| std::cmp::Reverse(session.updated_at));
        Ok(NativeSessions { sessions, problems })
    }

    pub(crate) async fn import(
        &self,
        NativeImport { project, engine, ids }: NativeImport,
    ) -> Result<Imported> {
        let _importing = self.engines.importing.lock().await;
        let project = self.use_project(&project).await?.path;
        let (listings, mut problems) = self.listings(&project, engine).await?;
        let known = self.store.native_ids(&project).await?;
        let chosen: Option<HashSet<String>> = ids.map(HashSet::from_iter);
        let listed: HashSet<&String> =
            listings.iter().flat_map(|listing| &listing.sessions).map(|past| &past.id).collect();
        if let Some(id) =
            chosen.iter().flatten().find(|id| !listed.contains(id)).filter(|_| problems.is_empty())
        {
            return Err(
                ErrorCode::NotFound.because(format!("No engine has a session \"{id}\" in this project."))
            );
        }
        let is_wanted =
            |id: &String| !known.contains_key(id) && chosen.as_ref().is_none_or(|ids| ids.contains(id));

        let mut sessions = Vec::new();
        for Listing { engine, mut history, sessions: past } in listings {
            for past in past.into_iter().filter(|past| is_wanted(&past.id)) {
                let turns = match history.read(&past.id).await {
                    Ok(turns) => turns,
                    Err(problem) => {
                        problems.push(format!("\"{}\" cannot be read: {problem}", title_of(&past.title)));
                        continue;
                    }
                };
                let session =
                    store_past(&self.store, NewSession::new(&project, engine.clone()), past, turns).await?;
                self.announce_session(&session);
                sessions.push(session);
            }
        }
        Ok(Imported { sessions, problems })
    }

    /// Profiles of one engine may share its history, and then a session is listed under the first.
    async fn listings(&self, project: &Path, only: Option<EngineId>) -> Result<(Vec<Listing>, Vec<String>)> {
        let config = self.config()?;
        let mut engines = Vec::new();
        if let Some(id) = only {
            let (id, ready) = (config.engine(&id)?.profile.id, self.ready_engine(&id).await?);
            if !ready.kind.can(Ability::Import) {
                return Err(ErrorCode::InvalidInput
                    .because(format!("The sessions of {} cannot be imported.", ready.name)));
            }
            engines.push((id, ready));
        } else {
            let able: Vec<_> =
                config.engines().into_iter().filter(|engine| engine.kind.can(Ability::Import)).collect();
            for finding in join_all(able.iter().map(|engine| self.inspect(engine, Trust::Ready))).await {
                if finding.engine.status == EngineStatus::Ready {
                    engines.push((finding.engine.id.clone(), finding.ready()?));
                }
            }
        }

        let (mut listings, mut problems, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for listing in join_all(engines.into_iter().map(|(id, ready)| self.listing(id, ready, project))).await
        {
            match listing {
                Ok(mut listing) => {
                    listing.sessions.retain(|session| seen.insert(session.id.clone()));
                    listings.push(listing);
                }
                Err(problem) => problems.push(problem),
            }
        }
        Ok((listings, problems))
    }

    async fn listing(
        &self,
        engine: EngineId,
        ready: ReadyEngine,
        project: &Path,
    ) -> std::result::Result<Listing, String> {
        let ReadyEngine { kind, name, program, settings } = ready;
        let unreadable = |problem| format!("The history of {name} cannot be read: {problem}");
        let opening =
            troupe_engines::history(kind, program, &settings, self.environment().await, project.to_owned());
        let mut history = opening.await.map_err(unreadable)?;
        Ok(Listing { engine, sessions: history.list().await.map_err(unreadable)?, history })
    }
}
