//! Serves a host's API and the UI on loopback.

mod socket;
mod ui;

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{HOST, ORIGIN};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use troupe_host::Host;

pub struct Server {
    listener: TcpListener,
    port: u16,
}

impl Server {
    /// Browsers keep their credential and drafts by origin, so the last port is taken again if it is free.
    pub async fn bind(last_port: Option<u16>) -> io::Result<Self> {
        let listener = match TcpListener::bind((Ipv4Addr::LOCALHOST, last_port.unwrap_or(0))).await {
            Ok(listener) => listener,
            Err(_) => TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?,
        };
        Ok(Self { port: listener.local_addr()?.port(), listener })
    }

    pub fn url(&self) -> String {
        format!("http://{}:{}", Ipv4Addr::LOCALHOST, self.port)
    }

    pub async fn serve(self, host: Arc<Host>) -> io::Result<()> {
        let routes = Router::new()
            .route("/ws", get(socket::upgrade))
            .fallback(get(ui::file))
            .layer(middleware::from_fn_with_state(self.port, refuse_strangers))
            .with_state(host);
        let listener = self.listener.tap_io(|stream| {
            if let Err(error) = stream.set_nodelay(true) {
                tracing::warn!(%error, "a connection will batch its writes");
            }
        });
        axum::serve(listener, routes).await
    }
}

/// A foreign Host is DNS rebinding, and a foreign Origin is another site's page, be it on another local port.
async fn refuse_strangers(State(port): State<u16>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let ours = [format!("127.0.0.1:{port}"), format!("localhost:{port}")];
    let Some(authority) = ours.iter().find(|ours| headers.get(HOST).is_some_and(|host| host == *ours)) else {
        return (StatusCode::FORBIDDEN, "This host name is not Troupe's.").into_response();
    };
    if headers.get(ORIGIN).is_some_and(|origin| *origin != format!("http://{authority}")) {
        return (StatusCode::FORBIDDEN, "Pages of other origins may not call Troupe.").into_response();
    }
    next.run(request).await
}
