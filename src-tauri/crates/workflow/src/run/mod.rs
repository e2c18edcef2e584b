//! The run state machine.
//!
//! [`decide`] turns an input into events, [`apply`] folds an event into the run, and [`wanted`] says what
//! should be going on in the world for a run in that state. The host logs events before it acts on them,
//! so recovery is the same loop: replay the log, then start what is wanted.

mod apply;
mod decide;
mod event;
mod schedule;
mod stage;

use troupe_protocol::{Contract, Run, RunStatus, Task, TaskId};

pub use apply::{apply, create};
pub use decide::{Input, decide, ensure_mergeable};
pub use event::{Assignment, Creation, Draft, Evidence, RunEvent};
pub use stage::checks_of;

use stage::Stage;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Effect {
    Plan,
    CheckBase,
    Attempt { task: TaskId, attempt: u32, step: Step },
    Summarize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    Work,
    Check,
    Review,
    /// Merge with the run's branch, and run the plan's checks on that.
    Integrate,
}

pub fn wanted(run: &Run) -> Vec<Effect> {
    match run.status {
        _ if run.stopping => Vec::new(),
        RunStatus::Planning => vec![Effect::Plan],
        RunStatus::Running if run.summary.is_some() => vec![Effect::Summarize],
        RunStatus::Running => {
            let attempts = nodes(run).filter_map(|node| match stage::of(run, node)? {
                Stage::Next(Step::Integrate) if run.landing.as_ref() != Some(&node.task.id) => None,
                Stage::Next(step) => {
                    Some(Effect::Attempt { task: node.task.id.clone(), attempt: node.task.attempts, step })
                }
                Stage::Reject(_) | Stage::Accept => None,
            });
            run.base_checks.is_none().then_some(Effect::CheckBase).into_iter().chain(attempts).collect()
        }
        _ => Vec::new(),
    }
}

/// A task's contract beside its state.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub contract: &'a Contract,
    pub task: &'a Task,
}

pub fn nodes(run: &Run) -> impl Iterator<Item = Node<'_>> {
    run.plan.tasks.iter().zip(&run.tasks).map(|(contract, task)| Node { contract, task })
}

pub fn node<'a>(run: &'a Run, id: &TaskId) -> Option<Node<'a>> {
    nodes(run).find(|node| node.task.id == *id)
}

impl<'a> Node<'a> {
    pub fn dependencies(self, run: &'a Run) -> impl Iterator<Item = Node<'a>> {
        self.contract.depends_on.iter().filter_map(|id| node(run, id))
    }

    /// An attempt of it is under way.
    fn is_active(self) -> bool {
        self.task.history.last().is_some_and(|attempt| attempt.ended_at.is_none())
    }
}
