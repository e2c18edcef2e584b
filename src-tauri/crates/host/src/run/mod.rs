//! Runs. Each has an actor that logs what `troupe_workflow` decides, and then does what the run wants.

mod actor;
mod draft;
mod effects;
mod folders;
mod landing;

use std::path::Path;
use std::sync::Arc;

use tokio::sync::watch;
use troupe_protocol::method::{Cleaned, Merged, RunConfirm, RunDispatch, RunPlan};
use troupe_protocol::{Approval, Base, EngineId, ErrorCode, Plan, Result, Run, RunId, RunStatus};
use troupe_store::Change;
use troupe_workflow::run::{Creation, Input, RunEvent, create, decide};

use crate::registry::{Address, Reply, gone};
use crate::{Host, internal, new_id, now};

pub enum Message {
    Input(Box<Input>, Reply<Arc<Run>>),
    Watch(Reply<watch::Receiver<Arc<Run>>>),
    Merge(Mode, Reply<Merged>),
    Cleanup(Mode, Reply<Cleaned>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    DryRun,
    ForReal,
}

impl Address<Message> {
    pub async fn input(&self, input: Input) -> Result<Run> {
        self.ask(|reply| Message::Input(Box::new(input), reply)).await.map(Arc::unwrap_or_clone)
    }

    pub async fn current(&self) -> Result<Arc<Run>> {
        Ok(self.ask(Message::Watch).await?.borrow().clone())
    }
}

impl Host {
    pub(crate) async fn run(self: &Arc<Self>, id: &RunId) -> Result<Address<Message>> {
        self.runs.address(id, |mailbox| actor::start(self.clone(), id, mailbox)).await
    }

    pub(crate) async fn plan_run(
        self: &Arc<Self>,
        RunPlan { project, goal, engine }: RunPlan,
    ) -> Result<Run> {
        if goal.trim().is_empty() {
            return Err(
                ErrorCode::InvalidInput.because("The goal is empty. Say what the team should achieve.")
            );
        }
        let project = crate::projects::canonical_folder(&project)?;
        let base = self.base_of(&project).await?;
        let planner = match engine {
            Some(engine) => self.config()?.engine(&engine)?.profile.id,
            None => self.engine_of_role(&project, "planner").await?,
        };
        self.ready_engine(&planner).await?;
        self.create_run(&project, goal.trim().to_owned(), base, Some(planner), Vec::new()).await
    }

    pub(crate) async fn dispatch_run(self: &Arc<Self>, params: RunDispatch) -> Result<Run> {
        let project = crate::projects::canonical_folder(&params.project)?;
        let draft = self.draft_of_manifest(&project, &params.manifest).await?;
        let base = self.base_of(&project).await?;
        self.ensure_engines_ready(&project, &draft).await?;

        let (goal, approval) = (draft.plan.goal.clone(), params.approval.unwrap_or(Approval::Edits));
        let start =
            vec![Input::Planned(draft.clone()), Input::Confirm { draft, base: base.clone(), approval }];
        self.create_run(&project, goal, base, None, start).await
    }

    pub(crate) async fn edit_run(self: &Arc<Self>, id: &RunId, plan: Plan) -> Result<Run> {
        let actor = self.run(id).await?;
        actor.input(Input::Edit(self.draft(&actor.current().await?.project, plan).await?)).await
    }

    pub(crate) async fn confirm_run(self: &Arc<Self>, params: RunConfirm) -> Result<Run> {
        let actor = self.run(&params.run).await?;
        let run = actor.current().await?;
        let draft = self.draft(&run.project, params.plan.unwrap_or_else(|| run.plan.clone())).await?;
        if run.status == RunStatus::Confirming {
            draft.ensure_valid()?;
            self.ensure_engines_ready(&run.project, &draft).await?;
        }
        let (base, approval) =
            (self.base_of(&run.project).await?, params.approval.unwrap_or(Approval::Edits));
        actor.input(Input::Confirm { draft, base, approval }).await
    }

    pub(crate) async fn cancel_run(self: &Arc<Self>, id: &RunId) -> Result<Run> {
        let actor = self.run(id).await?;
        actor.input(Input::Cancel).await?;
        let mut states = actor.ask(Message::Watch).await?;
        let stopped = states.wait_for(|run| !run.stopping).await.map_err(gone)?;
        Ok(Run::clone(&stopped))
    }

    async fn base_of(&self, project: &Path) -> Result<Base> {
        self.in_repository(project, |repository| repository.base()).await
    }

    /// Stores the run with the events of its first inputs in one step, so that no half-made run can be left.
    async fn create_run(
        self: &Arc<Self>,
        project: &Path,
        goal: String,
        base: Base,
        planner: Option<EngineId>,
        inputs: Vec<Input>,
    ) -> Result<Run> {
        let project = self.use_project(project).await?.path;
        let creation = Creation { id: RunId(new_id(RunId::PREFIX)), project, goal, base, planner };
        let (at, parallelism) = (now(), self.config()?.parallelism());

        let mut run = create(&creation, at);
        let mut events = vec![RunEvent::Created(creation)];
        for input in inputs {
            let decided = decide(&run, input, parallelism, at)?;
            decided.iter().for_each(|event| troupe_workflow::run::apply(&mut run, event, at));
            events.extend(decided);
        }
        self.log(&run, &events, at).await?;
        self.run(&run.id).await?;
        Ok(run)
    }

    /// `run` is the state after the events.
    async fn log(&self, run: &Run, events: &[RunEvent], at: troupe_protocol::Timestamp) -> Result<()> {
        let mut changes = vec![Change::Run(run.headline())];
        for event in events {
            changes.push(Change::RunEvent(
                run.id.clone(),
                at,
                serde_json::to_string(event).map_err(internal)?,
            ));
        }
        self.store.commit(changes).await
    }
}
