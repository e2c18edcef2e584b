//! Reads prompts and manifests.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use troupe_protocol::rpc::MAX_CALL_BYTES;
use troupe_protocol::{ErrorCode, Result};

use crate::arguments::{Manifest, Prompt};
use crate::output::{Exit, progress};

impl Prompt {
    /// Text that was typed at the terminal exists nowhere else, so an error gives it back.
    pub async fn with(&self, command: impl AsyncFnOnce(String) -> Result<Exit>) -> Result<Exit> {
        let text = match (&self.task, self.text.as_deref().unwrap_or("-")) {
            (Some(file), _) => read(file)?,
            (None, "-") => read(Path::new("-"))?,
            (None, text) => text.to_owned(),
        };
        if text.trim().is_empty() {
            return Err(ErrorCode::InvalidInput.because("The prompt is empty."));
        }
        let was_typed = self.text.as_deref() == Some("-") && io::stdin().is_terminal();
        command(text.clone()).await.inspect_err(|_| {
            if was_typed {
                progress(&format!("Your prompt was:\n{text}"));
            }
        })
    }
}

impl Manifest {
    pub fn read(&self) -> Result<String> {
        read(&self.file)
    }
}

pub fn image(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(|error| unreadable(path, error))?;
    Ok(base64::Engine::encode(&base64::prelude::BASE64_STANDARD, bytes))
}

/// Never from an argument, which other processes and the shell's history would see.
pub fn secret(name: &str) -> Result<String> {
    match io::stdin().is_terminal() {
        true => rpassword::prompt_password(format!("{name}: ")).map_err(crate::system_error),
        false => read(Path::new("-")),
    }
}

fn read(path: &Path) -> Result<String> {
    let bounded = || {
        let source: Box<dyn Read> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        io::read_to_string(source.take(MAX_CALL_BYTES as u64 + 1))
    };
    let text = bounded().map_err(|error| unreadable(path, error))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

fn unreadable(path: &Path, error: io::Error) -> troupe_protocol::Error {
    let remedy = if error.kind() == io::ErrorKind::InvalidData { " Save it as UTF-8." } else { "" };
    ErrorCode::InvalidInput.because(format!("{} cannot be read: {error}.{remedy}", path.display()))
}
