//! The measurements. Each function sets up a stage of its own, and adds its samples to the report.

pub mod engines;
pub mod host;
pub mod page;
pub mod tokens;
pub mod work;
