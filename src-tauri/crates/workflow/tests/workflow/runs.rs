use serde_json::json;
use troupe_protocol::{FailureClass, Rejection, RunStatus};
use troupe_workflow::run::{self, Evidence, Input, Step};

use crate::simulation::{Simulation, check, integrated, reviewed, worked};

fn at_work(simulation: &Simulation) -> Vec<String> {
    simulation.steps().into_iter().map(|(task, _)| task).collect()
}

#[test]
fn nothing_starts_before_the_confirmation() {
    let simulation = Simulation::drafted(json!({"checks": [["test"]], "tasks": [{"id": "a"}]}));
    assert_eq!((simulation.run.status, run::wanted(&simulation.run)), (RunStatus::Confirming, vec![]));
}

#[test]
fn a_task_starts_from_the_commit_on_which_its_dependencies_have_landed() {
    let mut run = Simulation::confirmed(json!({"tasks": [
        {"id": "a"}, {"id": "b", "depends_on": ["a"]}, {"id": "c", "depends_on": ["a"]}, {"id": "d", "depends_on": ["b", "c"]},
    ]}));
    assert_eq!(at_work(&run), ["a"]);
    run.land("a", "a.txt");
    assert_eq!(at_work(&run), ["b", "c"]);
    run.land("c", "c.txt");
    assert_eq!(at_work(&run), ["b"]);
    run.land("b", "b.txt");
    assert_eq!(run.task("d").history[0].base.as_str(), "b");
    run.land("d", "d.txt");
    assert_eq!(run.end(), "accepted");
}

#[test]
fn overlapping_writers_take_turns_and_others_do_not_wait() {
    let run = Simulation::confirmed(json!({"tasks": [
        {"id": "a", "allowed_writes": ["src"]}, {"id": "b", "allowed_writes": ["src/b"]}, {"id": "c"}, {"id": "d"}, {"id": "e"},
    ]}));
    assert_eq!(at_work(&run), ["a", "c", "d"]);
}

#[test]
fn a_write_outside_the_scope_is_never_accepted_and_skips_only_its_dependants() {
    let mut run = Simulation::confirmed(json!({"tasks": [
        {"id": "a", "allowed_writes": ["src"]}, {"id": "b", "depends_on": ["a"]}, {"id": "c"},
    ]}));
    run.give("a", worked("1", &["src/a", "README.md"]));
    run.give("a", worked("2", &["src/a", "README.md"]));
    run.land("c", "c.txt");
    assert_eq!([run.state("a"), run.state("b")], ["failed: scope", "skipped: dependency"]);
    assert_eq!(run.end(), "partial");
}

#[test]
fn a_writer_with_nothing_to_show_is_not_done() {
    let mut run = Simulation::confirmed(json!({"tasks": [{"id": "a"}, {"id": "look", "role": "explorer"}]}));
    run.give("look", worked("0", &[]));
    run.give("a", worked("1", &[]));
    run.give("a", worked("2", &[]));
    assert_eq!([run.state("a"), run.state("look")], ["failed: evidence", "accepted"]);
}

#[test]
fn a_failing_check_gets_two_reworks_while_its_failure_changes() {
    for (outputs, attempts) in [(&["x", "y", "z"][..], 3), (&["x in 12 ms", "x in 9 ms"], 2)] {
        let mut run = Simulation::confirmed(json!({"tasks": [{"id": "a", "checks": [["test"]]}]}));
        for output in outputs {
            run.give("a", worked(output, &["a"]));
            run.give("a", Evidence::Checked(vec![check("test", 1, output)]));
        }
        assert_eq!((run.state("a").as_str(), run.task("a").attempts), ("failed: check", attempts));
        assert_eq!(run.end(), "failed");
    }
}

#[test]
fn rework_needs_a_new_review_and_only_a_pass_lands() {
    for (verdict, state) in [("pass", "checking"), ("partial", "partial: review"), ("fail", "failed: review")]
    {
        let mut run =
            Simulation::confirmed(json!({"tasks": [{"id": "a", "independent_review_required": true}]}));
        run.give("a", worked("1", &["a"]));
        run.give("a", reviewed("rework", "No"));
        run.give("a", worked("2", &["a"]));
        assert_eq!(run.steps(), [("a".to_owned(), Step::Review)]);
        run.give("a", reviewed(verdict, "Well"));
        assert_eq!(run.state("a"), state);
    }
}

#[test]
fn a_check_that_failed_on_the_base_is_blamed_on_no_task_but_the_run_is_not_accepted() {
    let mut run = Simulation::confirmed(json!({"checks": [["old"], ["good"]], "tasks": [{"id": "a"}]}));
    run.give("a", worked("1", &["a"]));
    assert_eq!(run.steps(), [], "a candidate waits for the base's checks");
    run.input(Input::BaseChecked(vec![check("old", 1, ""), check("good", 0, "")]));

    run.give("a", integrated("1", &[check("old", 1, ""), check("good", 1, "")]));
    assert_eq!((run.run.tip.as_str(), run.task("a").attempts), ("base", 2));
    run.give("a", worked("2", &["a"]));
    run.give("a", integrated("2", &[check("old", 1, ""), check("good", 0, "")]));
    assert_eq!((run.state("a"), run.end()), ("accepted".into(), json!("partial")));
}

#[test]
fn deferred_checks_fall_to_the_dependant_and_not_to_a_bystander() {
    let mut run = Simulation::confirmed(json!({"checks": [["all"]], "tasks": [
        {"id": "half", "defer_checks": true, "checks": [["own"]]}, {"id": "rest", "depends_on": ["half"]}, {"id": "other"},
    ]}));
    run.input(Input::BaseChecked(vec![check("all", 0, "")]));
    for id in ["half", "other"] {
        run.give(id, worked(id, &[id]));
        run.give(id, integrated(id, &[check("all", 1, "")]));
        assert_eq!(run.state(id), "accepted");
    }
    assert_eq!(run::checks_of(&run.run, run::node(&run.run, &"rest".into()).unwrap()), [["own"]]);
    run.give("rest", worked("rest", &["rest"]));
    run.give("rest", Evidence::Checked(vec![check("own", 0, "")]));
    run.give("rest", integrated("rest", &[check("all", 1, "")]));
    assert_eq!(run.task("rest").history[0].rejection.as_ref().unwrap().class, FailureClass::Check);
    assert_eq!(run.task("rest").history[1].base.as_str(), "other", "its rework sees what it failed with");

    run.give("rest", Evidence::Stopped);
    assert_eq!(run.end(), "partial");
    assert!(run::ensure_mergeable(&run.run).unwrap_err().message.contains("nothing has checked"));
}

#[test]
fn a_cancelled_run_ends_only_when_quiet_and_a_late_result_reopens_nothing() {
    let mut run = Simulation::confirmed(json!({"tasks": [{"id": "a"}]}));
    run.input(Input::Cancel);
    assert_eq!((run.state("a").as_str(), run.run.status), ("stopping", RunStatus::Running));
    run.input(Input::Quiet);
    run.input(Input::Attempt {
        task: "a".into(),
        attempt: 1,
        step: Step::Work,
        evidence: worked("1", &["a"]),
    });
    assert_eq!((run.state("a").as_str(), run.run.status), ("cancelled", RunStatus::Cancelled));
}

#[test]
fn a_retry_keeps_the_work_unless_it_conflicted_and_brings_back_the_dependants() {
    for (class, base) in [(FailureClass::Infrastructure, "base"), (FailureClass::Conflict, "other")] {
        let mut run = Simulation::confirmed(
            json!({"tasks": [{"id": "a"}, {"id": "b", "depends_on": ["a"]}, {"id": "other"}]}),
        );
        run.land("other", "other.txt");
        run.give("a", Evidence::Rejected(Rejection::new(class, "No")));
        assert_eq!(run.end(), "partial");

        run.input(Input::Retry { task: Some("a".into()) });
        assert_eq!(run.task("a").history[1].base.as_str(), base);
        run.land("a", "a.txt");
        run.land("b", "b.txt");
        assert_eq!(run.end(), "accepted");
    }
}

#[test]
fn the_summarizers_failure_changes_no_status() {
    let mut run = Simulation::confirmed(json!({"tasks": [{"id": "a"}]}));
    run.land("a", "a.txt");
    run.input(Input::Summarized(Err("It crashed.".into())));
    assert_eq!(run.run.status, RunStatus::Accepted);
}
