use std::path::{Path, PathBuf};

use troupe_protocol::{Access, Approval, ChangeKind, FileChange, Rule, Tool, ToolKind, ToolStatus};
use troupe_workflow::Scope;
use troupe_workflow::approval::{Policy, Ruling};

fn policy(access: Access, approval: Approval) -> Policy<'static> {
    Policy {
        access,
        approval,
        workdir: Path::new("/project"),
        is_fenced: true,
        scope: None,
        commands: &[],
        rules: &[],
        follow,
    }
}

/// `/project/link` leads out of the project.
fn follow(path: &Path) -> Option<PathBuf> {
    Some(
        path.strip_prefix("/project/link").map_or(path.to_owned(), |rest| Path::new("/elsewhere").join(rest)),
    )
}

fn tool(kind: ToolKind, subject: &str) -> Tool {
    let (name, subject, input) = ("tool".into(), subject.into(), serde_json::Value::Null);
    Tool { kind, name, subject, input, changes: Vec::new(), status: ToolStatus::Running, exit_code: None }
}

fn run(policy: &Policy, line: &str) -> Ruling {
    policy.rule(&tool(ToolKind::Command, line))
}

fn edit(policy: &Policy, path: &str) -> Ruling {
    let changes = vec![FileChange { path: path.into(), kind: ChangeKind::Add, diff: String::new() }];
    policy.rule(&Tool { changes, ..tool(ToolKind::Edit, path) })
}

#[test]
fn commands_that_only_read_the_project_run_unasked() {
    for line in [
        "ls -la src",
        "rg -n 'a|b$' src 2>/dev/null | head -20",
        "cd src && grep -rn \"cart\\.\" . ; wc -l /project/a.txt",
        "git --no-pager log --oneline HEAD~3..HEAD",
        "sed -n 1,40p README.md",
        "find . -name '*.rs'",
    ] {
        assert_eq!(run(&policy(Access::Write, Approval::Ask), line), Ruling::Allow, "{line}");
    }
}

#[test]
fn a_command_that_could_write_or_read_elsewhere_asks() {
    for line in [
        "",
        "touch x",
        "ls && rm x",
        "ls\nrm x",
        "ls & rm x",
        "echo x > f",
        "echo x >/dev/null.txt",
        "echo $(rm x)",
        "echo \"`rm x`\"",
        "echo 'a' # '\nrm x",
        "PAGER=sh git log",
        "git -c core.pager=sh log",
        "git diff --out=f",
        "git branch new",
        "sed -n 1p -i f",
        "sed -n 'w f' a",
        "sort -ro f a",
        "uniq a b",
        "find . -delete",
        "rg --pre sh x",
        "rg x *",
        "cat link/secret",
        "cd link && ls",
        "grep -R secret .",
        "cat ~/.ssh/id_ed25519",
        "cat ../secret",
        "cat src/../../secret",
        "grep -f/etc/passwd a",
        "cd && cat secret",
        "cd / && cat etc/passwd",
    ] {
        assert_eq!(run(&policy(Access::Write, Approval::Edits), line), Ruling::Ask, "{line}");
    }
}

#[test]
fn the_plans_commands_run_with_any_arguments_but_not_with_company() {
    let commands = [vec!["npm".to_owned(), "test".to_owned()]];
    let edits = Policy { commands: &commands, ..policy(Access::Write, Approval::Edits) };
    assert_eq!(run(&edits, "npm test -- cart 2>&1 | tail -5"), Ruling::Allow);
    assert_eq!(run(&edits, "npm test && rm x"), Ruling::Ask);
    assert_eq!(run(&Policy { approval: Approval::Ask, ..edits }, "npm test"), Ruling::Ask);
}

#[test]
fn a_kept_command_allows_itself_and_no_more() {
    let asking = policy(Access::Write, Approval::Ask);
    let rules = [asking.offer(&tool(ToolKind::Command, "rm 'a b'")).unwrap()];
    let keeping = Policy { rules: &rules, ..policy(Access::Write, Approval::Ask) };
    assert_eq!(run(&keeping, "rm \"a b\" && ls"), Ruling::Allow);
    assert_eq!(run(&keeping, "rm 'a b' c"), Ruling::Ask);
    assert!(matches!(run(&Policy { access: Access::ReadOnly, ..keeping }, "rm 'a b'"), Ruling::Refuse(_)));
    assert_eq!(asking.offer(&tool(ToolKind::Command, "rm $FILE")), None);
}

#[test]
fn edits_are_allowed_inside_the_scope_and_never_to_settings() {
    let session = policy(Access::Write, Approval::Edits);
    assert_eq!(edit(&session, "/project/src/a.ts"), Ruling::Allow);
    for path in [
        "/etc/hosts",
        "/project/../x",
        "/project/link/x",
        "/project/.git/hooks/pre-commit",
        "/project/.Claude/settings.json",
    ] {
        assert_eq!(edit(&session, path), Ruling::Ask, "{path}");
    }
    assert_eq!(session.rule(&tool(ToolKind::Edit, "unknown")), Ruling::Ask);

    let task = Policy { scope: Some(Scope::new(&["src".into()])), ..session };
    assert_eq!(edit(&task, "/project/src/a.ts"), Ruling::Allow);
    assert!(matches!(edit(&task, "/project/docs/a.md"), Ruling::Refuse(_)));
    assert_eq!(edit(&policy(Access::Write, Approval::Ask), "/project/src/a.ts"), Ruling::Ask);
}

#[test]
fn a_read_only_role_never_edits_and_runs_unknown_commands_only_inside_the_fence() {
    let all = Policy { rules: &[Rule::Edits], ..policy(Access::ReadOnly, Approval::All) };
    assert!(matches!(edit(&all, "/project/a"), Ruling::Refuse(_)));
    assert_eq!(run(&all, "make"), Ruling::Allow);
    assert!(matches!(run(&Policy { is_fenced: false, ..all }, "make"), Ruling::Refuse(_)));
    assert!(matches!(run(&policy(Access::ReadOnly, Approval::Edits), "make"), Ruling::Refuse(_)));
}

#[test]
fn no_rule_is_kept_or_used_for_a_command_that_depends_on_a_pipe_or_on_its_folder() {
    let offer = |line| policy(Access::Write, Approval::Ask).offer(&tool(ToolKind::Command, line));
    assert_eq!([offer("echo 'touch a' | sh"), offer("cd build && rm -rf tmp")], [None, None]);

    let rules = [offer("cd /project && sh 2>&1 | tail -3").unwrap()];
    assert_eq!(rules, [Rule::Commands { commands: vec![vec!["sh".into()]] }]);
    let keeping = Policy { rules: &rules, ..policy(Access::Write, Approval::Ask) };
    for line in ["echo 'rm a' | sh", "echo 'rm a' |\n sh", "cd src; sh"] {
        assert_eq!(run(&keeping, line), Ruling::Ask, "{line}");
    }
}
