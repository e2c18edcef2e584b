//! Grok's extensions, and what it means differently.

use std::collections::HashMap;
use std::path::{Component, Path};

use agent_client_protocol::v1::schema::Meta;
use serde_json::{Value, json};
use troupe_protocol::{Ask, Context, Notice, PLAN_MODE, Tool, ToolKind, Usage};

use super::gate::{self, Gate};
use super::work::{Work, is_only_a_start};
use super::{KIND, requests, tools};
use crate::acp::asks::{Reply, Waiting};
use crate::acp::calls::Call;
use crate::acp::dialect::{Dialect, Review, Scene};
use crate::acp::errors::{turn_end, turn_failure};
use crate::acp::offers::Entry;
use crate::acp::rpc::{Incoming, Purpose, respond};
use crate::acp::session::Session;
use crate::acp::transcript::{Describe, Parent};
use crate::json::{Lenient, with};
use crate::machine::Outbox;
use crate::{Kind, Prompt, TurnEnd, Update};

const LIST_HOOKS: &str = "_x.ai/hooks/list";
const INTERJECT: &str = "_x.ai/interject";

#[derive(Default)]
pub struct Grok {
    /// Sent only if it turns out not to trust the folder.
    project_instructions: Option<String>,
    gate: Gate,
    work: Work,
    /// As the greeting lists them, with the size of each one's context.
    models: Vec<Value>,
    /// A steer is on its way, and may start a turn of its own.
    is_steering: bool,
    /// For each model call that is being retried: when the stream of its latest chunk began.
    retried: HashMap<Parent, Option<u64>>,
}

impl Dialect for Grok {
    fn kind(&self) -> Kind {
        KIND
    }

    fn describer(&self) -> Describe {
        tools::describe
    }

    fn meta(&self, session: &Session) -> Option<Meta> {
        gate::meta(session).as_object().cloned()
    }

    fn fork(&self, source: &str, session: &mut Session, out: &mut Outbox) {
        let workdir = &session.launch.workdir;
        let params = json!({ "sourceSessionId": source, "sourceCwd": workdir, "newCwd": workdir });
        session.rpc.untyped(Purpose::Copy, "_x.ai/session/fork", params, out);
    }

    fn opened(&mut self, session: &mut Session, out: &mut Outbox) {
        // It denies taking images and lists no modes, but has both.
        session.takes_images = true;
        session.offers.modes.entries =
            ["default", PLAN_MODE].map(|id| Entry { id: id.into(), ..Entry::default() }).into();
        // A resumed session keeps its mode and its system prompt, so only a new one has the profile's.
        if session.launch.resume.is_none() {
            session.offers.modes.current = Some("default".into());
            session.preamble.clear();
        }
        session.rpc.extension(LIST_HOOKS, json!({ "sessionId": session.id }), out);
    }

    fn lists_commands(&self) -> bool {
        true
    }

    /// `/context` draws only in its own terminal.
    fn withholds(&self, command: &str, _session: &Session) -> bool {
        ["always-approve", "yolo", "auto", "context"].contains(&command)
    }

    fn intercept(&mut self, incoming: &Incoming, session: &mut Session, out: &mut Outbox) -> bool {
        match *incoming {
            Incoming::Reply { purpose: Purpose::Initialize, result: Ok(greeting) } => {
                let state = &greeting["_meta"]["modelState"];
                self.models = state["availableModels"].list().into();
                session.offers.default_model = state["currentModelId"].filled().map(Into::into);
                return false;
            }
            Incoming::Reply { purpose: Purpose::Extension(LIST_HOOKS), result } => {
                if result.is_ok_and(|listed| listed["result"]["projectTrusted"] == false) {
                    session.preamble.splice(..0, self.project_instructions.take());
                }
            }
            Incoming::Reply { purpose: Purpose::Extension(INTERJECT), result } => {
                if std::mem::take(&mut self.is_steering) && result.is_ok() {
                    self.work.is_running = true;
                    out.update(Update::Steered);
                }
            }
            Incoming::Request { id, method: "_x.ai/hooks/run", params } => {
                respond(id, Ok(self.gate.decide(params, session)), out);
            }
            Incoming::Request { id, method, params } => {
                let Some((content, form)) = requests::read(method, params) else { return false };
                session.ask(Waiting { id: id.clone(), form }, None, content, out);
            }
            Incoming::Notification { method: "_x.ai/queue/changed", params } => {
                self.work.is_running |=
                    session.parent_of(params) == Some(None) && params["runningPromptId"].is_string();
            }
            Incoming::Notification { params, .. } => return self.take_notification(params, session, out),
            Incoming::Reply { .. } => return false,
        }
        true
    }

    fn review(&self, _call: &Call, tool: Tool, scene: &Scene) -> Review {
        // It is `sessions/<project>/<session>/plan.md` in Grok's own folder.
        let is_plan = |path: &Path| {
            path.ends_with(Path::new(scene.session).join("plan.md"))
                && path.ancestors().nth(3).is_some_and(|folder| folder.ends_with("sessions"))
                && !path.starts_with(scene.workdir)
                && !path.components().any(|part| part == Component::ParentDir)
        };
        match tool.changes.as_slice() {
            [change] if scene.planning && tool.kind == ToolKind::Edit && is_plan(&change.path) => {
                Review::Harmless
            }
            _ => Review::Ask(Ask::Permission { tool, reason: None }),
        }
    }

    /// A rejection without a message would cancel the turn.
    fn refusal(&self, rejection: Value, note: Option<&str>) -> Option<Reply> {
        let message = note.unwrap_or("I denied that. Do not try it in another way.");
        Some(Ok(with(rejection, "_meta", json!({ "followup_message": message }))))
    }

    /// Only text can be interjected. The host queues what is not confirmed.
    fn steer(&mut self, prompt: Prompt, session: &mut Session, out: &mut Outbox) {
        if prompt.images.is_empty() {
            self.is_steering = true;
            session.rpc.extension(INTERJECT, json!({ "sessionId": session.id, "text": prompt.text }), out);
        }
    }

    fn is_busy(&self, session: &Session) -> bool {
        self.is_steering || self.work.goes_on(session)
    }

    fn turn_ended(&mut self) {
        (self.gate, self.work, self.is_steering, self.retried) = Default::default();
    }
}

impl Grok {
    pub fn new(project_instructions: Option<String>) -> Self {
        Self { project_instructions, ..Self::default() }
    }

    fn take_notification(&mut self, params: &Value, session: &mut Session, out: &mut Outbox) -> bool {
        let update = &params["update"];
        match (update["sessionUpdate"].text(), session.parent_of(params)) {
            ("hook_execution", _) => self.gate.note_execution(params),
            ("subagent_spawned", _) => self.work.spawned(params, session, out),
            ("subagent_finished", _) => self.work.finished(params, session, out),
            ("tool_call_update", _) => return is_only_a_start(update, session),
            // At a turn's end it repeats the list, with the active step shown as done although it is not.
            ("plan", _) => return params.get("_meta").is_none(),
            ("retry_state", Some(parent)) if update["type"] == "retrying" => {
                let (reason, attempt) = (update["reason"].text(), &update["attempt"]);
                let why = format!("{reason}. Trying again ({attempt} of {}).", update["max_retries"]);
                self.retried.insert(parent.clone(), None);
                session.transcript.retry(parent, &why, out);
            }
            // The notice of a retry can overtake the last chunks of the try that failed.
            ("agent_message_chunk" | "agent_thought_chunk", Some(parent)) => {
                let began = params["_meta"]["streamStartMs"].count();
                let before = self.retried.get_mut(&parent).and_then(|latest| latest.replace(began));
                if before.is_some_and(|before| before != began) {
                    session.transcript.take_back(&parent, out);
                }
                return false;
            }
            ("response_completed", Some(parent)) => {
                self.retried.remove(&parent);
                session.transcript.end_stream(&parent, out);
                self.count(&update["usage"], parent.is_none(), session, out);
            }
            ("auto_compact_completed", Some(None)) => {
                out.notice(Notice::Compacted, "The context was compacted.")
            }
            ("image_dropped", Some(None)) => out.notice(Notice::Warning, update["notes"].prose()),
            ("task_backgrounded", _) => session.turn.iter_mut().for_each(|turn| turn.detached = true),
            ("turn_completed", Some(None)) => self.take_ending(update, session),
            _ => return false,
        }
        true
    }

    /// Each model call is counted as it ends, because the prompt's reply knows nothing of later work.
    fn count(&self, usage: &Value, is_own: bool, session: &mut Session, out: &mut Outbox) {
        let Some(turn) = &mut session.turn else { return };
        let inputs = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
        let input_tokens = inputs.iter().map(|name| usage[name].count()).sum();
        let output_tokens = usage["output_tokens"].count();
        turn.count(Usage { input_tokens, output_tokens, cost_usd: None });
        if !is_own {
            return;
        }

        // Grok takes a stream that merely stops for a whole answer. A whole one ends with its usage.
        turn.cut = usage.is_null().then(|| "the model's answer ended without its last part".into());
        if turn.cut.is_none() {
            let model = self
                .models
                .iter()
                .find(|model| model["modelId"].as_str() == session.offers.models.current.as_deref());
            let window = model.and_then(|model| model["_meta"]["totalContextTokens"].as_u64());
            out.update(Update::Context(Context { used: input_tokens + output_tokens, window }));
        }
    }

    /// A turn that Grok started by itself has no reply, so this alone says how it went.
    fn take_ending(&mut self, update: &Value, session: &mut Session) {
        self.work.is_running = false;
        let Some(end) = session.turn.as_mut().and_then(|turn| turn.end.as_mut()) else { return };
        if *end == TurnEnd::Completed && turn_end(KIND, &update["stop_reason"]) != TurnEnd::Completed {
            let message = update["agent_result"].filled().unwrap_or(update["stop_reason"].text());
            *end = TurnEnd::Failed(turn_failure(KIND, &json!({ "message": message })));
        }
    }
}
