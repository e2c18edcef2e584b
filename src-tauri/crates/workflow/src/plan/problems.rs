//! Finds everything that keeps a plan from starting.

use std::collections::{HashMap, HashSet};

use troupe_protocol::{Argv, Contract, Plan, PlanProblem, TaskId};

use crate::Scope;

pub const MAX_TASKS: u32 = 200;

pub fn problems(plan: &Plan, roles: &[String], engines: &[String]) -> Vec<PlanProblem> {
    if plan.tasks.is_empty() {
        return vec![PlanProblem::NoTasks];
    }
    if plan.tasks.len() > MAX_TASKS as usize {
        return vec![PlanProblem::TooManyTasks { limit: MAX_TASKS }];
    }

    let by_id: HashMap<&TaskId, &Contract> = plan.tasks.iter().map(|task| (&task.id, task)).collect();
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    for contract in &plan.tasks {
        let task = || contract.id.clone();

        // An id names a folder and a git ref, also where letter case makes no difference.
        if !is_usable(&contract.id) {
            found.push(PlanProblem::BadId { task: task() });
        } else if !seen.insert(contract.id.as_str().to_lowercase()) {
            found.push(PlanProblem::DuplicateId { task: task() });
        }
        if contract.objective.trim().is_empty() {
            found.push(PlanProblem::NoObjective { task: task() });
        }
        if !roles.contains(&contract.role) {
            found.push(PlanProblem::UnknownRole {
                task: task(),
                role: contract.role.clone(),
                known: roles.to_vec(),
            });
        }
        if let Some(engine) = contract.engine.clone().filter(|engine| !engines.contains(&engine.0)) {
            found.push(PlanProblem::UnknownEngine { task: task(), engine, known: engines.to_vec() });
        }
        for dependency in contract.depends_on.iter().filter(|id| !by_id.contains_key(id)) {
            found.push(PlanProblem::UnknownDependency { task: task(), dependency: dependency.clone() });
        }
        for path in contract.allowed_writes.iter().chain(&contract.expected_files) {
            if !Scope::is_inside_project(path) {
                found.push(PlanProblem::BadPath { task: task(), path: path.clone() });
            }
        }
        if !contract.checks.iter().all(is_command) {
            found.push(PlanProblem::BadCheck { task: Some(task()) });
        }
        if contract.timeout_seconds == Some(0) {
            found.push(PlanProblem::ZeroTimeout { task: task() });
        }
    }
    if !plan.checks.iter().all(is_command) {
        found.push(PlanProblem::BadCheck { task: None });
    }

    let mut cleared = HashSet::new();
    let cycle =
        plan.tasks.iter().find_map(|task| find_cycle(&task.id, &by_id, &mut Vec::new(), &mut cleared));
    found.extend(cycle.map(|tasks| PlanProblem::Cycle { tasks }));
    found
}

fn is_usable(id: &TaskId) -> bool {
    (1..=40).contains(&id.as_str().chars().count())
        && id.as_str().chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_'))
}

/// `["npm test"]` is a shell string in disguise, unless it is a path with a space in it.
fn is_command(command: &Argv) -> bool {
    let Some(program) = command.first() else { return false };
    let first_word = program.split(' ').next().unwrap_or_default();
    let has_operator = command.iter().any(|word| ["&&", "||", "|"].contains(&word.as_str()));
    !has_operator && !first_word.is_empty() && (first_word == program || first_word.contains(['/', '\\']))
}

fn find_cycle<'a>(
    id: &'a TaskId,
    by_id: &HashMap<&TaskId, &'a Contract>,
    path: &mut Vec<&'a TaskId>,
    cleared: &mut HashSet<&'a TaskId>,
) -> Option<Vec<TaskId>> {
    if let Some(start) = path.iter().position(|visited| *visited == id) {
        return Some(path[start..].iter().copied().cloned().collect());
    }
    let contract = by_id.get(id).filter(|_| cleared.insert(id))?;

    path.push(id);
    let cycle =
        contract.depends_on.iter().find_map(|dependency| find_cycle(dependency, by_id, path, cleared));
    path.pop();
    cycle
}
