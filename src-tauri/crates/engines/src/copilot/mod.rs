//! GitHub Copilot CLI, by its native server.

use crate::Kind;

pub const KINDS: &[Kind] = &[];
