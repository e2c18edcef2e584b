//! The requests of OpenCode and of the guard, and the replies to them.

use serde_json::{Value, json};
use troupe_protocol::{Answer, Ask, Question, Tool, ToolKind};

use super::machine::{Outgoing, Purpose};
use super::tools::{PLAN_TOOL, add_changes};
use super::transcript::Transcript;
use crate::json::Lenient;
use crate::machine::{questions, running_tool};

pub struct Request {
    pub source: Source,
    pub details: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Guard,
    Permission,
    Question,
}

impl Request {
    pub fn id(&self) -> &str {
        self.details["id"].text()
    }

    pub fn is_proposal(&self) -> bool {
        self.source == Source::Guard && self.permission() == PLAN_TOOL
    }

    /// One call can ask several times. The host is asked once, by the request that shows the most.
    pub fn is_redundant(&self, transcript: &mut Transcript) -> bool {
        let call = transcript.call(&self.details).filter(|_| self.source == Source::Permission);
        call.is_some_and(|call| match call.tool.kind {
            ToolKind::Edit => self.permission() == "external_directory",
            _ => call.allowed,
        })
    }

    pub fn ask(&self, transcript: &mut Transcript) -> Ask {
        let metadata = &self.details["metadata"];
        match self.source {
            Source::Question => {
                let asked = &self.details["questions"];
                let marked = |(question, raw): (Question, &Value)| Question {
                    multiple: raw["multiple"] == true,
                    ..question
                };
                Ask::Question {
                    questions: questions(asked).into_iter().zip(asked.list()).map(marked).collect(),
                }
            }
            Source::Guard if self.is_proposal() => Ask::Proposal { text: metadata["plan"].text().into() },
            // These are the arguments that will run, after any other plugin has changed them.
            Source::Guard => {
                Ask::Permission { tool: transcript.describe(self.permission(), metadata), reason: None }
            }
            Source::Permission => {
                let tool = transcript.call(&self.details).map(|call| call.tool.clone());
                Ask::Permission { tool: self.subject(tool), reason: self.reason() }
            }
        }
    }

    /// "Always" is never sent: the host remembers rules.
    pub fn reply(&self, answer: &Answer) -> Outgoing {
        let note = match answer {
            Answer::Deny { note: Some(note) } if !note.trim().is_empty() => Some(note.as_str()),
            _ => None,
        };
        let refusal =
            note.map_or("The user rejected this.".into(), |note| format!("The user rejected this: {note}"));
        let post = |kind, body| Outgoing::post(Purpose::Other, &[kind, self.id(), "reply"], body);

        match (self.source, answer) {
            (Source::Guard, Answer::Allow) => Outgoing::Guard(json!({ "id": self.id(), "refusal": null })),
            (Source::Guard, _) => Outgoing::Guard(json!({ "id": self.id(), "refusal": refusal })),
            (Source::Permission, Answer::Allow) => post("permission", json!({ "reply": "once" })),
            (Source::Permission, _) => {
                post("permission", json!({ "reply": "reject", "message": note.unwrap_or("Do not do this.") }))
            }
            (Source::Question, Answer::Reply { answers }) => post("question", json!({ "answers": answers })),
            // Rejecting a question could carry no note.
            (Source::Question, _) => post("question", json!({ "answers": [[refusal]] })),
        }
    }

    fn permission(&self) -> &str {
        self.details["permission"].text()
    }

    fn patterns(&self) -> String {
        self.details["patterns"].prose().replace('\n', ", ")
    }

    fn subject(&self, tool: Option<Tool>) -> Tool {
        let (permission, metadata) = (self.permission(), &self.details["metadata"]);
        let kind = if permission == "edit" { ToolKind::Edit } else { ToolKind::Other };
        let mut tool =
            tool.unwrap_or_else(|| running_tool(kind, permission, self.patterns(), metadata.clone()));
        add_changes(&mut tool, metadata);
        tool
    }

    /// Present only where allowing grants more than the tool's subject and changes show.
    fn reason(&self) -> Option<String> {
        match self.permission() {
            "external_directory" => {
                Some(format!("It reaches {}, outside the working folder.", self.patterns()))
            }
            "doom_loop" => Some("The model keeps repeating this call.".into()),
            "read" => Some("OpenCode's settings protect this file.".into()),
            _ => None,
        }
    }
}
