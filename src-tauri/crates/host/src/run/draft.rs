//! Resolves a plan against the roles and engines of this machine.

use std::collections::BTreeSet;
use std::path::Path;

use futures_util::future::try_join_all;
use troupe_protocol::{Access, Contract, EngineId, ErrorCode, Plan, Result};
use troupe_workflow::plan;
use troupe_workflow::run::{Assignment, Draft};

use crate::Host;

impl Host {
    pub(crate) async fn draft(&self, project: &Path, plan: Plan) -> Result<Draft> {
        let config = self.config()?;
        let roles = self.roles(&config, Some(project))?;
        let plan = plan::normalized(plan);
        let problems = plan::problems(&plan, &roles.names(), &config.engine_ids());

        let named =
            |task: &Contract| task.engine.clone().or_else(|| roles.get(&task.role).ok()?.engine.clone());
        let default = match plan.tasks.iter().all(|task| named(task).is_some()) {
            true => EngineId::default(),
            false => self.default_engine(&config).await,
        };
        let assign = |task: &Contract| Assignment {
            engine: named(task).unwrap_or_else(|| default.clone()),
            access: task
                .access
                .unwrap_or_else(|| roles.get(&task.role).map_or(Access::ReadOnly, |role| role.access)),
        };
        Ok(Draft { assignments: plan.tasks.iter().map(assign).collect(), plan, problems })
    }

    /// An error unless the plan could start.
    pub(crate) async fn draft_of_manifest(&self, project: &Path, manifest: &str) -> Result<Draft> {
        let unreadable =
            |cause| ErrorCode::InvalidPlan.because(format!("The manifest is not a plan: {cause}"));
        let mut plan = plan::parse_manifest(manifest).map_err(unreadable)?;
        if let Some(first) = plan.tasks.first().filter(|_| plan.goal.trim().is_empty()) {
            plan.goal = crate::title_of(first.label());
        }
        let draft = self.draft(project, plan).await?;
        draft.ensure_valid()?;
        Ok(draft)
    }

    pub(super) async fn engine_of_role(&self, project: &Path, role: &str) -> Result<EngineId> {
        let config = self.config()?;
        match self.roles(&config, Some(project))?.get(role)?.engine.clone() {
            Some(bound) => Ok(bound),
            None => Ok(self.default_engine(&config).await),
        }
    }

    /// One engine that is not ready blocks the whole start.
    pub(super) async fn ensure_engines_ready(&self, project: &Path, draft: &Draft) -> Result<()> {
        let mut engines: BTreeSet<EngineId> =
            draft.assignments.iter().map(|task| task.engine.clone()).collect();
        if draft.plan.tasks.iter().any(|task| task.independent_review_required) {
            engines.insert(self.engine_of_role(project, "reviewer").await?);
        }
        try_join_all(engines.iter().map(|engine| self.ready_engine(engine))).await.map(drop)
    }
}
