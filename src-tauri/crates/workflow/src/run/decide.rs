//! Turns an input into events. A person's input that does not fit is an error; a late result is ignored.

use troupe_protocol::{
    Approval, Base, Check, Error, ErrorCode, Merge, Result, Run, RunStatus, SessionId, TaskId, TaskStatus,
    Timestamp,
};

use super::{Draft, Effect, Evidence, RunEvent, Step, apply, node, schedule, stage, wanted};

#[derive(Debug, Clone)]
pub enum Input {
    Edit(Draft),
    Confirm {
        draft: Draft,
        base: Base,
        approval: Approval,
    },
    Cancel,
    Retry {
        task: Option<TaskId>,
    },
    Merged(Merge),
    WorktreesRemoved,

    PlannerStarted(SessionId),
    Planned(Draft),
    PlanningFailed {
        error: String,
        reply: Option<String>,
    },
    BaseChecked(Vec<Check>),
    Attempt {
        task: TaskId,
        attempt: u32,
        step: Step,
        evidence: Evidence,
    },
    SummarizerStarted(SessionId),
    Summarized(std::result::Result<String, String>),
    /// No effect is under way any more.
    Quiet,
}

pub fn decide(run: &Run, input: Input, parallelism: usize, now: Timestamp) -> Result<Vec<RunEvent>> {
    let mut events = direct_events(run, input)?;
    let mut next = run.clone();
    events.iter().for_each(|event| apply(&mut next, event, now));
    while let Some(event) = schedule::next_event(&next, parallelism) {
        apply(&mut next, &event, now);
        events.push(event);
    }
    Ok(events)
}

fn direct_events(run: &Run, input: Input) -> Result<Vec<RunEvent>> {
    let if_wanted =
        |effect: Effect, event: RunEvent| Vec::from_iter(wanted(run).contains(&effect).then_some(event));

    Ok(match input {
        Input::Edit(_) | Input::Confirm { .. } if run.status != RunStatus::Confirming || run.stopping => {
            return Err(wrong_state(run, "does not wait for a confirmation"));
        }
        Input::Edit(draft) => vec![RunEvent::Drafted(draft)],
        Input::Confirm { draft, base, approval } => {
            draft.ensure_valid()?;
            vec![RunEvent::Drafted(draft), RunEvent::Confirmed { base, approval }]
        }
        Input::Cancel if run.status.is_active() || run.status == RunStatus::Confirming => {
            vec![RunEvent::CancelRequested]
        }
        Input::Quiet if run.stopping => {
            let stopping = run.tasks.iter().filter(|task| !task.status.is_final());
            let cancelled = stopping.map(|task| RunEvent::TaskEnded {
                task: task.id.clone(),
                status: TaskStatus::Cancelled,
                rejection: None,
            });
            cancelled.chain([RunEvent::Ended { status: RunStatus::Cancelled }]).collect()
        }
        Input::Cancel | Input::Quiet => Vec::new(),
        Input::Retry { task } => vec![retry(run, task)?],
        Input::Merged(merge) => {
            ensure_mergeable(run)?;
            vec![RunEvent::Merged(merge)]
        }
        Input::WorktreesRemoved => vec![RunEvent::WorktreesRemoved],

        Input::PlannerStarted(session) => if_wanted(Effect::Plan, RunEvent::PlannerStarted { session }),
        Input::Planned(draft) => if_wanted(Effect::Plan, RunEvent::Drafted(draft)),
        Input::PlanningFailed { error, reply } => {
            if_wanted(Effect::Plan, RunEvent::PlanningFailed { error, reply })
        }
        Input::BaseChecked(checks) => if_wanted(Effect::CheckBase, RunEvent::BaseChecked { checks }),
        Input::Attempt { task, attempt, step, evidence } => if_wanted(
            Effect::Attempt { task: task.clone(), attempt, step },
            RunEvent::Recorded { task, evidence },
        ),
        Input::SummarizerStarted(session) => {
            if_wanted(Effect::Summarize, RunEvent::SummarizerStarted { session })
        }
        Input::Summarized(result) => if_wanted(
            Effect::Summarize,
            RunEvent::Summarized { text: result.clone().ok(), error: result.err() },
        ),
    })
}

fn retry(run: &Run, only: Option<TaskId>) -> Result<RunEvent> {
    match run.status {
        RunStatus::Failed | RunStatus::Cancelled if run.started_at.is_none() => {
            return Ok(RunEvent::PlanningRetried);
        }
        RunStatus::Running | RunStatus::Partial | RunStatus::Failed | RunStatus::Cancelled
            if !run.stopping => {}
        _ => return Err(wrong_state(run, "has nothing to retry")),
    }

    let did_not_succeed = |status: TaskStatus| status.is_final() && status != TaskStatus::Accepted;
    if let Some(id) = &only {
        let missing = || ErrorCode::NotFound.because(format!("Run {} has no task \"{id}\".", run.id));
        let status = node(run, id).ok_or_else(missing)?.task.status;
        if !did_not_succeed(status) || status == TaskStatus::Skipped {
            let message = format!(
                "Task \"{id}\" is {}. Only one that failed or was cancelled can be retried.",
                word(status)
            );
            return Err(ErrorCode::WrongState.because(message));
        }
    }

    // Every skipped task waits again; those that still cannot start are skipped anew.
    let is_chosen = |id: &TaskId| only.as_ref().is_none_or(|only| only == id);
    let tasks = run.tasks.iter().filter(|task| {
        task.status == TaskStatus::Skipped || (did_not_succeed(task.status) && is_chosen(&task.id))
    });
    match tasks.map(|task| task.id.clone()).collect::<Vec<_>>() {
        tasks if tasks.is_empty() && run.status != RunStatus::Cancelled => {
            Err(wrong_state(run, "has no task to retry"))
        }
        tasks => Ok(RunEvent::Retried { tasks }),
    }
}

pub fn ensure_mergeable(run: &Run) -> Result<()> {
    match run.status {
        RunStatus::Accepted => Ok(()),
        RunStatus::Partial | RunStatus::Cancelled if run.tip != run.base.commit => {
            match stage::unchecked(run) {
                None => Ok(()),
                Some(node) => {
                    let id = &node.task.id;
                    Err(wrong_state(
                        run,
                        &format!(
                            "holds work that nothing has checked: \"{id}\" left its checks to a task that was not accepted. Retry that task"
                        ),
                    ))
                }
            }
        }
        RunStatus::Merged => Err(wrong_state(run, "cannot be merged again")),
        RunStatus::Planning | RunStatus::Confirming | RunStatus::Running => {
            Err(wrong_state(run, "can be merged only once it has ended"))
        }
        _ => Err(wrong_state(run, "has no accepted changes to merge")),
    }
}

impl Draft {
    pub fn ensure_valid(&self) -> Result<()> {
        if self.problems.is_empty() {
            return Ok(());
        }
        let problems: Vec<String> = self.problems.iter().map(ToString::to_string).collect();
        Err(ErrorCode::InvalidPlan.because(problems.join("\n")))
    }
}

fn wrong_state(run: &Run, consequence: &str) -> Error {
    ErrorCode::WrongState.because(format!("Run {} is {}, and {consequence}.", run.id, word(run.status)))
}

fn word(status: impl std::fmt::Debug) -> String {
    format!("{status:?}").to_lowercase()
}
