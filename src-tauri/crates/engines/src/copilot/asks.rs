//! What Copilot waits for, and how it is told the answer.

use serde_json::{Value, json};
use troupe_protocol::{Answer, Ask};

use super::form::Form;
use super::machine::Line;
use crate::json::Lenient;
use crate::machine::Outbox;

pub enum Pending {
    Permission {
        request: String,
    },
    Form {
        request: String,
        form: Form,
    },
    /// Unlike the others, this is a call of Copilot's own.
    Proposal {
        id: Value,
    },
}

impl Pending {
    pub fn answer(self, answer: &Answer, line: &mut Line, out: &mut Outbox) {
        let is_allowed = matches!(answer, Answer::Allow | Answer::Always { .. });
        let note = match answer {
            Answer::Deny { note } => note.as_deref().filter(|note| !note.trim().is_empty()),
            _ => None,
        };

        // A refusal without words would abort the turn.
        match self {
            Self::Permission { request } => {
                let result = match is_allowed {
                    true => json!({ "kind": "approve-once" }),
                    false => json!({ "kind": "reject", "feedback": note.unwrap_or("This is not allowed.") }),
                };
                let params = json!({ "requestId": request, "result": result });
                line.call("session.permissions.handlePendingPermissionRequest", params, out);
            }
            Self::Proposal { id } => {
                let result = match is_allowed {
                    true => json!({ "approved": true, "selectedAction": "interactive" }),
                    false => json!({ "approved": false, "feedback": note.unwrap_or("Keep planning.") }),
                };
                out.send(json!({ "id": id, "result": result }));
            }
            Self::Form { request, form } => {
                let result = match (answer, note) {
                    (Answer::Reply { answers }, _) => {
                        json!({ "action": "accept", "content": form.filled_in(answers) })
                    }
                    // A declined form has no room for words.
                    (_, Some(note)) if form.is_from_model => {
                        json!({ "action": "accept", "content": { "note": format!("I will not answer. {note}") } })
                    }
                    _ => json!({ "action": "decline" }),
                };
                line.call(
                    "session.ui.handlePendingElicitation",
                    json!({ "requestId": request, "result": result }),
                    out,
                );
            }
        }
    }
}

pub fn proposal(params: &Value) -> Ask {
    let mut parts: Vec<_> =
        [&params["summary"], &params["planContent"]].into_iter().filter_map(Lenient::filled).collect();
    parts.dedup();
    Ask::Proposal { text: parts.join("\n\n") }
}

/// What Copilot or a hook has to say of a request, beyond the tool.
pub fn reason(request: &Value) -> Option<String> {
    let bypass =
        (request["requestSandboxBypass"] == true).then_some("It would run outside Copilot's sandbox.");
    let said = ["warning", "hookMessage", "requestSandboxBypassReason"].map(|name| request[name].filled());
    let said: Vec<_> = bypass.into_iter().chain(said.into_iter().flatten()).collect();
    (!said.is_empty()).then(|| said.join(" "))
}
