//! Judges an attempt by its evidence so far: what is still needed, or whether it may join the run's branch.

use troupe_protocol::{
    Access, Argv, Attempt, Check, FailureClass, Rejection, ReportStatus, Run, TaskStatus, Verdict, Work,
};

use super::{Node, Step, nodes};
use crate::{Scope, command_line};

pub enum Stage {
    Next(Step),
    Reject(Rejection),
    Accept,
}

/// Absent unless an attempt is under way.
pub fn of(run: &Run, node: Node) -> Option<Stage> {
    let attempt = node.task.history.last().filter(|_| node.is_active())?;
    Some(judge(run, node, attempt))
}

fn judge(run: &Run, node: Node, attempt: &Attempt) -> Stage {
    let reject = |class, message: String| Stage::Reject(Rejection::new(class, message));

    let Some(work) = &attempt.work else { return Stage::Next(Step::Work) };
    if let Some(rejection) = breach(run, node, work) {
        return Stage::Reject(rejection);
    }

    if !checks_of(run, node).is_empty() {
        let Some(checks) = &attempt.checks else { return Stage::Next(Step::Check) };
        if let Some(failed) = checks.iter().find(|check| !check.passed()) {
            return reject(FailureClass::Check, format!("The check {}.", ending(failed)));
        }
    }

    if node.contract.independent_review_required {
        let Some(review) = &attempt.review else { return Stage::Next(Step::Review) };
        if review.verdict != Verdict::Pass {
            return reject(FailureClass::Review, format!("The reviewer did not pass it. {}", review.summary));
        }
    }

    if work.files.is_empty() {
        return Stage::Accept;
    }
    let Some(candidate) = &attempt.candidate else { return Stage::Next(Step::Integrate) };
    match regression(run, node, &candidate.checks) {
        Some(failed) => {
            reject(FailureClass::Check, format!("Combined with the other tasks, {}.", ending(failed)))
        }
        None => Stage::Accept,
    }
}

/// How the work breaks its contract, whatever the checks would say.
fn breach(run: &Run, node: Node, work: &Work) -> Option<Rejection> {
    let Node { contract, task } = node;
    let scope = Scope::new(&contract.allowed_writes);
    let may_write = |path: &str| task.access == Access::Write && scope.allows(path);
    let outside: Vec<&str> =
        work.files.iter().map(|file| file.path.as_str()).filter(|path| !may_write(path)).collect();
    // With no diff, an expected file was there before, and shows nothing.
    let has_other_evidence = contract.independent_review_required || !checks_of(run, node).is_empty();

    let (class, message) = match work.report.status {
        ReportStatus::Blocked => {
            (FailureClass::Contract, format!("The worker cannot go on: {}", work.report.summary))
        }
        ReportStatus::Split => {
            (FailureClass::Contract, format!("The worker wants the task split up: {}", work.report.summary))
        }
        _ if !outside.is_empty() => {
            (FailureClass::Scope, format!("It changed files outside its scope: {}.", listed(&outside)))
        }
        _ if !work.missing.is_empty() => {
            (FailureClass::Evidence, format!("Expected files are missing: {}.", work.missing.join(", ")))
        }
        _ if task.access == Access::Write && work.files.is_empty() && !has_other_evidence => (
            FailureClass::Evidence,
            "It changed no file, and has no check that could show it is done.".to_owned(),
        ),
        _ => return None,
    };
    Some(Rejection::new(class, message))
}

/// A check that fails on the candidate, and that this task must answer for.
fn regression<'a>(run: &Run, node: Node, checks: &'a [Check]) -> Option<&'a Check> {
    if defers(run, node) {
        return None;
    }
    let inherits = node.dependencies(run).any(|dependency| defers(run, dependency));
    let base = run.base_checks.iter().flatten().filter(|_| inherits);
    let passed_before: Vec<&Argv> = run
        .tip_checks
        .iter()
        .chain(base)
        .filter(|check| check.passed())
        .map(|check| &check.command)
        .collect();
    checks.iter().find(|check| !check.passed() && passed_before.contains(&&check.command))
}

/// The checks that run in a task's worktree: its own, and those that were deferred to it.
pub fn checks_of(run: &Run, node: Node) -> Vec<Argv> {
    if defers(run, node) {
        return Vec::new();
    }
    let mut owners = vec![node];
    let mut next = 0;
    while let Some(owner) = owners.get(next).copied() {
        for dependency in owner.dependencies(run).filter(|dependency| dependency.contract.defer_checks) {
            if !owners.iter().any(|known| known.task.id == dependency.task.id) {
                owners.push(dependency);
            }
        }
        next += 1;
    }

    let mut checks = Vec::new();
    for check in owners.iter().rev().flat_map(|owner| &owner.contract.checks) {
        if !checks.contains(check) {
            checks.push(check.clone());
        }
    }
    checks
}

/// An accepted task whose checks no accepted dependant has taken over.
pub fn unchecked(run: &Run) -> Option<Node<'_>> {
    let accepted = || nodes(run).filter(|node| node.task.status == TaskStatus::Accepted);
    accepted().find(|node| {
        defers(run, *node) && !accepted().any(|other| other.contract.depends_on.contains(&node.task.id))
    })
}

/// With no dependant there is nobody to leave the checks to.
fn defers(run: &Run, node: Node) -> bool {
    node.contract.defer_checks && nodes(run).any(|other| other.contract.depends_on.contains(&node.task.id))
}

fn ending(check: &Check) -> String {
    let command = command_line(&check.command);
    match check.exit_code {
        Some(code) => format!("`{command}` failed with exit code {code}"),
        None => format!(
            "`{command}` did not run to its end. {}",
            check.output.lines().last().unwrap_or_default().trim_end_matches('.')
        ),
    }
}

fn listed(paths: &[&str]) -> String {
    const SHOWN: usize = 20;
    match paths.split_at_checked(SHOWN) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => paths.join(", "),
    }
}
