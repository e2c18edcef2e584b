//! Who gets in, and the host's own life.

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};
use troupe_stage::{Stage, step};
use troupe_system::{text, troupe};

use crate::support::kill_host;

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

async fn knock(url: &str, header: Option<(&'static str, &str)>) -> Result<Socket, Error> {
    let mut request = format!("{}/ws", url.replace("http", "ws")).into_client_request()?;
    if let Some((name, value)) = header {
        request.headers_mut().insert(name, value.parse().unwrap());
    }
    Ok(tokio_tungstenite::connect_async(request).await?.0)
}

async fn call(socket: &mut Socket, method: &str, params: Value, key: Option<&str>) -> Value {
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params, "key": key});
    socket.send(Message::text(call.to_string())).await.unwrap();
    serde_json::from_str(socket.next().await.unwrap().unwrap().to_text().unwrap()).unwrap()
}

#[tokio::test]
async fn nobody_gets_in_without_a_credential_or_from_another_origin() {
    let stage = Stage::builder().start().await.unwrap();
    let link = troupe(&stage, &["open", "--print"]).await.ok();
    let (url, code) = text(&link["url"]).split_once("/#link=").unwrap();
    assert!(url.starts_with("http://127.0.0.1:"));

    for header in [
        ("origin", "https://example.com"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("host", "example.com"),
    ] {
        let refusal = knock(url, Some(header)).await.map(drop).unwrap_err();
        assert!(matches!(refusal, Error::Http(response) if response.status() == 403), "{header:?}");
    }
    let mut stranger = knock(url, Some(("origin", url))).await.unwrap();
    for (method, params) in
        [("session/list", json!({})), ("auth/hello", json!({"credential": ""})), ("host/stop", json!({}))]
    {
        assert_eq!(
            call(&mut stranger, method, params, None).await["error"]["data"]["code"],
            "unauthorized",
            "{method}"
        );
    }

    let mut browser = knock(url, None).await.unwrap();
    let credential = call(&mut browser, "auth/redeem", json!({ "code": code }), None).await["result"].clone();
    assert_eq!(
        call(&mut stranger, "auth/redeem", json!({ "code": code }), None).await["error"]["data"]["code"],
        "unauthorized"
    );

    kill_host(&stage).await;
    assert_eq!(troupe(&stage, &["host", "start"]).await.ok()["url"], url);
    let mut browser = knock(url, None).await.unwrap();
    call(&mut browser, "auth/hello", credential, None).await;
    for _ in 0..2 {
        call(
            &mut browser,
            "session/create",
            json!({"project": stage.project(), "engine": "codex"}),
            Some("same"),
        )
        .await;
    }
    let sessions = call(&mut browser, "session/list", json!({}), None).await;
    assert_eq!(
        sessions["result"]["sessions"].as_array().unwrap().len(),
        1,
        "a repeated key does nothing more"
    );
}

#[tokio::test]
async fn an_engine_cannot_act_as_the_user() {
    let attempts =
        "troupe --json answer q-1 allow; troupe --json merge r-1; troupe --json open --print; true";
    let stage =
        Stage::builder().script("try", [step().shell(attempts), step().say("Tried.")]).start().await.unwrap();
    let session = troupe(&stage, &["chat", "--engine", "claude", "--approve", "all", "PLAY:try"]).await.ok();
    let tool = session["items"].as_array().unwrap().iter().find(|item| item["kind"] == "tool").unwrap();
    assert_eq!(text(&tool["text"]).matches("\"forbidden\"").count(), 3, "{tool}");
}

#[tokio::test]
async fn commands_that_start_together_share_one_host_which_stops_on_request() {
    let stage = Stage::builder().start().await.unwrap();
    troupe(&stage, &["host", "status"]).await.refused(1, "host_unreachable");
    let starts = futures_util::future::join_all([(); 6].map(|()| troupe(&stage, &["host", "start"]))).await;
    let status = troupe(&stage, &["host", "status"]).await.ok();
    starts.into_iter().for_each(|started| assert_eq!(started.ok(), status));

    troupe(&stage, &["serve"]).await.refused(2, "wrong_state");
    troupe(&stage, &["host", "stop"]).await.ok();
    troupe(&stage, &["host", "status"]).await.refused(1, "host_unreachable");
}

#[tokio::test]
async fn an_engines_escape_codes_reach_the_terminal_as_text() {
    let stage = Stage::builder().script("escape", [step().say("Safe\u{1b}[2J\u{7}.")]).start().await.unwrap();
    let output = stage.troupe().args(["chat", "PLAY:escape"]).output().await.unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "Safe\\u{1b}[2J\\u{7}.\n");
}
