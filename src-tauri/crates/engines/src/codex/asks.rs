//! Codex's requests for a person, and the replies to them.

use serde_json::{Map, Value, json};
use troupe_protocol::{Answer, Ask, Tool, ToolKind};

use super::items;
use super::launch::Confinement;
use super::transcript::Transcript;
use crate::Key;
use crate::json::Lenient;
use crate::machine::{questions, running_tool};

const COMMAND: &str = "item/commandExecution/requestApproval";
const FILE_CHANGE: &str = "item/fileChange/requestApproval";
const PERMISSIONS: &str = "item/permissions/requestApproval";
const QUESTION: &str = "item/tool/requestUserInput";
const ELICITATION: &str = "mcpServer/elicitation/request";

pub struct Request {
    pub id: Value,
    pub method: String,
    pub params: Value,
}

impl Request {
    /// The ask and the open tool that waits for it. `None` for a request that cannot be shown faithfully.
    pub fn ask(&self, transcript: &Transcript, confinement: Confinement) -> Option<(Ask, Option<Key>)> {
        let params = &self.params;
        let mut open = transcript.tools().get_key_value(params["itemId"].text());
        let given = params["reason"].filled();

        let (tool, beyond) = match self.method.as_str() {
            QUESTION => return Some((Ask::Question { questions: questions(&params["questions"]) }, None)),
            COMMAND => self.command(open.map(|(_, tool)| tool), transcript, confinement)?,
            FILE_CHANGE => {
                let root = params["grantRoot"]
                    .filled()
                    .map(|root| format!("It asks to write anywhere under {root}."));
                (open?.1.clone(), root)
            }
            PERMISSIONS => {
                let tool =
                    running_tool(ToolKind::Other, "request_permissions", "", params["permissions"].clone());
                (tool, Some("It asks for wider permissions for this turn.".into()))
            }
            // Any other elicitation is a form to fill in.
            ELICITATION if params["_meta"]["codex_approval_kind"] == "mcp_tool_call" => {
                let call = &params["_meta"];
                let name = format!("mcp__{}__{}", params["serverName"].text(), call["tool_name"].text());
                open = transcript
                    .tools()
                    .iter()
                    .find(|(_, tool)| tool.name == name && tool.input == call["tool_params"]);
                (
                    running_tool(
                        ToolKind::Other,
                        &name,
                        params["message"].text(),
                        call["tool_params"].clone(),
                    ),
                    None,
                )
            }
            _ => return None,
        };

        let reasons: Vec<_> = beyond.as_deref().into_iter().chain(given).collect();
        let reason = (!reasons.is_empty()).then(|| reasons.join(" "));
        Some((Ask::Permission { tool, reason }, open.map(|(item, _)| item.clone())))
    }

    /// The tool, and what allowing it grants beyond running the command.
    fn command(
        &self,
        open: Option<&Tool>,
        transcript: &Transcript,
        confinement: Confinement,
    ) -> Option<(Tool, Option<String>)> {
        let params = &self.params;
        let host = params["networkApprovalContext"]["host"].filled();
        let tool = match params["command"].filled() {
            Some(_) => items::command(params, &transcript.workdir),
            None => open
                .cloned()
                .or(host.map(|host| running_tool(ToolKind::Fetch, "network", host, Value::Null)))?,
        };

        let beyond = if let Some(host) = host {
            Some(format!("The command asks to reach {host}."))
        } else if !params["additionalPermissions"].is_null() {
            Some(format!("The command asks for more permissions: {}.", params["additionalPermissions"]))
        } else if params["kind"] == "writeStdin" {
            Some("This is input for a command that is already running.".into())
        } else if confinement == Confinement::Workspace {
            // What stays in this sandbox is not asked about.
            Some("The command asks to run outside the sandbox.".into())
        } else {
            None
        };
        Some((tool, beyond))
    }

    /// Always for this one request: a lasting approval would write a rule into the user's settings.
    pub fn reply(&self, answer: &Answer) -> Value {
        let allowed = *answer == Answer::Allow;
        let decision = if allowed { "accept" } else { "decline" };
        let result = match self.method.as_str() {
            COMMAND | FILE_CHANGE => json!({ "decision": decision }),
            ELICITATION => json!({ "action": decision, "content": allowed.then(Map::new) }),
            PERMISSIONS if allowed => json!({ "permissions": self.params["permissions"], "scope": "turn" }),
            PERMISSIONS => json!({ "permissions": {}, "scope": "turn" }),
            QUESTION => {
                let given = if let Answer::Reply { answers } = answer { answers.as_slice() } else { &[] };
                let ids = self.params["questions"].list().iter().map(|question| question["id"].text());
                json!({ "answers": ids.zip(given.iter().map(|labels| json!({ "answers": labels }))).collect::<Value>() })
            }
            _ => {
                return json!({ "id": self.id, "error": { "code": -32601, "message": "Troupe does not support this." } });
            }
        };
        json!({ "id": self.id, "result": result })
    }
}
