//! OpenCode, by its HTTP interface.

use crate::Kind;

pub const KINDS: &[Kind] = &[];
