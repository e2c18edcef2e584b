//! The page that the window shows while there is no host to load the UI from.

use tauri::{
    Url,
    http::{HeaderValue, Response, header::CONTENT_TYPE},
};

pub const SCHEME: &str = "notice";
/// WebView2 reaches a custom scheme only under a name of this form.
const ADDRESS: &str = if cfg!(windows) { "http://notice.localhost/" } else { "notice://localhost/" };

pub enum Notice {
    Starting,
    /// With the cause.
    Failed(String),
}

impl Notice {
    /// The page reads its state from the address.
    pub fn url(&self) -> Url {
        let mut url = Url::parse(ADDRESS).expect("the address is a valid constant");
        if let Self::Failed(cause) = self {
            url.query_pairs_mut().append_pair("cause", cause);
        }
        url
    }
}

pub fn respond() -> Response<&'static [u8]> {
    let mut response = Response::new(include_bytes!("notice.html").as_slice());
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/html; charset=utf-8"));
    response
}
