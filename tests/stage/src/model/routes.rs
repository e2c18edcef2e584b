//! The model's addresses: one under each engine's name, and `/control` for tests in other languages.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Path, State},
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use serde_json::{Value, json};

use super::{Call, Shared, reply::Reply, wire};
use crate::{Engine, Playbook, Step, script::HttpError};

type Model = State<Arc<Shared>>;

pub(super) fn router(shared: Arc<Shared>) -> Router {
    Router::new()
        .route("/control/calls", get(list_calls))
        .route("/control/calls/{script}/{step}", get(await_call))
        .route("/control/gates/{name}", post(open_gate))
        .route("/control/playbook", post(extend_playbook))
        .route("/{engine}/v1/messages/count_tokens", post(Json(json!({"input_tokens": wire::INPUT_TOKENS}))))
        .route("/{engine}/v1/{*endpoint}", post(answer))
        .layer(DefaultBodyLimit::disable())
        .with_state(shared)
}

async fn answer(
    State(shared): Model,
    Path((engine, _)): Path<(Engine, String)>,
    Json(request): Json<Value>,
) -> Response {
    let conversation = wire::conversation(engine, &request);
    let cue = shared.playbook.borrow().cue(&conversation);
    let call = Call {
        engine,
        script: cue.script,
        step: cue.index,
        workdir: conversation.workdir.clone(),
        prompt: conversation.prompt().to_owned(),
        text: request.to_string(),
    };
    shared.calls.send_modify(|calls| calls.push(call));

    shared.gates.pass(cue.step.gate.as_ref()).await;
    match cue.step {
        Step { error: Some(error), .. } => refuse(error),
        step => Reply::new(step, &conversation, &request).stream(shared).into_response(),
    }
}

fn refuse(HttpError { status, kind }: HttpError) -> Response {
    let error = json!({"type": kind.as_deref().unwrap_or("api_error"), "message": "The script fails here."});
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    (status, Json(json!({"type": "error", "error": error}))).into_response()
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
