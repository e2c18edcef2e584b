//! Carries frames between a WebSocket and its connection to the host.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use futures_util::{SinkExt, StreamExt};
use troupe_host::{Connection, Host};
use troupe_protocol::rpc::MAX_CALL_BYTES;

const TIME_TO_AUTHENTICATE: Duration = Duration::from_secs(10);
const FRAMES_A_WRITE: usize = 64;

pub async fn upgrade(State(host): State<Arc<Host>>, upgrade: WebSocketUpgrade) -> Response {
    // The default buffer, 128 KiB, is cleared before every read.
    upgrade
        .read_buffer_size(8 << 10)
        .max_message_size(MAX_CALL_BYTES)
        .on_upgrade(|socket| carry(host, socket))
}

async fn carry(host: Arc<Host>, socket: WebSocket) {
    let (connection, mut outbox) = Connection::open(host);
    let (mut sink, mut stream) = socket.split();

    let reading = async {
        while let Some(Ok(message)) = stream.next().await {
            if let Message::Text(text) = message {
                connection.receive(&text).await;
            }
        }
    };
    let writing = async {
        let mut frames = Vec::new();
        while outbox.recv_many(&mut frames, FRAMES_A_WRITE).await > 0 {
            for frame in frames.drain(..) {
                sink.feed(Message::text(&*frame)).await?;
            }
            sink.flush().await?;
        }
        Ok::<_, axum::Error>(())
    };
    let turned_away = async {
        tokio::time::sleep(TIME_TO_AUTHENTICATE).await;
        if connection.is_authenticated() {
            std::future::pending().await
        }
    };
    tokio::select! {
        () = reading => {}
        _ = writing => {}
        () = turned_away => {}
    }
}
