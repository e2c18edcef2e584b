//! Finds the next thing that follows from a run's state alone, with no new input.

use troupe_protocol::{
    Access, Attempt, Check, CommitId, FailureClass, Rejection, Run, RunStatus, TaskStatus, Verdict,
};

use super::stage::{self, Stage};
use super::{Evidence, Node, RunEvent, Step, nodes};
use crate::Scope;

const REWORKS: u32 = 2;

pub fn next_event(run: &Run, parallelism: usize) -> Option<RunEvent> {
    if run.status != RunStatus::Running || run.stopping {
        return None;
    }
    if run.base_checks.is_none() && run.plan.checks.is_empty() {
        return Some(RunEvent::BaseChecked { checks: Vec::new() });
    }

    let active: Vec<Node> = nodes(run).filter(|node| node.is_active()).collect();
    nodes(run)
        .find_map(|node| conclude(run, node))
        .or_else(|| nodes(run).find_map(|node| start(run, node, &active, parallelism)))
        .or_else(|| finish(run))
}

/// Moves a task on that has started: towards its acceptance, its rework or its end.
fn conclude(run: &Run, node: Node) -> Option<RunEvent> {
    if node.task.status.is_final() || node.task.status == TaskStatus::Waiting {
        return None;
    }
    let task = node.task.id.clone();
    match stage::of(run, node) {
        Some(Stage::Accept) => Some(RunEvent::TaskAccepted { task }),
        Some(Stage::Reject(rejection)) => {
            Some(RunEvent::Recorded { task, evidence: Evidence::Rejected(rejection) })
        }
        Some(Stage::Next(Step::Integrate)) if run.landing.is_none() && run.base_checks.is_some() => {
            Some(RunEvent::LandingStarted { task })
        }
        Some(Stage::Next(_)) => None,
        None => {
            let (attempt, earlier) = node.task.history.split_last()?;
            if deserves_rework(attempt, earlier.last()) {
                let (base, reworks) = (next_base(run, Some(attempt)), attempt.reworks + 1);
                return Some(RunEvent::AttemptStarted { task, base, reworks });
            }
            let status = match (&attempt.rejection, &attempt.review) {
                (None, _) => TaskStatus::Cancelled,
                (_, Some(review)) if review.verdict == Verdict::Partial => TaskStatus::Partial,
                _ => TaskStatus::Failed,
            };
            Some(RunEvent::TaskEnded { task, status, rejection: attempt.rejection.clone() })
        }
    }
}

fn deserves_rework(attempt: &Attempt, previous: Option<&Attempt>) -> bool {
    let Some(rejection) = &attempt.rejection else { return false };
    let can_be_mended = match rejection.class {
        FailureClass::Check | FailureClass::Scope | FailureClass::Evidence => true,
        FailureClass::Review => {
            attempt.review.as_ref().is_some_and(|review| review.verdict == Verdict::Rework)
        }
        _ => false,
    };
    let is_repeat = attempt.reworks > 0 && previous.is_some_and(|previous| failed_alike(previous, attempt));
    can_be_mended && !is_repeat && attempt.reworks < REWORKS
}

/// Digits in a check's output are left out, since timings differ from one run to the next.
fn failed_alike(one: &Attempt, other: &Attempt) -> bool {
    let output = |attempt: &Attempt| -> String {
        let failed = attempt.all_checks().filter(|check| !check.passed());
        failed.flat_map(|check| check.output.chars()).filter(|letter| !letter.is_ascii_digit()).collect()
    };
    one.rejection == other.rejection && output(one) == output(other)
}

/// Starts a waiting task, or skips one that never can start.
fn start(run: &Run, node: Node, active: &[Node], parallelism: usize) -> Option<RunEvent> {
    if node.task.status != TaskStatus::Waiting {
        return None;
    }
    let task = node.task.id.clone();
    let unmet: Vec<Node> =
        node.dependencies(run).filter(|other| other.task.status != TaskStatus::Accepted).collect();
    if let Some(lost) = unmet.iter().find(|other| other.task.status.is_final()) {
        let message = format!("It depends on \"{}\", which was not accepted.", lost.task.id);
        let rejection = Some(Rejection::new(FailureClass::Dependency, message));
        return Some(RunEvent::TaskEnded { task, status: TaskStatus::Skipped, rejection });
    }
    if !unmet.is_empty()
        || active.len() >= parallelism
        || active.iter().any(|other| must_take_turns(node, *other))
    {
        return None;
    }

    Some(RunEvent::AttemptStarted { task, base: next_base(run, node.task.history.last()), reworks: 0 })
}

/// A task stays where it started, unless it failed on meeting the other tasks' work, which it must then see.
fn next_base(run: &Run, last: Option<&Attempt>) -> CommitId {
    let met_the_others = |attempt: &&Attempt| {
        let conflicted =
            attempt.rejection.as_ref().is_some_and(|rejection| rejection.class == FailureClass::Conflict);
        conflicted || attempt.candidate.is_some()
    };
    last.filter(|attempt| !met_the_others(attempt)).map_or(&run.tip, |attempt| &attempt.base).clone()
}

fn must_take_turns(one: Node, other: Node) -> bool {
    let scope = |node: Node| Scope::new(&node.contract.allowed_writes);
    [one, other].iter().all(|node| node.task.access == Access::Write) && scope(one).may_overlap(&scope(other))
}

fn finish(run: &Run) -> Option<RunEvent> {
    if run.base_checks.is_none() || !run.tasks.iter().all(|task| task.status.is_final()) {
        return None;
    }
    let Some(summary) = &run.summary else { return Some(RunEvent::SummaryWanted) };
    summary.text.as_ref().or(summary.error.as_ref())?;

    let status = match run.headline().accepted as usize {
        0 => RunStatus::Failed,
        accepted if accepted == run.tasks.len() && run.tip_checks.iter().all(Check::passed) => {
            RunStatus::Accepted
        }
        _ => RunStatus::Partial,
    };
    Some(RunEvent::Ended { status })
}
