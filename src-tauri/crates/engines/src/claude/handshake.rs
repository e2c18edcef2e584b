//! The control requests that come before the first prompt.

use serde_json::{Value, json};
use troupe_protocol::{Catalog, Cause};

use super::CLAUDE;
use super::catalog::{catalog, commands};
use crate::Update;
use crate::failure::failure;
use crate::json::{Lenient, with};
use crate::machine::Outbox;

/// Each is also the id of its one request.
const INITIALIZE: &str = "initialize";
const GET_SETTINGS: &str = "get_settings";
const SET_MODEL: &str = "set_model";

#[derive(Default)]
pub struct Handshake {
    pub instructions: Option<String>,
    /// Unless something names a model, a resumed Claude keeps its last one instead of taking the default.
    pub may_keep_old_model: bool,
    pub hooks_the_shell: bool,
    pub is_done: bool,
    catalog: Catalog,
    default_model: Value,
}

impl Handshake {
    pub fn begin(&mut self, out: &mut Outbox) {
        let mut greeting = json!({});
        if let Some(instructions) = self.instructions.take() {
            greeting["appendSystemPrompt"] = instructions.into();
        }
        if self.hooks_the_shell {
            greeting["hooks"] =
                json!({ "PreToolUse": [{ "matcher": "Bash", "hookCallbackIds": ["shell"] }] });
        }
        request(INITIALIZE, greeting, out);
    }

    pub fn replied(&mut self, reply: &Value, out: &mut Outbox) {
        let response = &reply["response"];
        match reply["request_id"].text() {
            INITIALIZE if reply["subtype"] != "success" => {
                out.update(Update::Exited(failure(CLAUDE, Cause::Unusable, reply["error"].text())));
            }
            INITIALIZE => {
                self.catalog = catalog(response);
                out.update(Update::Catalog(self.catalog.clone()));

                let default = response["models"].list().iter().find(|model| model["value"] == "default");
                self.default_model = default.map(|model| model["resolvedModel"].clone()).unwrap_or_default();
                match self.may_keep_old_model {
                    true => request(GET_SETTINGS, json!({}), out),
                    false => self.is_done = true,
                }
            }
            GET_SETTINGS if self.has_kept_old_model(response) => request(SET_MODEL, json!({}), out),
            GET_SETTINGS | SET_MODEL => self.is_done = true,
            _ => {}
        }
    }

    pub fn commands_changed(&mut self, list: &Value, out: &mut Outbox) {
        if self.is_done {
            self.catalog.commands = commands(list);
            out.update(Update::Catalog(self.catalog.clone()));
        }
    }

    fn has_kept_old_model(&self, settings: &Value) -> bool {
        let (named, applied) = (&settings["effective"], &settings["applied"]["model"]);
        let is_chosen = named["model"].is_string() || named["env"]["ANTHROPIC_MODEL"].is_string();
        !is_chosen && applied.is_string() && *applied != self.default_model
    }
}

fn request(subtype: &str, fields: Value, out: &mut Outbox) {
    let request = with(fields, "subtype", subtype);
    out.send(json!({ "type": "control_request", "request_id": subtype, "request": request }));
}
