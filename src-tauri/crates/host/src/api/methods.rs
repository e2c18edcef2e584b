//! Routes each method of the table to the part of the host that does it.

use std::path::PathBuf;

use troupe_protocol::method::*;
use troupe_protocol::{Answer, Ask, ErrorCode, ImageId, Result, Run, RunId, SessionId};
use troupe_store::Change;
use troupe_workflow::run::Input;

use super::Connection;
use crate::projects::{canonical_folder, list_folders};
use crate::run::{self, Mode};
use crate::session::{self, Prompter, Typed, Urgency};
use crate::settings::set;
use crate::{blocking, locked};

macro_rules! handle {
    (|$connection:ident, $host:ident| $($method:ident $fields:tt => $body:expr),* $(,)?) => {$(
        impl Handle<$method> for Connection {
            #[allow(unused_variables, reason = "few methods need both the connection and the host")]
            async fn handle(&self, params: $method) -> Result<<$method as Method>::Output> {
                let ($connection, $host) = (self, &self.host);
                handle!(@bind params, $method, $fields);
                $body
            }
        }
    )*};
    (@bind $params:ident, $method:ident, ($whole:ident)) => { let $whole = $params; };
    (@bind $params:ident, $method:ident, $fields:tt) => { let $method $fields = $params; };
}

handle! { |connection, host|
    AuthHello { credential } => {
        connection.admit(host.right_of(&credential).await?);
        Ok(host.status())
    },
    AuthRedeem { code } => {
        let credential = host.redeem(&code).await?;
        connection.admit(Right::Person);
        Ok(Credential { credential })
    },
    AuthLink {} => Ok(Link { url: format!("{}/#link={}", host.url, host.auth.link_code()) }),

    HostStatusGet {} => Ok(host.status()),
    HostStay {} => {
        host.staying.get_or_init(|| host.activity.begin());
        Ok(host.status())
    },
    HostStop {} => {
        host.stopping.cancel();
        Ok(host.status())
    },
    HostDoctor { depth } => host.doctor(depth).await,

    TopicWatch { topic } => connection.watch(topic).await,
    TopicUnwatch { topic } => {
        locked(&connection.watches).remove(&topic);
        Ok(())
    },

    ProjectAdd { path } => host.use_project(&path).await,
    ProjectRemove { path } => host.change_projects(Change::RemoveProject(path)).await,
    FolderList { path } => blocking(|| list_folders(&path.unwrap_or_else(|| PathBuf::from("~")))).await,

    RoleList { project } => {
        let config = host.config()?;
        let project = project.as_deref().map(canonical_folder).transpose()?;
        let roles = host.roles(&config, project.as_deref())?.all();
        Ok(Roles { roles, default_engine: host.default_engine(&config).await, preferred_engine: config.default_engine })
    },
    RoleBind { role, engine, model, project } => {
        let config = host.config()?;
        let name = host.roles(&config, project.as_deref())?.get(&role)?.name.clone();
        let engine = engine.map(|id| config.engine(&id)).transpose()?.map(|engine| engine.profile.id.0);
        host.edit_config(&["roles", &name], |table| {
            set(table, "engine", engine);
            set(table, "model", model.as_deref().map(str::trim).filter(|model| !model.is_empty()));
        })
    },
    EnginePrefer { engine } => {
        let engine = engine.map(|id| host.config()?.engine(&id)).transpose()?.map(|engine| engine.profile.id.0);
        host.edit_config(&[], |table| set(table, "default_engine", engine))
    },
    EngineCatalog { engine, project } => host.catalog(&engine, &canonical_folder(&project)?).await,
    ProfileList {} => Ok(Profiles { profiles: host.config()?.profiles() }),
    ProfileSave { profile } => host.save_profile(profile),
    ProfileRemove { engine } => host.remove_profile(&engine).await,
    SecretSet(params) => host.set_secret(params).await,

    NativeList(params) => host.native_sessions(params).await,
    NativeImport(params) => host.import(params).await,

    SessionList { project, after } => {
        let project = project.map(|path| canonical_folder(&path).unwrap_or(path));
        let after = match after {
            Some(id) => Some(host.store.session(&id).await?.0),
            None => None,
        };
        host.store.sessions(project.as_deref(), after.as_ref()).await
    },
    SessionCreate(params) => host.create_session(params).await,
    SessionGet { session, before } => {
        host.session(&session).await?.ask(|reply| session::Message::Page { before, reply }).await
    },
    SessionSend { session, prompt, images } => {
        let typed = Typed { text: prompt, images: images.unwrap_or_default() };
        let send = |reply| session::Message::Send { typed, by: Prompter::Person, reply };
        Ok(host.session(&session).await?.ask(send).await?.turn)
    },
    SessionQueue { session, prompt, images } => connection.follow_up(&session, prompt, images, Urgency::AfterTheTurn).await,
    SessionSteer { session, prompt, images } => connection.follow_up(&session, prompt, images, Urgency::Steer).await,
    SessionUnqueue { session, queued } => {
        host.session(&session).await?.ask(|reply| session::Message::Unqueue(queued, reply)).await
    },
    SessionFork { session } => host.session(&session).await?.ask(session::Message::Fork).await,
    SessionExport { session } => host.session(&session).await?.ask(session::Message::Export).await,
    SessionStop { session } => host.session(&session).await?.ask(session::Message::Stop).await,
    SessionUpdate(params) => {
        host.session(&params.session).await?.ask(|reply| session::Message::Update(params, reply)).await
    },
    ItemText { session, position } => {
        // Reading a page first has the actor save what it still holds.
        host.session(&session).await?.ask(|reply| session::Message::Page { before: Some(0), reply }).await?;
        host.store.item_text(&session, position).await
    },
    ImagePut { data } => host.put_image(&data).await,
    ImageGet { image } => host.image(&image).await,

    RuleList { project } => Ok(Rules { rules: host.store.rules(&canonical_folder(&project)?).await? }),
    RuleRemove { rule } => host.store.commit(vec![Change::RemoveRule(rule)]).await,
    RequestList {} => Ok(Requests { requests: host.overview.requests() }),
    RequestAnswer { request, answer } => {
        let pending = host.overview.request(&request)?;
        match (pending.ask, pending.run, pending.session) {
            (Ask::Plan, Some(run), _) => connection.answer_plan(run, answer).await.map(drop),
            (_, _, Some(session)) => {
                host.session(&session).await?.ask(|reply| session::Message::Answer { request, answer, reply }).await
            }
            _ => Err(crate::overview::not_pending(&request)),
        }
    },

    PlanValidate { project, manifest } => Ok(host.draft_of_manifest(&canonical_folder(&project)?, &manifest).await?.plan),
    RunPlan(params) => host.plan_run(params).await,
    RunDispatch(params) => host.dispatch_run(params).await,
    RunGet { run } => Ok(Run::clone(&*host.run(&run).await?.current().await?)),
    RunEdit { run, plan } => host.edit_run(&run, plan).await,
    RunConfirm(params) => host.confirm_run(params).await,
    RunCancel { run } => host.cancel_run(&run).await,
    RunRetry { run, task } => host.run(&run).await?.input(Input::Retry { task }).await,
    RunDiff { run, task } => host.run_changes(&*host.run(&run).await?.current().await?, task).await,
    RunMerge { run, dry_run } => host.run(&run).await?.ask(|reply| run::Message::Merge(mode(dry_run), reply)).await,
    RunCleanup { run, dry_run } => host.run(&run).await?.ask(|reply| run::Message::Cleanup(mode(dry_run), reply)).await,
}

impl Connection {
    async fn follow_up(
        &self,
        id: &SessionId,
        text: String,
        images: Option<Vec<ImageId>>,
        urgency: Urgency,
    ) -> Result<()> {
        let typed = Typed { text, images: images.unwrap_or_default() };
        self.host.session(id).await?.ask(|reply| session::Message::FollowUp { typed, urgency, reply }).await
    }

    async fn answer_plan(&self, run: RunId, answer: Answer) -> Result<Run> {
        match answer {
            Answer::Allow => self.host.confirm_run(RunConfirm { run, plan: None, approval: None }).await,
            Answer::Deny { .. } => self.host.cancel_run(&run).await,
            _ => Err(ErrorCode::InvalidInput.because("Answer a plan with allow or deny.")),
        }
    }
}

fn mode(dry_run: Option<bool>) -> Mode {
    if dry_run.unwrap_or_default() { Mode::DryRun } else { Mode::ForReal }
}
