//! One set of scenarios for every engine. In a snapshot, `>` marks what was sent to the engine.

use std::fmt::Write;

use serde_json::json;
use troupe_protocol::{Ask, ItemBody, Tool};

use super::{Bench, recording};
use crate::claude::CLAUDE;
use crate::codex::CODEX;
use crate::copilot::COPILOT;
use crate::{Kind, Update};

macro_rules! scenarios {
    ($($promise:ident: $name:literal,)*) => {$(
        #[test]
        fn $promise() {
            for kind in [CLAUDE, CODEX, COPILOT] {
                insta::assert_snapshot!(format!("{}-{}", kind.id(), $name), replay(kind, $name));
            }
        }
    )*};
}

scenarios! {
    thinking_text_and_an_allowed_command_each_appear_once: "command",
    an_edit_has_its_hunks_in_the_ask: "edits",
    a_denial_tells_the_engine_the_note: "deny",
    a_stop_withdraws_the_open_ask: "stop-ask",
    a_stop_ends_the_running_command: "stop-command",
    a_cut_stream_is_dropped_and_retried: "cut",
    a_refused_credential_is_a_failure_and_no_answer: "refused",
    todos_become_a_plan_and_questions_get_replies: "todo-question",
    a_turn_lasts_until_its_sub_agent_has_ended: "sub-agent",
}

#[test]
fn unknown_and_misshapen_messages_change_nothing() {
    let strays = [
        json!(7),
        json!([]),
        json!({ "type": "novel", "method": "novel" }),
        json!({ "id": 999, "result": 1 }),
    ];
    for kind in [CLAUDE, CODEX, COPILOT] {
        let (mut plain, mut disturbed) = (Bench::asking(kind), Bench::asking(kind));
        for line in recording(kind, "command") {
            for stray in &strays {
                assert_eq!(disturbed.feed(stray.clone()), []);
            }
            assert_eq!(disturbed.feed(line.clone()), plain.feed(line));
        }
    }
}

pub fn replay(kind: Kind, name: &str) -> String {
    let (mut bench, mut shown) = (Bench::asking(kind), String::new());
    for line in recording(kind, name) {
        let already_sent = bench.out.messages.len();
        for update in bench.feed(line) {
            writeln!(shown, "{}", describe(update)).unwrap();
        }
        for message in &mut bench.out.messages[already_sent..] {
            message.sort_all_objects();
            let essences = [
                &message["params"]["result"],
                &message["method"],
                &message["result"],
                &message["response"]["response"],
                &message["request"],
                &message["type"],
            ];
            writeln!(shown, "> {}", essences.into_iter().find(|essence| !essence.is_null()).unwrap())
                .unwrap();
        }
    }
    shown
}

fn describe(update: Update) -> String {
    match update {
        Update::Open { item, parent: None, body } => format!("open {item}: {}", describe_body(body)),
        Update::Open { item, parent: Some(parent), body } => {
            format!("open {item} in {parent}: {}", describe_body(body))
        }
        Update::Delta { item, text } => format!("delta {item}: {text:?}"),
        Update::Close { item, body, text } => {
            format!(
                "close {item}: {}{text:?}",
                body.map(|body| describe_body(body) + " ").unwrap_or_default()
            )
        }
        Update::Ask { item, content: Ask::Permission { tool, reason }, .. } => {
            format!("ask for {item:?}: {} because {reason:?}", describe_tool(tool))
        }
        Update::Catalog(_) => "Catalog".into(),
        other => format!("{other:?}"),
    }
}

fn describe_body(body: ItemBody) -> String {
    match body {
        ItemBody::Tool { tool } => describe_tool(tool),
        other => format!("{other:?}"),
    }
}

fn describe_tool(Tool { kind, name, subject, changes, status, exit_code, .. }: Tool) -> String {
    format!("{kind:?} {name} {subject:?} {status:?} {exit_code:?} {changes:?}")
}
