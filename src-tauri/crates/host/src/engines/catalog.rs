//! What each engine offers in a project: models, modes and commands.

use std::path::Path;
use std::time::Duration;

use troupe_engines::{Launch, Update};
use troupe_protocol::{Ability, Catalog, Choice, EngineId, ErrorCode, PLAN_MODE, Result};

use crate::{Host, locked};

const LIMIT: Duration = Duration::from_secs(90);

impl Host {
    pub(crate) async fn catalog(&self, id: &EngineId, project: &Path) -> Result<Catalog> {
        if let Some(known) = locked(&self.engines.catalogs).get(&(id.clone(), project.to_owned())) {
            return Ok(known.clone());
        }
        let engine = self.ready_engine(id).await?;
        let (kind, name) = (engine.kind, engine.name.clone());

        // Nobody has sent a prompt yet, so none of the project's hooks may run. Without a fence they are off.
        let mut launch = Launch::reading(project.to_owned());
        if !kind.can(Ability::ReadOnlyUnfenced) {
            launch.fence = self.fence(project, None).await?;
            if launch.fence.is_none() {
                return Ok(Catalog::default());
            }
        }
        let mut driver = self.start_engine(engine, launch).await;
        let told = tokio::time::timeout(LIMIT, async {
            loop {
                match driver.next().await? {
                    Update::Catalog(catalog) => return Some(Ok(catalog)),
                    Update::Exited(failure) => {
                        return Some(Err(ErrorCode::EngineUnusable.because(failure.message)));
                    }
                    _ => {}
                }
            }
        });
        let told = told.await.ok().flatten();
        driver.stop().await;

        let mut catalog = told
            .ok_or_else(|| ErrorCode::EngineUnusable.because(format!("{name} did not list its models.")))??;
        if kind.can(Ability::PlanMode) && catalog.modes.iter().all(|mode| mode.id != PLAN_MODE) {
            catalog.modes.insert(0, Choice { id: PLAN_MODE.to_owned(), description: String::new() });
        }
        self.keep_catalog(id, project, catalog.clone());
        Ok(catalog)
    }

    pub(crate) fn keep_catalog(&self, id: &EngineId, project: &Path, catalog: Catalog) {
        locked(&self.engines.catalogs).insert((id.clone(), project.to_owned()), catalog);
    }
}
