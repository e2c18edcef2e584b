//! What Gemini says in prose where the protocol has a field for it.

use std::path::Path;

use agent_client_protocol::v1::schema::ToolCallUpdate;
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use troupe_protocol::{Ask, Tool, ToolKind};

use super::KIND;
use crate::Kind;
use crate::acp::asks::Reply;
use crate::acp::calls::Call;
use crate::acp::dialect::{Dialect, Review, Scene};
use crate::acp::rpc::Incoming;
use crate::acp::session::Session;
use crate::acp::transcript::Describe;
use crate::json::Lenient;
use crate::machine::Outbox;

const PROPOSAL: &str = "Requesting plan approval for: ";

#[derive(Default)]
pub struct Gemini {
    /// Those that it would not read by itself.
    pub project_instructions: Option<String>,
    /// Removed when the conversation ends.
    pub _policy: Option<NamedTempFile>,
}

impl Dialect for Gemini {
    fn kind(&self) -> Kind {
        KIND
    }

    fn describer(&self) -> Describe {
        describe
    }

    fn opened(&mut self, session: &mut Session, _out: &mut Outbox) {
        session.preamble.splice(..0, self.project_instructions.take());
    }

    fn lists_commands(&self) -> bool {
        true
    }

    /// These write to the project without a tool.
    fn withholds(&self, command: &str, session: &Session) -> bool {
        session.is_reader() && ["init", "restore"].contains(&command)
    }

    fn intercept(&mut self, incoming: &Incoming, session: &mut Session, out: &mut Outbox) -> bool {
        let Incoming::Notification { params, .. } = incoming else { return false };
        let update = &params["update"];
        let (kind, text) = (update["sessionUpdate"].text(), update["content"]["text"].text());

        if let Some(mode) = text.strip_prefix("[MODE_UPDATE] ").filter(|mode| session.offers.modes.has(mode))
        {
            if session.turn.is_some() {
                session.offers.modes.current = Some(mode.into());
                session.note_mode(out);
            }
            return true;
        }
        let Some(turn) = &mut session.turn else { return false };
        match kind {
            "agent_thought_chunk" if update["_meta"]["retry"] == true => return true,
            "agent_thought_chunk" if text.starts_with("[Retry ") => {
                // When the tries run out, the turn still ends as `end_turn`.
                turn.cut = Some("the model's answer broke off each time".into());
                session.transcript.retry(None, text, out);
                return true;
            }
            // It follows each whole answer of the model.
            "usage_update" => {
                turn.cut = None;
                session.transcript.end_stream(&None, out);
            }
            "tool_call_update" if update["kind"] == "execute" && update["status"] == "completed" => {
                let Ok(mut ended) = ToolCallUpdate::deserialize(update) else { return false };
                // Its terminal pads each line to its width.
                let lines: Vec<_> =
                    update["content"][0]["content"]["text"].text().lines().map(str::trim_end).collect();
                ended.fields.content = Some(vec![lines.join("\n").into()]);
                session.transcript.track(None, ended, out);
                return true;
            }
            "tool_call" => {
                turn.detached |= update["content"][0]["content"]["text"].text().ends_with("[background]")
            }
            _ => {}
        }
        false
    }

    fn review(&self, call: &Call, tool: Tool, scene: &Scene) -> Review {
        Review::Ask(match call.title.strip_prefix(PROPOSAL).filter(|_| name_of(call) == "exit_plan_mode") {
            Some(file) => {
                Ask::Proposal { text: (scene.read)(Path::new(file)).unwrap_or_else(|| file.into()) }
            }
            None => Ask::Permission { tool, reason: None },
        })
    }

    /// A rejection has no room for words. An error also keeps the tool from running, and the model is given it
    /// as the tool's result: legibly only if it is a bare string.
    fn refusal(&self, rejection: Value, note: Option<&str>) -> Option<Reply> {
        Some(note.map_or(Ok(rejection), |note| Err(json!(format!("The user denied this: {note}")))))
    }
}

/// A call has no input. Its id starts with the tool's name, and a command is its title.
fn describe(call: &Call, workdir: &Path) -> Option<Tool> {
    let name = name_of(call);
    let mut tool = match name {
        "exit_plan_mode" if call.title.starts_with(PROPOSAL) => return None,
        "invoke_agent" => call.tool_as(ToolKind::Agent, name, workdir),
        _ => Tool { name: name.into(), ..call.tool(workdir) },
    };
    if let Some(rest) = call.explanation.strip_prefix("[in ").filter(|_| tool.kind == ToolKind::Command) {
        let rest = rest.strip_suffix(" [background]").unwrap_or(rest);
        let folder = rest.split_once("] (").map_or(rest.trim_end_matches(']'), |(folder, _)| folder);
        tool.input = json!({ "cwd": workdir.join(folder) });
    }
    Some(tool)
}

fn name_of(call: &Call) -> &str {
    call.id.split_once("__").map_or(&call.title, |(name, _)| name)
}
