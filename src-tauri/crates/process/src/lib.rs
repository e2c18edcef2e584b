//! Starts, fences and ends process trees.
