//! What is the same for every engine: runs, the host's door, settings and bad input.
#![cfg(test)]

mod door;
mod failing_runs;
mod profiles;
mod rules;
mod runs;
mod settings;
mod support;
