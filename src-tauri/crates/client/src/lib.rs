//! Finds or starts the host, and calls it.

mod home;
mod start;

use std::collections::VecDeque;

use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};
use troupe_protocol::method::{AuthHello, HostStatus, Method};
use troupe_protocol::rpc::{Call, Incoming};
use troupe_protocol::{Error, ErrorCode, Event, Result};

pub use home::{Address, Claim, Home};

pub struct Client {
    socket: Socket,
    status: HostStatus,
}

impl Client {
    pub async fn connect(address: &Address) -> Result<Self> {
        let url = format!("{}/ws", address.url.replacen("http", "ws", 1));
        let unlimited = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
        let (stream, _) =
            tokio_tungstenite::connect_async_with_config(url, Some(unlimited), true).await.map_err(lost)?;

        let mut socket = Socket { stream, last_id: 0, events: VecDeque::new() };
        let status = socket.call(AuthHello { credential: address.credential.clone() }).await?;
        Ok(Self { socket, status })
    }

    pub fn status(&self) -> &HostStatus {
        &self.status
    }

    pub async fn call<M: Method>(&mut self, params: M) -> Result<M::Output> {
        self.socket.call(params).await
    }

    /// The next event of any watched topic. Cancelling this loses none.
    pub async fn next_event(&mut self) -> Result<Event> {
        loop {
            if let Some(event) = self.socket.events.pop_front() {
                return Ok(event);
            }
            self.socket.receive().await?;
        }
    }

    /// Returns when the host has gone away.
    pub async fn closed(&mut self) {
        while self.next_event().await.is_ok() {}
    }
}

struct Socket {
    stream: WebSocketStream<MaybeTlsStream<TcpStream>>,
    last_id: u64,
    /// Those that arrived while a call waited for its reply.
    events: VecDeque<Event>,
}

impl Socket {
    async fn call<M: Method>(&mut self, params: M) -> Result<M::Output> {
        self.last_id += 1;
        let call = Call {
            jsonrpc: Default::default(),
            id: self.last_id.into(),
            method: M::NAME.to_owned(),
            params: serde_json::to_value(params).map_err(unreadable)?,
            key: None,
        };
        let text = serde_json::to_string(&call).map_err(unreadable)?;
        if text.len() > troupe_protocol::rpc::MAX_CALL_BYTES {
            let limit = troupe_protocol::rpc::MAX_CALL_BYTES >> 20;
            return Err(ErrorCode::InvalidInput.because(format!("The input is larger than {limit} MiB.")));
        }
        self.stream.send(Message::text(text)).await.map_err(lost)?;

        loop {
            let incoming = self.receive().await?;
            if incoming.id == call.id {
                return match incoming.error {
                    Some(error) => Err(error.into()),
                    None => serde_json::from_value(incoming.result).map_err(unreadable),
                };
            }
        }
    }

    async fn receive(&mut self) -> Result<Incoming> {
        loop {
            let message = self.stream.next().await.ok_or_else(|| lost("it closed the connection"))?;
            if let Message::Text(text) = message.map_err(lost)? {
                let mut incoming: Incoming = serde_json::from_str(&text).map_err(unreadable)?;
                self.events.extend(incoming.params.take());
                return Ok(incoming);
            }
        }
    }
}

fn lost(cause: impl std::fmt::Display) -> Error {
    ErrorCode::HostUnreachable.because(format!(
        "The host cannot be reached ({cause}). Any command starts it again; your work is saved."
    ))
}

fn unreadable(error: serde_json::Error) -> Error {
    ErrorCode::Internal.because(format!(
        "The host and this program do not understand each other ({error}). Run `troupe host stop` and try again."
    ))
}
