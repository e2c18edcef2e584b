//! Random plans, whose effects end in a random order and in random ways.

use fastrand::Rng;
use serde_json::{Value, json};
use troupe_protocol::{Check, FailureClass, Rejection, Run, TaskStatus, Verdict};
use troupe_workflow::Scope;
use troupe_workflow::run::{self, Effect, Evidence, Input, Step};

use crate::simulation::{PARALLELISM, Simulation, check, integrated, reviewed, worked};

const FOLDERS: [&str; 4] = ["src", "src/cart", "docs", "DOCS/api"];

fn random_plan(random: &mut Rng) -> Value {
    let tasks = (0..random.usize(1..8)).map(|index| {
        json!({
            "id": format!("t{index}"),
            "depends_on": (0..index).filter(|_| random.u8(..4) == 0).map(|other| format!("t{other}")).collect::<Vec<_>>(),
            "allowed_writes": [random.choice(FOLDERS)],
            "checks": Vec::from_iter(random.bool().then_some(["own"])),
            "independent_review_required": random.bool(),
        })
    });
    json!({"checks": [["all"]], "tasks": tasks.collect::<Vec<_>>()})
}

fn random_input(random: &mut Rng, run: &Run, effect: Effect) -> Input {
    let (exit_code, name) = (i32::from(random.u8(..5) == 0), random.alphabetic().to_string());
    let Effect::Attempt { task, attempt, step } = effect else {
        return match effect {
            Effect::CheckBase => Input::BaseChecked(vec![check("all", 0, "")]),
            _ => Input::Summarized(Ok(name)),
        };
    };
    let folder = &run::node(run, &task).unwrap().contract.allowed_writes[0];
    let evidence = match (step, random.u8(..20)) {
        (_, 0) => Evidence::Rejected(Rejection::new(FailureClass::Infrastructure, "It crashed.")),
        (_, 1) => Evidence::Blocked,
        (Step::Work, 2) => Evidence::Stopped,
        (Step::Work, 3) => worked(&name, &["outside"]),
        (Step::Work, _) => worked(&name, &[&format!("{folder}/file")]),
        (Step::Check, _) => Evidence::Checked(vec![check("own", exit_code, &name)]),
        (Step::Review, _) => {
            reviewed(random.choice(["pass", "pass", "pass", "rework", "partial"]).unwrap(), &name)
        }
        (Step::Integrate, _) => integrated(&name, &[check("all", exit_code, &name)]),
    };
    Input::Attempt { task, attempt, step, evidence }
}

fn assert_sound(before: &Run, run: &Run) {
    let at_work: Vec<_> = run::nodes(run)
        .filter(|node| node.task.history.last().is_some_and(|last| last.ended_at.is_none()))
        .collect();
    assert!(at_work.len() <= PARALLELISM);
    for (index, one) in at_work.iter().enumerate() {
        assert!(one.dependencies(run).all(|dependency| dependency.task.status == TaskStatus::Accepted));
        let scope = Scope::new(&one.contract.allowed_writes);
        assert!(
            at_work[..index]
                .iter()
                .all(|other| !scope.may_overlap(&Scope::new(&other.contract.allowed_writes)))
        );
    }

    for (node, earlier) in run::nodes(run).zip(&before.tasks) {
        assert!(!earlier.status.is_final() || node.task == earlier, "a final state changed");
        assert!(node.task.attempts <= 3);
        if node.task.status == TaskStatus::Accepted {
            let last = node.task.history.last().unwrap();
            assert!(last.work.as_ref().unwrap().files.iter().all(|file| file.path != "outside"));
            assert!(last.candidate.is_some() && last.all_checks().all(Check::passed));
            assert_eq!(last.checks.is_some(), !node.contract.checks.is_empty());
            let passed = last.review.as_ref().is_some_and(|review| review.verdict == Verdict::Pass);
            assert_eq!(passed, node.contract.independent_review_required);
        }
    }
}

#[test]
fn every_run_ends_and_keeps_its_promises_and_replays_the_same_after_every_input() {
    for seed in 0..300 {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let mut simulation = Simulation::confirmed(random_plan(&mut random));
        let mut earlier_inputs = Vec::new();

        while simulation.run.status.is_active() {
            let before = simulation.run.clone();
            let input = match random.u8(..100) {
                _ if before.stopping => Input::Quiet,
                0 => Input::Cancel,
                1..10 if !earlier_inputs.is_empty() => random.choice(&earlier_inputs).cloned().unwrap(),
                _ => {
                    let effect = random
                        .choice(run::wanted(&before))
                        .expect("a run that has not ended wants something");
                    random_input(&mut random, &before, effect)
                }
            };
            earlier_inputs.push(input.clone());
            simulation.input(input);
            assert_sound(&before, &simulation.run);
            assert_eq!(simulation.replayed(), simulation.run);
        }
        assert!(simulation.run.tasks.iter().all(|task| task.status.is_final()));
    }
}
