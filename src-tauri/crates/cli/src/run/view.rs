//! Plans and runs as text.

use troupe_protocol::method::{Cleaned, Merged};
use troupe_protocol::{Access, Argv, Check, Contract, Plan, Run, RunStatus, Task, TaskStatus};
use troupe_workflow::command_line;

use crate::output::{indented, table, word};

const OUTPUT_LINES: usize = 12;

pub fn run(run: &Run) -> String {
    let mut sections = vec![format!("{}\nRun {}: {}", run.plan.goal, run.id, word(run.status))];
    sections.extend(run.error.clone());
    sections.extend(
        run.planner
            .iter()
            .filter_map(|planner| planner.reply.as_ref())
            .map(|reply| format!("The planner replied:\n{}", indented(reply))),
    );

    if run.started_at.is_some() {
        sections.push(table(run.tasks.iter().map(task_row)));
        sections.extend(run.tasks.iter().filter_map(trouble));
        sections.extend(run.base_checks.iter().map(|checks| failures("Before the run", checks)));
        sections.extend(
            run.ended_at
                .filter(|_| run.tip != run.base.commit)
                .map(|_| failures("On the result", &run.tip_checks)),
        );
    } else if !run.tasks.is_empty() {
        sections.push(plan(&run.plan, &run.tasks));
        sections.extend(run.problems.iter().map(ToString::to_string));
        let start = run.base.branch.as_deref().unwrap_or("HEAD");
        let dirty = if run.base.dirty { ", without your uncommitted changes" } else { "" };
        sections.push(format!("It starts from {start} at {}{dirty}.", run.base.commit.short()));
    }
    if let Some(summary) = &run.summary {
        sections.extend(
            summary
                .text
                .clone()
                .or(summary.error.as_ref().map(|error| format!("There is no summary: {error}"))),
        );
    }
    sections.push(next_step(run));
    sections
        .iter()
        .map(|section| section.trim_end())
        .filter(|section| !section.is_empty())
        .collect::<Vec<_>>()
        .join("\n\n")
}

/// `tasks` adds what was resolved for each contract, where that is known.
pub fn plan(plan: &Plan, tasks: &[Task]) -> String {
    let contracts = plan.tasks.iter().enumerate().map(|(index, own)| contract(own, tasks.get(index)));
    contracts.collect::<String>() + &field("\nChecks on the whole", &command_lines(&plan.checks))
}

fn contract(contract: &Contract, task: Option<&Task>) -> String {
    let engine = task.map(|task| &task.engine).or(contract.engine.as_ref());
    let engine = engine.map(|engine| format!(" on {engine}")).unwrap_or_default();
    let writes = match task.map(|task| task.access).or(contract.access) {
        Some(Access::ReadOnly) => vec!["nothing".to_owned()],
        Some(Access::Write) if contract.allowed_writes.is_empty() => {
            vec!["anywhere in its worktree".to_owned()]
        }
        _ => contract.allowed_writes.clone(),
    };
    let details = [
        format!("{}\n", contract.objective.trim()),
        field("After", &contract.depends_on.iter().map(ToString::to_string).collect::<Vec<_>>()),
        field("May write", &writes),
        field("Done when", &contract.acceptance_criteria),
        field("Checks", &command_lines(&contract.checks)),
        field("Review", &Vec::from_iter(contract.independent_review_required.then(|| "required".to_owned()))),
    ];
    format!("\n{} ({}{engine})\n{}", contract.id, contract.role, indented(&details.concat()))
}

/// What changes while a run is followed, by subject.
pub fn states(run: &Run) -> Vec<(String, String)> {
    let started = run.tasks.iter().filter(|task| task.status != TaskStatus::Waiting);
    let attempt =
        |task: &Task| if task.attempts > 1 { format!(" (attempt {})", task.attempts) } else { String::new() };
    let tasks = started.map(|task| (format!("  {}", task.id), word(task.status) + &attempt(task)));
    let whole = if run.summary.is_some() { "summarizing".to_owned() } else { word(run.status) };
    let whole = (format!("Run {}", run.id), whole);
    if run.summary.is_some() {
        tasks.chain([whole]).collect()
    } else {
        [whole].into_iter().chain(tasks).collect()
    }
}

pub fn merged(Merged { run, into, files }: &Merged) -> String {
    let into = into.as_deref().unwrap_or("HEAD");
    let files =
        table(files.iter().map(|file| vec![file.path.clone(), format!("+{} -{}", file.added, file.removed)]));
    let failing = failures("On the run's result", &run.tip_checks);
    failing
        + &match &run.merge {
            _ if files.is_empty() => format!("The run changes nothing in {into}."),
            Some(merge) => {
                format!(
                    "Merged into {into} as {}:\n{}{}",
                    merge.commit.short(),
                    indented(&files),
                    next_step(run)
                )
            }
            None => format!("It would merge into {into}:\n{}", indented(&files)),
        }
}

pub fn cleaned(cleaned: &Cleaned, verb: &str) -> String {
    let worktrees = cleaned.worktrees.iter().map(|path| format!("{verb} {}", path.display()));
    let branch = cleaned.branch_removed.then(|| format!("{verb} the run's branch, which is merged"));
    let saved = cleaned.saved.iter().map(|reference| format!("Saved uncommitted work as {reference}"));
    match worktrees.chain(branch).chain(saved).collect::<Vec<_>>() {
        lines if lines.is_empty() => "There is nothing to clean up.".to_owned(),
        lines => lines.join("\n"),
    }
}

fn task_row(task: &Task) -> Vec<String> {
    let files =
        task.history.last().and_then(|attempt| attempt.work.as_ref()).map_or(0, |work| work.files.len());
    let counted =
        |count: usize, noun: &str| if count == 1 { format!("1 {noun}") } else { format!("{count} {noun}s") };
    vec![
        task.id.to_string(),
        word(task.status),
        task.engine.to_string(),
        counted(task.attempts as usize, "attempt"),
        counted(files, "file"),
        task.session.as_ref().map(ToString::to_string).unwrap_or_default(),
    ]
}

fn trouble(task: &Task) -> Option<String> {
    let failed = task.history.last().and_then(|attempt| attempt.all_checks().find(|check| !check.passed()));
    Some(format!(
        "{} ({}): {}\n{}",
        task.id,
        word(task.failure?),
        task.message.as_ref()?,
        failed.map(tail).unwrap_or_default()
    ))
}

fn failures(when: &str, checks: &[Check]) -> String {
    let failed = checks.iter().filter(|check| !check.passed());
    failed
        .map(|check| format!("{when}, `{}` fails:\n{}", command_line(&check.command), tail(check)))
        .collect()
}

fn tail(check: &Check) -> String {
    let lines: Vec<&str> = check.output.trim().lines().collect();
    indented(&lines[lines.len().saturating_sub(OUTPUT_LINES)..].join("\n"))
}

fn next_step(run: &Run) -> String {
    let id = &run.id;
    match run.status {
        RunStatus::Planning | RunStatus::Running => format!("Follow it with `troupe wait {id}`."),
        RunStatus::Confirming => format!("Start it with `troupe confirm {id}`, or edit it in the window."),
        RunStatus::Accepted if run.tip == run.base.commit => {
            "It changed no file, so there is nothing to merge.".to_owned()
        }
        RunStatus::Accepted => format!("Merge it with `troupe merge {id}`."),
        RunStatus::Merged => format!("Remove its worktrees with `troupe worktree cleanup {id}`."),
        _ if run.tip == run.base.commit => format!("Try again with `troupe retry {id}`."),
        _ if run.tasks.iter().all(|task| task.status == TaskStatus::Accepted) => {
            format!("`troupe merge {id}` merges it as it is.")
        }
        _ => {
            format!("Try again with `troupe retry {id}`, or take what was accepted with `troupe merge {id}`.")
        }
    }
}

fn field(name: &str, values: &[String]) -> String {
    if values.is_empty() { String::new() } else { format!("{name}: {}\n", values.join("; ")) }
}

fn command_lines(commands: &[Argv]) -> Vec<String> {
    commands.iter().map(|command| command_line(command)).collect()
}
