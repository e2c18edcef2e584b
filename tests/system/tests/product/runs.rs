use serde_json::json;
use troupe_stage::{Engine, Gate, Stage, step};
use troupe_system::{text, troupe};

use crate::support::{dispatch, kill_host, next_request, read, states, write, writes};

#[tokio::test]
async fn a_diamond_runs_across_both_engines_from_the_goal_to_the_merge() {
    let plan = json!({"checks": [["node", "--test"]], "tasks": [
        {"id": "top", "role": "coder", "objective": "PLAY:top"},
        {"id": "left", "role": "coder", "engine": "codex", "depends_on": ["top"], "allowed_writes": ["left.txt"], "objective": "PLAY:left"},
        {"id": "right", "role": "designer", "depends_on": ["top"], "allowed_writes": ["right.txt"], "objective": "PLAY:right"},
        {"id": "bottom", "role": "coder", "engine": "codex", "depends_on": ["left", "right"], "objective": "PLAY:bottom",
         "checks": [["test", "-s", "both.txt"]], "independent_review_required": true},
    ]});
    // Neither middle task gets past the gate unless the other is there at the same time.
    let middle = |name: &str| {
        [
            step().gate(Gate::meeting("middle", 2)).shell(format!("cp top.txt {name}.txt")),
            step().say(format!("Made {name}.")),
        ]
    };
    let stage = Stage::builder()
        .rule(&["# Write the plan"], "plan")
        .rule(&["# Review this commit"], "review")
        .rule(&["# Report on the run"], "summary")
        .script("plan", [step().say_json("Four tasks.", &plan)])
        .script("top", writes("top.txt", "top\n"))
        .script("left", middle("left"))
        .script("right", middle("right"))
        .script(
            "bottom",
            [
                step().shell("cat left.txt right.txt > both.txt"),
                step().say("Private reasoning of the author."),
            ],
        )
        .script("review", [step().say_json("Fine.", &json!({"verdict": "pass"}))])
        .script("summary", [step().say("All four are in.")])
        .start()
        .await
        .unwrap();
    let head = stage.git(["rev-parse", "HEAD"]).await;

    let drafted = troupe(&stage, &["plan", "Join the halves"]).await.ok();
    let id = text(&drafted["id"]);
    assert_eq!(
        (&drafted["status"], &drafted["plan"]["goal"]),
        (&json!("confirming"), &json!("Join the halves"))
    );
    assert_eq!(troupe(&stage, &["inbox"]).await.ok()["requests"][0]["kind"], "plan");
    assert_eq!((stage.model.calls().len(), stage.git(["worktree", "list"]).await.lines().count()), (1, 1));

    let run = troupe(&stage, &["confirm", id]).await.ok();
    assert_eq!((&run["status"], &run["summary"]["text"]), (&json!("accepted"), &json!("All four are in.")));
    let (left, right) = (stage.model.reached("left", 0).await, stage.model.reached("right", 0).await);
    assert!(left.engine == Engine::Codex && right.engine == Engine::Claude && left.workdir != right.workdir);
    let bottom = stage.model.reached("bottom", 0).await.prompt;
    assert!(
        bottom.contains("Made left.") && bottom.contains("Made right.") && bottom.ends_with("PLAY:bottom"),
        "{bottom}"
    );
    let review = stage.model.reached("review", 0).await.text;
    assert!(review.contains("+top") && !review.contains("Private reasoning"));
    assert_eq!(
        stage.model.calls().iter().filter(|call| call.script.as_deref() == Some("summary")).count(),
        1
    );

    troupe(&stage, &["merge", id, "--dry-run"]).await.ok();
    assert_eq!(
        (stage.git(["rev-parse", "HEAD"]).await, stage.git(["status", "--short"]).await),
        (head.clone(), String::new())
    );
    assert_eq!(troupe(&stage, &["merge", id]).await.ok()["status"], "merged");
    assert_eq!(read(&stage.project().join("both.txt")), "top\ntop\n");
    assert_eq!(stage.git(["rev-list", "--count", "--no-merges", &format!("{head}..main")]).await, "4");
    troupe(&stage, &["merge", id]).await.refused(2, "wrong_state");

    write(&std::path::Path::new(text(&run["tasks"][0]["worktree"])).join("mine.txt"), "mine");
    let cleaned = troupe(&stage, &["worktree", "cleanup", id]).await.ok();
    assert_eq!(stage.git(["show", &format!("{}:mine.txt", text(&cleaned["saved"][0]))]).await, "mine");
    assert_eq!(
        (stage.git(["worktree", "list"]).await.lines().count(), stage.git(["branch"]).await),
        (1, "* main".into())
    );
}

#[tokio::test]
async fn a_failed_check_goes_back_to_the_same_session_with_its_output() {
    let mending =
        [writes("n.txt", "wrong\n"), [step().shell("echo right > n.txt"), step().say("Mended.")]].concat();
    let stage = Stage::builder().script("mend", mending).start().await.unwrap();
    let check = ["sh", "-c", "touch litter; grep right n.txt || { echo It reads $(cat n.txt); exit 7; }"];
    let plan = json!({"tasks": [{"id": "n", "role": "coder", "objective": "PLAY:mend", "allowed_writes": ["n.txt"], "checks": [check]}]});

    let task = &dispatch(&stage, &plan, &[]).await.ok()["tasks"][0];
    assert_eq!((&task["attempts"], &task["history"][0]["checks"][0]["exit_code"]), (&json!(2), &json!(7)));
    assert!(stage.model.reached("mend", 2).await.prompt.contains("It reads wrong"));
}

#[tokio::test]
async fn a_run_goes_on_after_its_host_is_killed_and_repeats_no_accepted_work() {
    let second = [
        step().write("early.txt", "early\n"),
        step().gate("late").write("late.txt", "late\n"),
        step().say("Both."),
    ];
    let stage = Stage::builder()
        .rule(&["# Report on the run"], "summary")
        .script("first", writes("first.txt", "first\n"))
        .script("second", second)
        .start()
        .await
        .unwrap();
    let plan = json!({"tasks": [
        {"id": "first", "role": "coder", "engine": "codex", "objective": "PLAY:first"},
        {"id": "second", "role": "coder", "engine": "codex", "depends_on": ["first"], "objective": "PLAY:second"},
    ]});
    let run = dispatch(&stage, &plan, &["--detach"]).await.ok();
    stage.model.reached("second", 1).await;
    kill_host(&stage).await;
    stage.model.open("late");

    let run = troupe(&stage, &["wait", text(&run["id"])]).await.ok();
    assert_eq!(
        stage.git(["diff", "--name-only", "main", text(&run["branch"])]).await,
        "early.txt\nfirst.txt\nlate.txt"
    );
    assert_eq!(stage.model.calls().iter().filter(|call| call.script.as_deref() == Some("first")).count(), 2);
}

#[tokio::test]
async fn a_request_blocks_its_task_and_a_cancelled_run_keeps_its_work_for_a_retry() {
    let steps = [
        step().write("kept.txt", "kept\n"),
        step().question("Which?", &["This", "That"]),
        step().say("Done."),
    ];
    let stage = Stage::builder()
        .rule(&["# Report on the run"], "summary")
        .script("ask", steps)
        .start()
        .await
        .unwrap();
    let run = dispatch(
        &stage,
        &json!({"tasks": [{"id": "a", "role": "coder", "objective": "PLAY:ask"}]}),
        &["--detach"],
    )
    .await
    .ok();
    let id = text(&run["id"]);

    assert_eq!(next_request(&stage).await.run.unwrap().as_str(), id);
    let blocked = troupe(&stage, &["show", id]).await.ok();
    assert_eq!((&blocked["status"], states(&blocked)), (&json!("running"), vec!["blocked".to_owned()]));
    troupe(&stage, &["worktree", "cleanup", id]).await.refused(2, "wrong_state");
    troupe(&stage, &["chat", "--session", text(&blocked["tasks"][0]["session"]), "Hello"])
        .await
        .refused(2, "wrong_state");

    assert_eq!(states(&troupe(&stage, &["cancel", id]).await.exits(1)), ["cancelled"]);
    assert_eq!(troupe(&stage, &["inbox"]).await.ok()["requests"], json!([]));
    let run = troupe(&stage, &["retry", id]).await.ok();
    assert_eq!(run["tasks"][0]["history"][1]["work"]["files"][0]["path"], "kept.txt");
}

#[tokio::test]
async fn work_that_fails_only_beside_another_task_is_mended_beside_it_even_while_the_settings_are_broken() {
    let meeting = |path| {
        [
            step().gate("edited").gate_after(Gate::meeting("both", 2)).say("Writing.").write(path, "x\n"),
            step().say("Done."),
        ]
    };
    let stage = Stage::builder()
        .rule(&["# Report on the run"], "summary")
        .rule(&["Combined with the other tasks"], "mend")
        .script("a", meeting("a.txt"))
        .script("b", meeting("b.txt"))
        .script("mend", [step().shell("cat a.txt b.txt > glue.txt"), step().say("Mended.")])
        .start()
        .await
        .unwrap();
    let task = |id: &str| json!({"id": id, "role": "coder", "objective": format!("PLAY:{id}")});
    let check = ["sh", "-c", "! ls a.txt b.txt || ls glue.txt"];
    let run = dispatch(&stage, &json!({"checks": [check], "tasks": [task("a"), task("b")]}), &["--detach"])
        .await
        .ok();
    write(&stage.data().join("config.toml"), "paral");
    stage.model.open("edited");

    let run = troupe(&stage, &["wait", text(&run["id"])]).await.ok();
    assert_eq!(stage.git(["show", &format!("{}:glue.txt", text(&run["branch"]))]).await, "x\nx");
}

#[tokio::test]
async fn a_check_can_reach_neither_the_checkout_nor_the_data_folder() {
    let stage = Stage::builder().script("a", writes("a.txt", "a\n")).start().await.unwrap();
    let (project, data) = (stage.project().display(), stage.data().display());
    let check = format!("touch own && ! touch {project}/x && ! git tag x && ! cat {data}/host.json");
    let plan = json!({"checks": [["sh", "-c", check]], "tasks": [{"id": "a", "role": "coder", "objective": "PLAY:a"}]});

    assert_eq!(dispatch(&stage, &plan, &[]).await.ok()["status"], "accepted");
    assert_eq!(stage.git(["status", "--short"]).await, "");
}
