//! A run driven by hand, with its log.

use serde_json::{Value, json};
use troupe_protocol::{
    Access, Approval, Base, Candidate, Check, FileStat, Plan, Report, Run, TaskStatus, Work,
};
use troupe_workflow::run::{self, Assignment, Creation, Draft, Effect, Evidence, Input, RunEvent, Step};

pub const PARALLELISM: usize = 3;

pub struct Simulation {
    pub run: Run,
    pub log: Vec<String>,
}

/// Fills in a role and an objective. A task whose role is `explorer` is read-only.
pub fn draft(mut plan: Value) -> Draft {
    for task in plan["tasks"].as_array_mut().unwrap() {
        let task = task.as_object_mut().unwrap();
        task.entry("role").or_insert(json!("coder"));
        task.entry("objective").or_insert(json!("Do it"));
    }
    let plan: Plan = serde_json::from_value(plan).unwrap();
    let access = |role: &str| if role == "explorer" { Access::ReadOnly } else { Access::Write };
    let assignments =
        plan.tasks.iter().map(|task| Assignment { engine: "claude".into(), access: access(&task.role) });
    Draft { assignments: assignments.collect(), plan, problems: Vec::new() }
}

pub fn check(name: &str, exit_code: i32, output: &str) -> Check {
    Check { command: vec![name.into()], exit_code: Some(exit_code), duration_ms: 1, output: output.into() }
}

pub fn worked(commit: &str, files: &[&str]) -> Evidence {
    let files = files.iter().map(|path| FileStat { path: path.to_string(), added: 1, removed: 0 }).collect();
    Evidence::Worked(Work { commit: commit.into(), files, missing: Vec::new(), report: Report::default() })
}

pub fn integrated(commit: &str, checks: &[Check]) -> Evidence {
    Evidence::Integrated(Candidate { commit: commit.into(), checks: checks.to_vec() })
}

pub fn reviewed(verdict: &str, summary: &str) -> Evidence {
    Evidence::Reviewed(serde_json::from_value(json!({"verdict": verdict, "summary": summary})).unwrap())
}

impl Simulation {
    pub fn drafted(plan: Value) -> Self {
        let base = Base { commit: "base".into(), branch: None, dirty: false };
        let creation =
            Creation { id: "r-1".into(), project: "/p".into(), goal: String::new(), base, planner: None };
        let log = vec![serde_json::to_string(&RunEvent::Created(creation.clone())).unwrap()];
        let mut simulation = Self { run: run::create(&creation, 0), log };
        simulation.input(Input::Planned(draft(plan)));
        simulation
    }

    pub fn confirmed(plan: Value) -> Self {
        let mut simulation = Self::drafted(plan.clone());
        simulation.input(Input::Confirm {
            draft: draft(plan),
            base: simulation.run.base.clone(),
            approval: Approval::Edits,
        });
        simulation
    }

    pub fn input(&mut self, input: Input) {
        for event in run::decide(&self.run, input, PARALLELISM, 0).unwrap() {
            run::apply(&mut self.run, &event, 0);
            self.log.push(serde_json::to_string(&event).unwrap());
        }
    }

    /// The run as a new host would read it from the log.
    pub fn replayed(&self) -> Run {
        let events: Vec<RunEvent> =
            self.log.iter().map(|event| serde_json::from_str(event).unwrap()).collect();
        let RunEvent::Created(creation) = &events[0] else { panic!("the log starts with {:?}", events[0]) };
        let mut run = run::create(creation, 0);
        events.iter().for_each(|event| run::apply(&mut run, event, 0));
        run
    }

    pub fn steps(&self) -> Vec<(String, Step)> {
        let step = |effect| match effect {
            Effect::Attempt { task, step, .. } => Some((task.0, step)),
            _ => None,
        };
        run::wanted(&self.run).into_iter().filter_map(step).collect()
    }

    /// Ends the step that the task is at.
    #[track_caller]
    pub fn give(&mut self, id: &str, evidence: Evidence) {
        let (_, step) = self.steps().into_iter().find(|(task, _)| task == id).expect("the task has a step");
        let attempt = self.task(id).attempts;
        self.input(Input::Attempt { task: id.into(), attempt, step, evidence });
    }

    #[track_caller]
    pub fn land(&mut self, id: &str, file: &str) {
        self.give(id, worked(id, &[file]));
        self.give(id, integrated(id, &[]));
        assert_eq!(self.task(id).status, TaskStatus::Accepted);
    }

    pub fn task(&self, id: &str) -> &troupe_protocol::Task {
        run::node(&self.run, &id.into()).unwrap().task
    }

    pub fn end(&mut self) -> Value {
        assert_eq!(run::wanted(&self.run), [Effect::Summarize]);
        self.input(Input::Summarized(Ok("Summary".into())));
        json!(self.run.status)
    }

    /// Such as `failed: scope`.
    pub fn state(&self, id: &str) -> String {
        let words = [json!(self.task(id).status), json!(self.task(id).failure)];
        words.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(": ")
    }
}
