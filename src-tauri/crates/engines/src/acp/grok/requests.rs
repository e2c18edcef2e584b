//! Grok's own requests to a person: questions, and the approval of a plan.

use serde_json::{Map, Value, json};
use troupe_protocol::{Answer, Ask};

use crate::acp::asks::{Form, note_of};
use crate::json::Lenient;
use crate::machine::questions;

pub fn read(method: &str, params: &Value) -> Option<(Ask, Form)> {
    match method {
        "_x.ai/ask_user_question" => {
            let questions = questions(&params["questions"]);
            let texts: Vec<_> = questions.iter().map(|question| question.text.clone()).collect();
            Some((Ask::Question { questions }, Form::Extension(Box::new(|answer| reply(texts, answer)))))
        }
        "_x.ai/exit_plan_mode" => Some((
            Ask::Proposal { text: params["planContent"].text().into() },
            Form::Extension(Box::new(verdict)),
        )),
        _ => None,
    }
}

fn reply(questions: Vec<String>, answer: Option<Answer>) -> Value {
    let answers = match answer {
        Some(Answer::Reply { answers }) => answers,
        // A refusal has no room for words, so a note stands in for each answer.
        answer => match answer.and_then(note_of) {
            Some(note) => vec![vec![note]; questions.len()],
            None => return json!({ "outcome": "cancelled" }),
        },
    };
    let answers: Map<_, _> = questions.into_iter().zip(answers.into_iter().map(Value::from)).collect();
    json!({ "outcome": "accepted", "answers": answers })
}

/// `cancelled` keeps it planning.
fn verdict(answer: Option<Answer>) -> Value {
    match answer {
        Some(Answer::Allow | Answer::Always { .. }) => json!({ "outcome": "approved" }),
        answer => json!({ "outcome": "cancelled", "feedback": answer.and_then(note_of) }),
    }
}
