//! Folds events into a run. It decides nothing, so an old log replays the same under newer rules.

use troupe_protocol::{
    Approval, Attempt, Plan, Planner, Run, RunStatus, Summary, Task, TaskId, TaskStatus, Timestamp,
};

use super::stage::{self, Stage};
use super::{Creation, Draft, Evidence, RunEvent, Step, node};

pub fn create(creation: &Creation, at: Timestamp) -> Run {
    Run {
        id: creation.id.clone(),
        project: creation.project.clone(),
        status: RunStatus::Planning,
        plan: Plan { goal: creation.goal.clone(), ..Plan::default() },
        problems: Vec::new(),
        tasks: Vec::new(),
        branch: format!("troupe/{}", creation.id),
        base: creation.base.clone(),
        tip: creation.base.commit.clone(),
        approval: Approval::Edits,
        planner: creation.planner.clone().map(|engine| Planner { engine, session: None, reply: None }),
        base_checks: None,
        tip_checks: Vec::new(),
        landing: None,
        stopping: false,
        summary: None,
        error: None,
        merge: None,
        created_at: at,
        started_at: None,
        ended_at: None,
    }
}

pub fn apply(run: &mut Run, event: &RunEvent, at: Timestamp) {
    match event.clone() {
        RunEvent::Created(creation) => *run = create(&creation, at),
        RunEvent::PlannerStarted { session } => {
            if let Some(planner) = &mut run.planner {
                (planner.session, planner.reply) = (Some(session), None);
            }
        }
        RunEvent::PlanningFailed { error, reply } => {
            (run.status, run.error, run.ended_at) = (RunStatus::Failed, Some(error), Some(at));
            if let Some(planner) = &mut run.planner {
                planner.reply = reply;
            }
        }
        RunEvent::PlanningRetried => {
            run.status = if run.tasks.is_empty() { RunStatus::Planning } else { RunStatus::Confirming };
            (run.error, run.ended_at) = (None, None);
            run.tasks.iter_mut().for_each(|task| task.status = TaskStatus::Waiting);
        }
        RunEvent::Drafted(draft) => set_draft(run, draft),
        RunEvent::Confirmed { base, approval } => {
            (run.status, run.started_at) = (RunStatus::Running, Some(at));
            (run.tip, run.base, run.approval) = (base.commit.clone(), base, approval);
        }
        RunEvent::BaseChecked { checks } => {
            (run.tip_checks, run.base_checks) = (checks.clone(), Some(checks))
        }
        RunEvent::AttemptStarted { task, base, reworks } => change(run, &task, |task| {
            // On another base the worktree is made anew, so what the session remembers no longer holds.
            if task.history.last().is_some_and(|last| last.base != base) {
                task.session = None;
            }
            task.attempts += 1;
            task.status = TaskStatus::Running;
            task.history.push(Attempt {
                number: task.attempts,
                reworks,
                base,
                started_at: at,
                ..Attempt::default()
            });
        }),
        RunEvent::Recorded { task, evidence } => record(run, &task, evidence, at),
        RunEvent::LandingStarted { task } => run.landing = Some(task),
        RunEvent::TaskAccepted { task } => {
            let attempt = node(run, &task).and_then(|node| node.task.history.last());
            if let Some(candidate) = attempt.and_then(|attempt| attempt.candidate.clone()) {
                (run.tip, run.tip_checks) = (candidate.commit, candidate.checks);
            }
            end_attempt(run, &task, at);
            change(run, &task, |task| task.status = TaskStatus::Accepted);
        }
        RunEvent::TaskEnded { task, status, rejection } => {
            end_attempt(run, &task, at);
            change(run, &task, |task| {
                task.status = status;
                (task.failure, task.message) = rejection.map(|reason| (reason.class, reason.message)).unzip();
            });
        }
        RunEvent::Retried { tasks } => {
            (run.status, run.summary, run.ended_at) = (RunStatus::Running, None, None);
            for task in run.tasks.iter_mut().filter(|task| tasks.contains(&task.id)) {
                (task.status, task.failure, task.message) = (TaskStatus::Waiting, None, None);
            }
        }
        RunEvent::SummaryWanted => run.summary = Some(Summary::default()),
        RunEvent::SummarizerStarted { session } => {
            run.summary.get_or_insert_default().session = Some(session)
        }
        RunEvent::Summarized { text, error } => {
            let summary = run.summary.get_or_insert_default();
            (summary.text, summary.error) = (text, error);
        }
        RunEvent::CancelRequested => {
            run.stopping = true;
            for task in run.tasks.iter_mut().filter(|task| !task.status.is_final()) {
                task.status = TaskStatus::Stopping;
            }
        }
        RunEvent::Ended { status } => (run.status, run.stopping, run.ended_at) = (status, false, Some(at)),
        RunEvent::Merged(merge) => (run.status, run.merge) = (RunStatus::Merged, Some(merge)),
        RunEvent::WorktreesRemoved => run.tasks.iter_mut().for_each(|task| task.worktree = None),
    }
}

fn set_draft(run: &mut Run, Draft { plan, problems, assignments }: Draft) {
    let tasks = plan.tasks.iter().zip(assignments).map(|(contract, assignment)| Task {
        id: contract.id.clone(),
        status: TaskStatus::Waiting,
        engine: assignment.engine,
        access: assignment.access,
        attempts: 0,
        failure: None,
        message: None,
        session: None,
        worktree: None,
        history: Vec::new(),
    });
    run.tasks = tasks.collect();
    (run.status, run.plan, run.problems) = (RunStatus::Confirming, plan, problems);
}

fn record(run: &mut Run, id: &TaskId, evidence: Evidence, at: Timestamp) {
    let is_blocked = evidence == Evidence::Blocked;
    if matches!(evidence, Evidence::Rejected(_) | Evidence::Stopped) {
        end_attempt(run, id, at);
    }
    change(run, id, |task| {
        let Some(attempt) = task.history.last_mut() else { return };
        match evidence {
            Evidence::WorkerStarted { session, worktree } => {
                (task.session, task.worktree) = (Some(session), Some(worktree));
            }
            Evidence::Worked(work) => attempt.work = Some(work),
            Evidence::Checked(checks) => attempt.checks = Some(checks),
            Evidence::ReviewerStarted(reviewer) => attempt.reviewer = Some(reviewer),
            Evidence::Reviewed(review) => attempt.review = Some(review),
            Evidence::Integrated(candidate) => attempt.candidate = Some(candidate),
            Evidence::Rejected(rejection) => attempt.rejection = Some(rejection),
            Evidence::Blocked | Evidence::Unblocked | Evidence::Stopped => {}
        }
    });

    let status = match node(run, id).and_then(|node| stage::of(run, node)) {
        _ if is_blocked => TaskStatus::Blocked,
        Some(Stage::Next(Step::Work)) => TaskStatus::Running,
        Some(Stage::Next(Step::Review)) => TaskStatus::Reviewing,
        _ => TaskStatus::Checking,
    };
    change(run, id, |task| task.status = status);
}

fn end_attempt(run: &mut Run, id: &TaskId, at: Timestamp) {
    run.landing.take_if(|landing| landing == id);
    change(run, id, |task| {
        if let Some(attempt) = task.history.last_mut() {
            attempt.ended_at.get_or_insert(at);
        }
    });
}

fn change(run: &mut Run, id: &TaskId, change: impl FnOnce(&mut Task)) {
    if let Some(task) = run.tasks.iter_mut().find(|task| task.id == *id) {
        change(task);
    }
}
