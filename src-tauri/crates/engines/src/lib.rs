//! Finds and drives the coding CLIs.
