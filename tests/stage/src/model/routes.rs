//! The model's addresses: one under each engine's name, and `/control` for tests in other languages.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Path, State},
    http::StatusCode,
    response::{AppendHeaders, IntoResponse, Response},
    routing::{get, post},
};
use serde_json::{Value, json};

use super::{Call, Conversation, Shared, aside, refusal, reply::Reply, wire};
use crate::{Engine, Playbook, Step, engine::MODELS, script::Fault};

type Model = State<Arc<Shared>>;

pub(super) fn router(shared: Arc<Shared>) -> Router {
    Router::new()
        .route("/control/calls", get(list_calls))
        .route("/control/calls/{script}/{step}", get(await_call))
        .route("/control/gates/{name}", post(open_gate))
        .route("/control/playbook", post(extend_playbook))
        .route("/{engine}/v1/models", get(Json(json!({"data": MODELS.map(|id| json!({"id": id}))}))))
        .route("/{engine}/{*endpoint}", post(answer))
        .layer(DefaultBodyLimit::disable())
        .with_state(shared)
}

async fn answer(
    State(shared): Model,
    Path((engine, endpoint)): Path<(Engine, String)>,
    Json(request): Json<Value>,
) -> Response {
    if endpoint.ends_with("count_tokens") || endpoint.ends_with(":countTokens") {
        return Json(json!({"input_tokens": wire::INPUT_TOKENS, "totalTokens": wire::INPUT_TOKENS}))
            .into_response();
    }
    // Gemini's API has the model and the wish for a stream in the address.
    let model = request["model"].as_str().or(endpoint.rsplit(['/', ':']).nth(1)).unwrap_or_default();
    let streams = request["stream"] == true || endpoint.ends_with(":streamGenerateContent");

    let conversation = wire::conversation(engine, &request);
    let step = aside::answer(&conversation, &request)
        .unwrap_or_else(|| cue(&shared, &conversation, model, &request));
    shared.gates.pass(step.gate.as_ref()).await;

    let allowance = AppendHeaders(refusal::allowance(engine));
    match step {
        Step { error: Some(error), .. } => refusal::error(&error),
        Step { fault: Some(Fault::UsageLimit), .. } => refusal::usage_limit(engine),
        // Claude asks for the whole answer when a stream has failed, which must fail the same way.
        step if streams || step.fault.is_some() => {
            (allowance, Reply::new(step, &conversation, model.to_owned()).stream(shared)).into_response()
        }
        step => Json(Reply::new(step, &conversation, model.to_owned()).whole()).into_response(),
    }
}

/// Lists the call, and gives the step that it plays.
fn cue(shared: &Shared, conversation: &Conversation, model: &str, request: &Value) -> Step {
    let cue = shared.playbook.borrow().cue(conversation);
    let is_repeat =
        shared.calls.borrow().iter().any(|call| call.script == cue.script && call.step == cue.index);
    let call = Call {
        engine: conversation.engine,
        model: model.to_owned(),
        script: cue.script,
        step: cue.index,
        workdir: conversation.workdir.clone(),
        prompt: conversation.prompt().to_owned(),
        result: conversation.results().pop().map(str::to_owned),
        text: request.to_string(),
    };
    shared.calls.send_modify(|calls| calls.push(call));
    if cue.step.once && is_repeat { Step { error: None, fault: None, ..cue.step } } else { cue.step }
}

async fn list_calls(State(shared): Model) -> Json<Vec<Call>> {
    Json(shared.calls.borrow().clone())
}

async fn await_call(State(shared): Model, Path((script, step)): Path<(String, usize)>) -> Response {
    let call = shared.wait_for(|call| call.plays(&script, step)).await;
    call.map(Json).map_err(|message| (StatusCode::GATEWAY_TIMEOUT, message)).into_response()
}

async fn open_gate(State(shared): Model, Path(name): Path<String>) {
    shared.gates.open(&name);
}

async fn extend_playbook(State(shared): Model, Json(more): Json<Playbook>) {
    shared.playbook.send_modify(|playbook| {
        playbook.scripts.extend(more.scripts);
        playbook.rules.splice(..0, more.rules);
    });
}
