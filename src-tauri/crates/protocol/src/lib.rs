//! The vocabulary and the method table that the host and its clients share.
//!
//! Items, turns, sessions and run events are stored as the JSON that these types serialize to, so a
//! field may be added with a default, but never renamed without a migration.

/// Declares types that cross the wire, and so also exist in TypeScript.
macro_rules! wire {
    ($($item:item)*) => {$(
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
        $item
    )*};
}

mod catalog;
mod engine;
mod error;
mod event;
mod id;
mod item;
pub mod method;
mod plan;
mod project;
mod request;
mod role;
pub mod rpc;
mod run;
mod session;

pub use catalog::*;
pub use engine::*;
pub use error::*;
pub use event::*;
pub use id::*;
pub use item::*;
pub use plan::*;
pub use project::*;
pub use request::*;
pub use role::*;
pub use run::*;
pub use session::*;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Milliseconds since the Unix epoch.
pub type Timestamp = u64;
