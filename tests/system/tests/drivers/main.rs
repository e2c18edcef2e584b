//! What is peculiar to Claude Code and to Codex, on the real engines and with no host between.

#![cfg(test)]
#![cfg(unix)]

mod both;
mod claude;
mod codex;
mod history;
mod talk;
