use serde_json::{Value, json};
use troupe_protocol::{Access, Plan, PlanProblem, ReportStatus, Review};
use troupe_workflow::{Scope, document, plan};

fn problems(tasks: Value) -> Vec<String> {
    let plan = plan::parse_manifest(&json!({ "tasks": tasks }).to_string()).unwrap();
    let found = plan::problems(&plan, &["coder".into()], &["claude".into()]);
    found.iter().map(PlanProblem::to_string).collect()
}

fn task(id: &str, after: &[&str]) -> Value {
    json!({"id": id, "role": "coder", "objective": "Do it", "depends_on": after})
}

fn scope(entries: &[&str]) -> Scope {
    Scope::new(&entries.iter().map(|entry| entry.to_string()).collect::<Vec<_>>())
}

#[test]
fn a_diamond_has_no_problems() {
    let diamond = json!([task("a", &[]), task("b", &["a"]), task("c", &["a"]), task("结账", &["b", "c"])]);
    assert_eq!(problems(diamond), [""; 0]);
}

#[test]
fn a_cycle_is_named_without_the_tasks_that_only_lead_to_it() {
    let found = problems(json!([task("in", &["a"]), task("a", &["b"]), task("b", &["a"])]));
    assert_eq!(found.len(), 1);
    assert!(found[0].contains("cycle: a → b → a."), "{found:?}");
    assert!(problems(json!([task("a", &["a"])]))[0].contains("a → a"));
}

#[test]
fn every_problem_is_listed_at_once() {
    let found = problems(json!([
        {"id": "a", "role": "poet", "engine": "vim", "objective": " ", "depends_on": ["nobody"],
         "allowed_writes": ["../x", "/etc"], "checks": [["npm test"]], "timeout_seconds": 0},
        task("A", &[]),
        task("../up", &[]),
    ]));
    let expected = [
        "no objective",
        "role \"poet\"",
        "engine \"vim\"",
        "\"nobody\"",
        "../x",
        "/etc",
        "check",
        "timeout",
        "Two tasks",
        "../up",
    ];
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    found.iter().zip(expected).for_each(|(found, expected)| assert!(found.contains(expected), "{found}"));
}

#[test]
fn an_unknown_key_is_placed_and_its_nearest_is_suggested() {
    let error =
        plan::parse_manifest(r#"{"tasks": [{"id": "a", "role": "coder", "dependsOn": []}]}"#).unwrap_err();
    assert!(
        error.starts_with("tasks[0].dependsOn") && error.ends_with("Did you mean `depends_on`?"),
        "{error}"
    );
}

#[test]
fn a_manifest_saved_on_windows_reads_like_a_clean_one() {
    let clean = "{\n\"tasks\": [{\"id\": \"a\", \"role\": \"coder\", \"engine\": \"claude\", \"objective\": \"x\"}]\n}";
    let saved = format!(
        "\u{feff}\r\n{}\r\n",
        clean.replace('\n', "\r\n").replace("coder", "Builder").replace("claude", "Claude")
    );
    assert_eq!(plan::parse_manifest(&saved), plan::parse_manifest(clean));
}

#[test]
fn a_rolemux_task_is_read_only_unless_isolated_and_its_paths_are_no_write_scope() {
    let manifest = json!({"version": 1, "parentTask": {"title": "Goal", "source": "x.md"}, "subtasks": [
        {"id": "a", "title": "A", "task": "Look", "allowedPaths": ["src"]},
        {"id": "b", "title": "B", "task": "Build", "role": "explorer", "provider": "codex", "writePolicy": "isolated"},
    ]});
    let Plan { goal, tasks, .. } = plan::parse_manifest(&manifest.to_string()).unwrap();
    assert_eq!(
        (goal.as_str(), tasks[0].role.as_str(), tasks[0].access),
        ("Goal", "coder", Some(Access::ReadOnly))
    );
    assert_eq!((tasks[0].allowed_reads.len(), tasks[0].allowed_writes.len()), (1, 0));
    assert_eq!((tasks[1].access, tasks[1].engine.clone()), (Some(Access::Write), Some("codex".into())));
}

#[test]
fn the_last_json_block_of_a_reply_is_its_document() {
    let reply = "Like\n```json\n{\"verdict\": \"pass\"}\n```\nbut\n```json\r\n{\"verdict\": \"fail\"}\r\n```\n```sh\nls\n```";
    assert_eq!(json!(document::parse_reply::<Review>(reply).unwrap().verdict), "fail");
    assert!(document::parse_reply::<Review>("It passes: {\"verdict\": \"pass\"}").is_err());
}

#[test]
fn a_worker_without_a_report_is_summed_up_by_its_message() {
    assert_eq!(document::parse_report(" I did it. ").unwrap().summary, "I did it.");
    let blocked = document::parse_report(
        "No.\n```json\n{\"status\": \"blocked\", \"summary\": \"no key\", \"risks\": []}\n```",
    )
    .unwrap();
    assert_eq!((blocked.status, blocked.summary.as_str()), (ReportStatus::Blocked, "no key"));
    assert!(document::parse_report("```json\n{\"status\": \"failed\"}\n```").is_err());
    assert!(document::parse_report("It returns\n```json\n{\"status\": 200}\n```\nto callers.").is_ok());
}

#[test]
fn a_scope_holds_files_folders_and_globs() {
    let scope = scope(&["./src/cart/", "README.md", "tests/*.ts", "app/[id]"]);
    for inside in ["src/cart/a/b.ts", "README.md", "tests/a.ts", "app/[id]/page.tsx"] {
        assert!(scope.allows(inside), "{inside}");
    }
    for outside in ["src/cartography.ts", "docs/README.md", "tests/deep/a.ts", "../src/cart/a.ts"] {
        assert!(!scope.allows(outside), "{outside}");
    }
}

#[test]
fn scopes_overlap_by_folder_glob_or_letter_case() {
    for (one, other, overlap) in [
        ("src", "src/cart/a.ts", true),
        ("SRC/Cart", "src/cart", true),
        ("src/**/*.css", "src/cart", true),
        (".", "docs", true),
        ("src/cart", "src/cartography", false),
        ("src/*.css", "src/a.ts", false),
        ("src/**", "docs/**", false),
    ] {
        assert_eq!(scope(&[one]).may_overlap(&scope(&[other])), overlap, "{one} {other}");
        assert_eq!(scope(&[other]).may_overlap(&scope(&[one])), overlap, "{other} {one}");
    }
    assert!(!scope(&[]).may_overlap(&scope(&["src"])));
}
