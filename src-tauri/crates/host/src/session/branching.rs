//! The ways in which a conversation goes on elsewhere: as a fork, or in its engine's own CLI.

use troupe_protocol::method::NativeCommand;
use troupe_protocol::{ErrorCode, Result, Session, SessionId};
use troupe_store::{Change, ForkPoint};

use super::Prompter;
use super::actor::Actor;
use crate::settings::looks_secret;
use crate::{new_id, now};

impl Actor {
    /// The engine's own fork is made at the copy's first prompt.
    pub async fn fork(&mut self) -> Result<Session> {
        self.ensure_free(Prompter::Person)?;
        self.transcript.save().await?;

        let original = &self.transcript.session;
        let copy = Session {
            id: SessionId(new_id(SessionId::PREFIX)),
            parent: Some(original.id.clone()),
            is_fork: true,
            queue: Vec::new(),
            created_at: now(),
            updated_at: now(),
            ..original.clone()
        };
        let mut setup = self.transcript.setup.clone();
        let turn = self.transcript.last_turn.as_ref().map_or(0, |turn| turn.number);
        setup.fork.get_or_insert(ForkPoint { session: original.id.clone(), turn });

        self.host.store.copy_blobs(&original.id, &copy.id).await?;
        let transcript = Change::CopyTranscript { from: original.id.clone(), to: copy.id.clone() };
        self.host
            .store
            .commit(vec![Change::Session(Box::new(copy.clone()), Box::new(setup)), transcript])
            .await?;
        self.host.announce_session(&copy);
        Ok(copy)
    }

    pub async fn export(&mut self) -> Result<NativeCommand> {
        self.ensure_free(Prompter::Person)?;
        let (session, setup) = (&self.transcript.session, &self.transcript.setup);
        let engine = self.host.config()?.engine(&session.engine)?;
        let refuse = |problem: &str| ErrorCode::WrongState.because(format!("{} {problem}.", engine.name()));

        let conversation = setup
            .native_id()
            .ok_or_else(|| refuse("has not stored this session yet. Send a prompt first"))?;
        let resume = engine
            .kind
            .resume_arguments(conversation)
            .ok_or_else(|| refuse("has no command that resumes a session"))?;
        let program = engine.profile.command.clone().unwrap_or(engine.kind.id().0);
        let command: Vec<String> =
            [program].into_iter().chain(engine.profile.args.iter().cloned()).chain(resume).collect();

        let plain = engine.profile.env.iter().filter(|(name, _)| !looks_secret(name));
        let variables: String =
            plain.map(|(name, value)| format!("{name}={} ", shell_words::quote(value))).collect();
        let folder = session.workdir.clone();
        let line = format!(
            "cd {} && {variables}{}",
            shell_words::quote(&folder.to_string_lossy()),
            shell_words::join(&command)
        );

        // Two processes must not write to one conversation.
        self.release().await;
        Ok(NativeCommand { folder, command, line })
    }
}
