//! The one window, and where it may navigate.

use std::path::PathBuf;

use sha2::{Digest, Sha256};
use tauri::{AppHandle, Manager, Url, WebviewUrl, WebviewWindowBuilder, webview::NewWindowResponse};
use tokio::sync::watch;

use crate::notice::Notice;

const LABEL: &str = "main";

/// It opens with the first page that it is given, so it is never blank.
pub struct Window {
    app: AppHandle,
    /// Absent if the data folder cannot be used.
    storage: Option<PathBuf>,
    /// What the window was last told to show. It stays on that site.
    page: watch::Sender<Option<Url>>,
}

impl Window {
    pub fn new(app: AppHandle, storage: Option<PathBuf>) -> Self {
        Self { app, storage, page: watch::Sender::default() }
    }

    pub fn is_open(&self) -> bool {
        self.page.borrow().is_some()
    }

    /// A UI that is already loaded from this address reconnects by itself, and keeps its state.
    pub fn show_host(&self, link: Url) {
        if !self.page.borrow().as_ref().is_some_and(|page| same_site(page, &link)) {
            self.show(link);
        }
    }

    pub fn show_notice(&self, notice: &Notice) {
        let url = notice.url();
        if self.page.borrow().as_ref() != Some(&url) {
            self.show(url);
        }
    }

    fn show(&self, url: Url) {
        self.page.send_replace(Some(url.clone()));
        let shown = match self.app.get_webview_window(LABEL) {
            Some(window) => window.navigate(url),
            None => self.open(url),
        };
        if let Err(error) = shown {
            eprintln!("The window failed: {error}. Run `troupe open` to use a browser instead.");
            self.app.exit(1);
        }
    }

    fn open(&self, url: Url) -> tauri::Result<()> {
        let page = self.page.clone();
        let window = WebviewWindowBuilder::new(&self.app, LABEL, WebviewUrl::External(url))
            .title("Troupe")
            .inner_size(1440.0, 900.0)
            .min_inner_size(720.0, 480.0)
            .prevent_overflow()
            .center()
            // Tauri's own handler would swallow the page's drag events on Windows.
            .disable_drag_drop_handler()
            .on_navigation(move |target| {
                let stays = page.borrow().as_ref().is_some_and(|page| same_site(page, target));
                if !stays {
                    open_outside(target);
                }
                stays
            })
            .on_new_window(|target, _| {
                open_outside(&target);
                NewWindowResponse::Deny
            });

        let window = match &self.storage {
            Some(folder) => {
                // On macOS the system places the storage, and tells stores apart by an id.
                let digest = Sha256::digest(folder.as_os_str().as_encoded_bytes());
                window
                    .data_directory(folder.clone())
                    .profile_identifier(std::array::from_fn(|index| digest[index]))
            }
            None => window.incognito(true),
        };
        window.build().map(drop)
    }
}

/// `Url::origin` would call two pages of a custom scheme different.
fn same_site(one: &Url, other: &Url) -> bool {
    (one.scheme(), one.host(), one.port()) == (other.scheme(), other.host(), other.port())
}

/// Links come from engines, and any other scheme could start a program.
fn open_outside(target: &Url) {
    if matches!(target.scheme(), "http" | "https" | "mailto")
        && let Err(error) = open::that_detached(target.as_str())
    {
        eprintln!("Could not open {target}: {error}");
    }
}
