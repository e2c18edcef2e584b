//! The UI's files, which are built into the program. They hold no data, so they need no credential.

use std::borrow::Cow;
use std::path::Path;

use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};

#[derive(rust_embed::Embed)]
#[folder = "$OUT_DIR/ui/dist"]
struct Files;

pub async fn file(uri: Uri, headers: HeaderMap) -> Response {
    let path = match uri.path().trim_start_matches('/') {
        "" => "index.html",
        path => path,
    };
    let Some(data) = contents(path) else { return StatusCode::NOT_FOUND.into_response() };

    let authority = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let policy = format!(
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
         connect-src 'self' ws://{authority}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
    // An asset has its hash in its name.
    let caching = if path.starts_with("assets/") { "max-age=31536000, immutable" } else { "no-cache" };
    let headers = [
        (CONTENT_TYPE, mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream")),
        (CONTENT_SECURITY_POLICY, &policy),
        (CACHE_CONTROL, caching),
        (REFERRER_POLICY, "no-referrer"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, data).into_response()
}

/// A debug build can serve a folder instead, so that a change to the UI needs no new program.
fn contents(path: &str) -> Option<Cow<'static, [u8]>> {
    match std::env::var_os("TROUPE_UI_DIR").filter(|_| cfg!(debug_assertions) && !path.contains("..")) {
        Some(folder) => std::fs::read(Path::new(&folder).join(path)).ok().map(Cow::Owned),
        None => Files::get(path).map(|file| file.data),
    }
}
