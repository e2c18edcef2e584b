//! One conversation with an agent: its turns, from the prompt to their one end.

use agent_client_protocol::v1::schema::{
    AvailableCommand, CancelNotification, ContentBlock, ImageContent, PromptRequest,
    RequestPermissionRequest, SessionNotification, SessionUpdate, TextContent, UsageUpdate,
};
use agent_client_protocol::{Error, JsonRpcMessage};
use serde::Deserialize;
use serde_json::{Value, json};
use troupe_protocol::{Answer, Catalog, Cause, Choice, Context, Failure, Notice, Usage};

use super::asks::cancelled;
use super::dialect::Dialect;
use super::errors::{turn_end, turn_failure};
use super::rpc::{Incoming, Purpose, notify, respond};
use super::session::{PREAMBLE_END, PREAMBLE_START, Session, Turn};
use super::setup::Setup;
use crate::diff::ReadFile;
use crate::failure::failure;
use crate::machine::{Machine, Outbox};
use crate::{Launch, Prompt, TurnEnd, Update};

pub struct Agent {
    dialect: Box<dyn Dialect>,
    setup: Setup,
    session: Session,
    /// As the host last saw it.
    catalog: Option<Catalog>,
    is_stored: bool,
    /// The agent reports the session's running total. For a resumed one, its start is not known.
    spent: Option<f64>,
}

impl Agent {
    pub fn new(dialect: impl Dialect + 'static, launch: Launch, read: ReadFile) -> Self {
        Self {
            spent: launch.resume.is_none().then_some(0.0),
            session: Session::new(launch, dialect.describer(), read),
            dialect: Box::new(dialect),
            setup: Setup::default(),
            catalog: None,
            is_stored: false,
        }
    }

    fn send_prompt(&mut self, blocks: Vec<ContentBlock>, out: &mut Outbox) {
        self.session.rpc.request(Purpose::Prompt, &PromptRequest::new(self.session.id.clone(), blocks), out);
    }

    fn handle(&mut self, incoming: Incoming, out: &mut Outbox) -> Result<(), Failure> {
        match incoming {
            Incoming::Reply { purpose: Purpose::Prompt, result } => self.take_reply(result, out),
            Incoming::Reply { purpose, result } => {
                self.setup.receive(purpose, result, &mut self.session, &mut *self.dialect, out)?;
            }
            Incoming::Request { id, method, params } if RequestPermissionRequest::matches_method(method) => {
                match RequestPermissionRequest::deserialize(params) {
                    Ok(request) => self.session.ask_permission(id, request, &*self.dialect, out),
                    Err(_) => respond(id, Ok(cancelled()), out),
                }
            }
            Incoming::Request { id, .. } => respond(id, Err(json!(Error::method_not_found())), out),
            Incoming::Notification { method, params } if SessionNotification::matches_method(method) => {
                self.take_update(params, out);
            }
            Incoming::Notification { .. } => {}
        }
        Ok(())
    }

    fn take_update(&mut self, params: &Value, out: &mut Outbox) {
        let Ok(update) = SessionUpdate::deserialize(&params["update"]) else { return };
        let session = &mut self.session;
        // Some updates come before the reply that names the session.
        let is_own = session.id.is_empty() || params["sessionId"] == session.id;

        match update {
            SessionUpdate::AvailableCommandsUpdate(update) if is_own => {
                let choice =
                    |command: AvailableCommand| Choice { id: command.name, description: command.description };
                let commands = update.available_commands.into_iter().map(choice);
                let commands =
                    commands.filter(|command| !self.dialect.withholds(&command.id, session)).collect();
                session.offers.commands = Some(commands);
            }
            // While they are being chosen, these echoes lag behind the replies.
            SessionUpdate::ConfigOptionUpdate(update) if is_own && self.setup.is_over => {
                session.offers.configure(update.config_options);
                session.note_mode(out);
            }
            SessionUpdate::CurrentModeUpdate(update) if is_own && self.setup.is_over => {
                session.offers.modes.current = Some(update.current_mode_id.to_string());
                session.note_mode(out);
            }
            SessionUpdate::UsageUpdate(update) if is_own => self.measure(update, out),
            update => {
                if let Some(parent) = session.parent_of(params) {
                    self.announce_id(out);
                    self.session.transcript.apply(parent, update, out);
                }
            }
        }
    }

    fn measure(&mut self, update: UsageUpdate, out: &mut Outbox) {
        let total = update.cost.filter(|cost| cost.currency == "USD").map(|cost| cost.amount);
        let cost_usd = total.and_then(|total| Some((total - self.spent.replace(total)?).max(0.0)));
        let Some(turn) = &mut self.session.turn else { return };
        if cost_usd.is_some() {
            turn.count(Usage { cost_usd, ..Usage::default() });
        }
        out.update(Update::Context(Context {
            used: update.used,
            window: Some(update.size).filter(|size| *size > 0),
        }));
    }

    /// An agent stores a session only once it has a prompt.
    fn announce_id(&mut self, out: &mut Outbox) {
        if !std::mem::replace(&mut self.is_stored, true) && self.setup.can_resume() {
            out.update(Update::Resumable(self.session.id.clone()));
        }
    }

    fn take_reply(&mut self, result: Result<&Value, &Value>, out: &mut Outbox) {
        if result.is_ok_and(|reply| reply["stopReason"] == "end_turn") {
            self.announce_id(out);
        }
        let (kind, Some(turn)) = (self.dialect.kind(), &mut self.session.turn) else { return };
        if let Some(usage) = result.ok().and_then(|reply| self.dialect.usage(reply)) {
            turn.count(usage);
        }

        let end = match result.map(|reply| turn_end(kind, &reply["stopReason"])) {
            _ if turn.interrupted => TurnEnd::Interrupted,
            // Some agents end a turn this way when a tool is rejected.
            Ok(TurnEnd::Interrupted) if turn.denied => TurnEnd::Completed,
            Ok(TurnEnd::Interrupted) => {
                TurnEnd::Failed(failure(kind, Cause::Provider, "it cancelled the turn"))
            }
            Ok(end) => end,
            Err(error) => TurnEnd::Failed(turn_failure(kind, error)),
        };
        if end == TurnEnd::Completed && !turn.notes.is_empty() {
            let notes = format!("I denied a tool call: {}", std::mem::take(&mut turn.notes).join("\n"));
            self.session.transcript.end_stream(&None, out);
            return self.send_prompt(vec![text_block(notes)], out);
        }
        turn.end = Some(end);
    }

    fn end_turn_if_over(&mut self, out: &mut Outbox) {
        if self.session.turn.take_if(|turn| turn.interrupted && turn.detached).is_some() {
            let why = "it was ended to stop a command in the background";
            return out.update(Update::Exited(failure(self.dialect.kind(), Cause::Crashed, why)));
        }

        let is_busy = self.dialect.is_busy(&self.session);
        let is_over = |turn: &mut Turn| match turn.end {
            None => false,

            Some(TurnEnd::Completed) => !is_busy,
            Some(_) => true,
        };
        let Some(Turn { end: Some(end), usage, cut, .. }) = self.session.turn.take_if(is_over) else {
            return;
        };
        let end = match (end, cut) {
            (TurnEnd::Completed, Some(why)) => {
                TurnEnd::Failed(failure(self.dialect.kind(), Cause::Network, &why))
            }
            (end, _) => end,
        };

        self.session.withdraw_asks(out);
        self.session.transcript.end_turn(out);
        self.session.children.clear();
        self.dialect.turn_ended();
        out.update(Update::TurnEnded { end, usage });
    }

    fn publish_catalog(&mut self, out: &mut Outbox) {
        let offers = &self.session.offers;
        if self.setup.is_over && (offers.commands.is_some() || !self.dialect.lists_commands()) {
            let catalog = offers.catalog();
            if self.catalog.as_ref() != Some(&catalog) {
                out.update(Update::Catalog(self.catalog.insert(catalog).clone()));
            }
        }
    }
}

impl Machine for Agent {
    fn greet(&mut self, out: &mut Outbox) {
        self.session.rpc.initialize(out);
    }

    fn is_ready(&self) -> bool {
        self.setup.is_over
    }

    fn prompt(&mut self, prompt: Prompt, out: &mut Outbox) {
        let (session, name) = (&mut self.session, self.dialect.kind().name());
        let command =
            prompt.text.trim_start().strip_prefix(['/', '$']).and_then(|rest| rest.split_whitespace().next());
        if let Some(command) = command.filter(|command| self.dialect.withholds(command, session)) {
            let message = format!("{name}'s command /{command} is not available in this session.");
            let end = TurnEnd::Failed(Failure::new(Cause::Provider, message));
            return out.update(Update::TurnEnded { end, usage: None });
        }

        // An agent sees a command only at the very start of a prompt.
        let mut listed = session.offers.commands.iter().flatten();
        let is_command = listed.any(|listed| Some(listed.id.as_str()) == command);
        let mut blocks = Vec::new();
        if !is_command && !session.preamble.is_empty() {
            let preamble = std::mem::take(&mut session.preamble).join("\n\n");
            blocks.push(text_block(format!("{PREAMBLE_START}{preamble}{PREAMBLE_END}")));
        }
        blocks.push(text_block(prompt.text));
        if session.takes_images {
            let images =
                prompt.images.into_iter().map(|image| ImageContent::new(image.data, image.media_type));
            blocks.extend(images.map(ContentBlock::Image));
        } else if !prompt.images.is_empty() {
            out.notice(Notice::Warning, "This agent takes no images, so only the text was sent.");
        }

        session.turn = Some(Turn::default());
        self.send_prompt(blocks, out);
    }

    fn steer(&mut self, prompt: Prompt, out: &mut Outbox) {
        if self.session.is_attended() {
            self.dialect.steer(prompt, &mut self.session, out);
        }
    }

    fn answer(&mut self, ask: &str, answer: Answer, out: &mut Outbox) {
        if let Some(waiting) = self.session.asks.remove(ask) {
            self.session.settle(waiting, answer, &*self.dialect, out);
        }
    }

    fn interrupt(&mut self, out: &mut Outbox) {
        let Some(turn) = self.session.turn.as_mut().filter(|turn| !turn.interrupted) else { return };
        turn.interrupted = true;
        turn.end = turn.end.take().map(|_| TurnEnd::Interrupted);
        self.session.transcript.stopping = true;

        notify(&CancelNotification::new(self.session.id.clone()), out);
        self.session.withdraw_asks(out);
        self.end_turn_if_over(out);
    }

    fn receive(&mut self, message: &Value, out: &mut Outbox) {
        let Some(incoming) = self.session.rpc.classify(message) else { return };
        // Streamed content, which is nearly every message, never changes the catalog.
        let may_offer = !matches!(incoming, Incoming::Notification { params, .. } if params["update"].get("content").is_some());
        let handled = match self.dialect.intercept(&incoming, &mut self.session, out) {
            true => Ok(()),
            false => self.handle(incoming, out),
        };

        let unusable = |why| failure(self.dialect.kind(), Cause::Unusable, why);
        if let Err(failure) =
            handled.and_then(|()| self.setup.advance(&mut self.session, out).map_err(unusable))
        {
            return out.update(Update::Exited(failure));
        }
        if may_offer {
            self.publish_catalog(out);
        }
        self.end_turn_if_over(out);
    }
}

fn text_block(text: String) -> ContentBlock {
    ContentBlock::Text(TextContent::new(text))
}
