//! Everything that is printed. The result goes to stdout, and progress to stderr.

use std::io::Write;
use std::process::ExitCode;

use serde::Serialize;
use troupe_protocol::{Error, ErrorCode};

#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    Blocked = 3,
}

impl Output {
    pub fn result(self, document: &impl Serialize, text: impl FnOnce() -> String) -> Exit {
        let text = match self {
            Self::Json => serde_json::to_string(document).unwrap_or_default(),
            Self::Text => printable(text().trim_end()),
        };
        if !text.is_empty() {
            // A reader that has gone, as `head` does, is no failure of the work.
            let _ = writeln!(std::io::stdout(), "{text}");
        }
        Exit::Done
    }

    pub fn error(self, error: &Error) -> Exit {
        match self {
            Self::Json => drop(self.result(&serde_json::json!({ "error": error }), String::new)),
            Self::Text => progress(&format!("error: {error}")),
        }
        match error.code {
            ErrorCode::InvalidInput
            | ErrorCode::InvalidPlan
            | ErrorCode::InvalidConfig
            | ErrorCode::NotFound
            | ErrorCode::NotARepository
            | ErrorCode::WrongState => Exit::BadInput,
            ErrorCode::EngineMissing | ErrorCode::EngineSignedOut | ErrorCode::EngineUnusable => {
                Exit::Blocked
            }
            _ => Exit::Failed,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

pub fn progress(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(line));
}

/// Part of an answer that is still being written.
pub fn stream(text: &str) {
    let mut stdout = std::io::stdout().lock();
    let _ = stdout.write_all(printable(text).as_bytes()).and_then(|()| stdout.flush());
}

/// A control or direction character from an engine could redraw the terminal, or disguise a command.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.replace("\r\n", "\n").chars() {
        let reorders = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (letter.is_control() && !matches!(letter, '\n' | '\t')) {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// A status or a kind, as the JSON spells it.
pub fn word(value: impl Serialize) -> String {
    serde_json::to_value(value)
        .ok()
        .and_then(|value| value.as_str().map(|word| word.replace('_', " ")))
        .unwrap_or_default()
}

/// Rows with their columns aligned.
pub fn table(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> = rows.into_iter().collect();
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}"));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

pub fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).collect()
}
