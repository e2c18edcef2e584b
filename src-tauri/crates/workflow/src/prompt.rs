//! The prompts that the host composes for a run. Context comes first, and what is asked comes last.
//!
//! They inform and never enforce: whatever they demand, the host also checks.

use std::fmt::Write;

use troupe_protocol::{Access, Argv, Attempt, Check, Contract, Role, Run};

use crate::command_line;
use crate::run::{Node, checks_of, nodes};

const SUMMARY_LIMIT: usize = 16_000;
const DIFF_LIMIT: usize = 200_000;

#[derive(Default)]
struct Prompt(String);

impl Prompt {
    fn section(mut self, heading: &str, body: &str) -> Self {
        if !body.trim().is_empty() {
            let _ = write!(self.0, "# {heading}\n\n{}\n\n", body.trim());
        }
        self
    }

    fn list(self, heading: &str, entries: &[String]) -> Self {
        self.section(heading, &entries.iter().map(|entry| format!("- {entry}\n")).collect::<String>())
    }

    fn contract(self, contract: &Contract) -> Self {
        self.list("Where to look", &contract.allowed_reads)
            .list("The only paths that may change", &contract.allowed_writes)
            .list("What must not be done", &contract.forbidden_scope)
            .list("Files that must exist afterwards", &contract.expected_files)
            .list("Done when", &contract.acceptance_criteria)
    }

    fn ending(self, heading: &str, request: &str) -> String {
        self.section(heading, request).0.trim_end().to_owned()
    }
}

pub fn planner(goal: &str, roles: &[Role]) -> String {
    let describe = |role: &Role| {
        let access = if role.access == Access::Write { "writes" } else { "read-only" };
        format!("`{}` ({access}): {}", role.name, role.description)
    };
    let workers = roles.iter().filter(|role| !matches!(role.name.as_str(), "planner" | "summarizer"));
    Prompt::default()
        .list("Roles that a task can have", &workers.map(describe).collect::<Vec<_>>())
        .section("Write the plan", include_str!("prompts/plan.md"))
        .ending("Goal", goal)
}

pub fn correction(document: &str, problem: &str) -> String {
    format!(
        "Your reply could not be used as a {document}:\n\n{problem}\n\n\
         Reply again, and end with the whole corrected {document} in one fenced JSON block."
    )
}

/// The whole contract, for a worker that has not seen it.
pub fn worker(run: &Run, node: Node) -> String {
    let summaries = node.dependencies(run).map(|dependency| account(dependency, SUMMARY_LIMIT));
    let checks: Vec<Argv> = [checks_of(run, node), run.plan.checks.clone()].concat();
    let setting = match node.task.access {
        Access::Write => include_str!("prompts/write.md"),
        Access::ReadOnly => include_str!("prompts/read.md"),
    };
    Prompt::default()
        .section("The team's goal, of which your task is one part", &run.plan.goal)
        .section("What the tasks before yours reported", &summaries.collect::<String>())
        .section("How you work", setting)
        .contract(node.contract)
        .list("Stop and report `blocked` if", &node.contract.stop_conditions)
        .list(
            "Checks that the host runs afterwards",
            &checks.iter().map(|check| quoted(check)).collect::<Vec<_>>(),
        )
        .section("Why the last attempt was not accepted", &last_rejection(node))
        .ending("Your task", &node.contract.objective)
}

/// For a worker that already has the contract, after a rejection or an interruption.
pub fn continuation(node: Node) -> String {
    Prompt::default().section("Why the last attempt was not accepted", &last_rejection(node)).ending(
        "Go on",
        "Your files are as you left them. Finish the task under the same contract, mend whatever is named \
         above, and report as before.",
    )
}

fn last_rejection(node: Node) -> String {
    let Some(attempt) = node.task.history.iter().rev().nth(1) else { return String::new() };
    let Some(rejection) = &attempt.rejection else { return String::new() };

    let mut text =
        format!("{}\n\nWhat could be kept of that attempt is in your worktree.\n\n", rejection.message);
    for check in attempt.all_checks().filter(|check| !check.passed()) {
        let _ = write!(text, "Output of {}:\n\n{}\n\n", quoted(&check.command), fenced(&check.output));
    }
    for finding in attempt.review.iter().flat_map(|review| &review.findings) {
        let _ = writeln!(text, "- {:?}: {} {}", finding.severity, finding.claim, finding.evidence.join("; "));
    }
    text
}

/// The reviewer gets the contract and the diff, and nothing of the author's reasoning.
pub fn reviewer(run: &Run, node: Node, diff: &str) -> String {
    let attempt = node.task.history.last();
    // A reader leaves no diff: its report is its work.
    let report =
        attempt.and_then(|attempt| attempt.work.as_ref()).filter(|_| node.task.access == Access::ReadOnly);
    Prompt::default()
        .section("The team's goal, of which this task is one part", &run.plan.goal)
        .contract(node.contract)
        .list(
            "Checks that the host ran",
            &attempt.into_iter().flat_map(Attempt::all_checks).map(result).collect::<Vec<_>>(),
        )
        .section("The diff", &fenced(&shortened(diff, DIFF_LIMIT)))
        .section("The report", report.map_or("", |work| &work.report.summary))
        .section("Review this commit", include_str!("prompts/review.md"))
        .ending("The task that it must fulfil", &node.contract.objective)
}

pub fn summarizer(run: &Run) -> String {
    let share = DIFF_LIMIT / run.tasks.len().max(1);
    Prompt::default()
        .section(
            "The tasks",
            &nodes(run).map(|node| account(node, share.min(SUMMARY_LIMIT))).collect::<String>(),
        )
        .list(
            "The plan's checks before the run",
            &run.base_checks.iter().flatten().map(result).collect::<Vec<_>>(),
        )
        .list("The plan's checks on the result", &run.tip_checks.iter().map(result).collect::<Vec<_>>())
        .section("Report on the run", include_str!("prompts/summary.md"))
        .ending("The goal that the run had", &run.plan.goal)
}

fn account(Node { contract, task }: Node, limit: usize) -> String {
    let mut text = format!("## {}: {}\n\nThe host's finding: {:?}.", task.id, contract.label(), task.status);
    if let Some(message) = &task.message {
        let _ = write!(text, " {message}");
    }
    if let Some(work) = task.history.last().and_then(|attempt| attempt.work.as_ref()) {
        let files: Vec<&str> = work.files.iter().map(|file| file.path.as_str()).collect();
        let files =
            if files.is_empty() { "none".to_owned() } else { shortened(&files.join(", "), limit / 4) };
        let _ = write!(text, "\nFiles changed: {files}.\n\n{}", shortened(&work.report.summary, limit));
    }
    text + "\n\n"
}

fn result(check: &Check) -> String {
    format!("{} {}", quoted(&check.command), if check.passed() { "passed" } else { "failed" })
}

fn quoted(command: &[String]) -> String {
    format!("`{}`", command_line(command))
}

/// In a fence that nothing inside it can close.
fn fenced(text: &str) -> String {
    if text.trim().is_empty() {
        return String::new();
    }
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}

pub fn shortened(text: &str, limit: usize) -> String {
    match text.split_at(text.floor_char_boundary(limit)) {
        (whole, "") => whole.to_owned(),
        (start, rest) => format!("{start}\n[{} more bytes are left out]", rest.len()),
    }
}
