//! Troupe's window. It loads the UI from the host as a browser does, and gives that page no IPC.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod host;
mod notice;
mod window;

use std::{
    env,
    fs::{File, TryLockError},
};

use anyhow::{Result, ensure};
use troupe_client::Home;

use window::Window;

fn main() -> Result<()> {
    // Tauri would panic.
    let has_display = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| env::var_os(name).is_some());
    ensure!(
        has_display || !cfg!(target_os = "linux"),
        "There is no display for a window. Run `troupe open --print` for a link to use in a browser."
    );

    let home = Home::locate();
    // A data folder that cannot be used fails the host too, and the window then shows why.
    let lock = home.as_ref().ok().and_then(|home| lock_file(home).ok());
    if lock.as_ref().is_some_and(|lock| matches!(lock.try_lock(), Err(TryLockError::WouldBlock))) {
        eprintln!("Troupe's window is already open.");
        return Ok(());
    }
    let storage = home.as_ref().ok().filter(|_| lock.is_some()).map(|home| home.path().join("webview"));

    let app = tauri::Builder::default()
        .register_uri_scheme_protocol(notice::SCHEME, |_, _| notice::respond())
        .setup(|app| {
            let window = Window::new(app.handle().clone(), storage);
            tauri::async_runtime::spawn(host::attend(home, window));
            Ok(())
        });
    Ok(app.run(tauri::generate_context!())?)
}

/// Two windows on one data folder would overwrite each other's layout and drafts.
fn lock_file(home: &Home) -> Result<File> {
    home.create()?;
    Ok(File::create(home.path().join("window.lock"))?)
}
