#![cfg(test)]

mod approvals;
mod plans;
mod runs;
mod shuffled;
mod simulation;
