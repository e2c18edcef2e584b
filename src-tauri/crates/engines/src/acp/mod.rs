//! Engines that speak the Agent Client Protocol.

use crate::Kind;

pub const KINDS: &[Kind] = &[];
/// Those that only a profile can name.
pub const BASES: &[Kind] = &[];
