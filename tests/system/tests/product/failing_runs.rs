use serde_json::json;
use troupe_stage::{Engine, Gate, Stage, step};
use troupe_system::{text, troupe};

use crate::support::{dispatch, read, states, write, writes};

#[tokio::test]
async fn done_is_not_taken_on_trust() {
    let stage = Stage::builder()
        .rule(&["# Review this commit"], "mumble")
        .rule(&["# Report on the run"], "summary")
        .script("stray", writes("README.md", "Rewritten\n"))
        .script("boast", [step().say_json("", &json!({"status": "done", "summary": "All tests pass."}))])
        .script("unreviewed", writes("u.txt", "u\n"))
        .script("mumble", [step().say("Looks good to me."), step().say("It passes.")])
        .script("good", writes("good.txt", "good\n"))
        .start()
        .await
        .unwrap();
    let plan = json!({"tasks": [
        {"id": "stray", "role": "coder", "objective": "PLAY:stray", "allowed_writes": ["src"]},
        {"id": "after", "role": "coder", "objective": "PLAY:good", "depends_on": ["stray"]},
        {"id": "boast", "role": "coder", "objective": "PLAY:boast", "expected_files": ["promised.txt"]},
        {"id": "unreviewed", "role": "coder", "objective": "PLAY:unreviewed", "independent_review_required": true},
        {"id": "good", "role": "coder", "objective": "PLAY:good"},
    ]});

    let run = dispatch(&stage, &plan, &["--approve", "all"]).await.exits(1);
    assert_eq!(
        states(&run),
        ["failed: scope", "skipped: dependency", "failed: evidence", "failed: review", "accepted"]
    );
    assert_eq!(run["status"], "partial");

    write(&stage.project().join("good.txt"), "mine\n");
    assert!(
        troupe(&stage, &["merge", text(&run["id"])])
            .await
            .refused(1, "uncommitted_changes")
            .contains("good.txt")
    );
    assert_eq!(read(&stage.project().join("good.txt")), "mine\n");
    std::fs::remove_file(stage.project().join("good.txt")).unwrap();
    troupe(&stage, &["merge", text(&run["id"])]).await.ok();
    assert_eq!(stage.git(["diff", "--name-only", "HEAD^"]).await, "good.txt");
}

#[tokio::test]
async fn of_two_tasks_that_conflict_one_lands_and_a_slow_one_runs_out_of_time() {
    let rival = |text| [step().gate(Gate::meeting("both", 2)).write("same.txt", text), step().say("Mine.")];
    let stage = Stage::builder()
        .rule(&["# Report on the run"], "summary")
        .script("one", rival("one\n"))
        .script("other", rival("other\n"))
        .script("slow", [step().gate("never").say("Late.")])
        .start()
        .await
        .unwrap();
    let plan = json!({"tasks": [
        {"id": "slow", "role": "explorer", "objective": "PLAY:slow", "timeout_seconds": 1},
        {"id": "one", "role": "coder", "objective": "PLAY:one"},
        {"id": "other", "role": "coder", "objective": "PLAY:other"},
    ]});

    let mut states = states(&dispatch(&stage, &plan, &[]).await.exits(1));
    states[1..].sort();
    assert_eq!(states, ["failed: limit", "accepted", "failed: conflict"]);
}

#[tokio::test]
async fn a_planner_gets_one_correction_and_then_its_text_is_shown() {
    let cyclic = json!({"tasks": [{"id": "a", "role": "coder", "objective": "x", "depends_on": ["a"]}]});
    let sound = json!({"tasks": [{"id": "a", "role": "coder", "objective": "x"}]});
    let stage = Stage::builder()
        .script("learns", [step().say_json("", &cyclic), step().say_json("", &sound)])
        .script(
            "chats",
            [
                step().say("What a nice idea."),
                step().say("I would rather talk."),
                step().say_json("", &sound),
            ],
        )
        .start()
        .await
        .unwrap();

    assert_eq!(troupe(&stage, &["plan", "PLAY:learns"]).await.ok()["status"], "confirming");
    assert!(stage.model.reached("learns", 1).await.prompt.contains("cycle: a → a"));

    let run = troupe(&stage, &["plan", "--engine", "codex", "PLAY:chats"]).await.exits(1);
    assert_eq!((&run["status"], &run["plan"]["goal"]), (&json!("failed"), &json!("PLAY:chats")));
    assert!(
        text(&run["error"]).contains("not a plan")
            && text(&run["planner"]["reply"]).contains("I would rather talk.")
    );
}

#[tokio::test]
async fn bad_input_is_named_and_starts_nothing() {
    let stage = Stage::builder().without(Engine::Codex).start().await.unwrap();
    let task = |id: &str, more: serde_json::Value| {
        let mut task = json!({"id": id, "role": "coder", "objective": "x"});
        task.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        task
    };
    for (tasks, named) in [
        (
            json!([task("a", json!({"depends_on": ["b"]})), task("b", json!({"depends_on": ["a"]}))]),
            "a → b → a",
        ),
        (json!([task("a", json!({"role": "poet"}))]), "unknown role \"poet\""),
        (json!([task("a", json!({"depends_on": ["ghost"]}))]), "\"ghost\", which is not in the plan"),
        (json!([task("a", json!({"alowed_writes": []}))]), "Did you mean `allowed_writes`?"),
    ] {
        let message = dispatch(&stage, &json!({ "tasks": tasks }), &[]).await.refused(2, "invalid_plan");
        assert!(message.contains(named), "{message}");
    }

    let half_ready = json!({"tasks": [task("a", json!({})), task("b", json!({"engine": "codex"}))]});
    assert!(
        dispatch(&stage, &half_ready, &[])
            .await
            .refused(3, "engine_missing")
            .contains("npm install -g @openai/codex")
    );
    let plain_folder = stage.root().join("tmp");
    let message = troupe(&stage, &["-C", plain_folder.to_str().unwrap(), "plan", "Goal"])
        .await
        .refused(2, "not_a_repository");
    assert!(message.contains("git init"), "{message}");
    troupe(&stage, &["-C", "/no/such/folder", "chat", "Hello"]).await.refused(2, "invalid_input");
    troupe(&stage, &["chat", " "]).await.refused(2, "invalid_input");
    troupe(&stage, &["chat", "--approve", "some", "Hello"]).await.refused(2, "invalid_input");
    troupe(&stage, &["chat", "--mode", "plna", "Hello"]).await.refused(2, "invalid_input");
    troupe(&stage, &["show", "r-0"]).await.refused(2, "not_found");
    assert_eq!((stage.model.calls().len(), stage.git(["branch"]).await), (0, "* main".to_owned()));
}
