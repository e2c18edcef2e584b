//! What only one engine can do, or can get wrong.

mod opencode;
