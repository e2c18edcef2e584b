//! "Always allow", which the host remembers and no engine's settings do.

use troupe_protocol::method::{RuleList, RuleRemove};
use troupe_protocol::{Ask, Request};
use troupe_stage::{Stage, step};
use troupe_system::{text, troupe};

use crate::support::next_request;

fn subject(request: &Request) -> &str {
    match &request.ask {
        Ask::Permission { tool, .. } => &tool.subject,
        other => panic!("{other:?} is no permission"),
    }
}

#[tokio::test]
async fn a_rule_allows_its_own_command_as_far_as_it_reaches_until_it_is_removed() {
    let once = [step().shell("touch a"), step().say("Done.")];
    let more = [
        step().shell("touch a"),
        step().shell("touch a"),
        step().shell("touch a && touch b"),
        step().say("Done."),
    ];
    let stage = Stage::builder().script("once", once).script("more", more).start().await.unwrap();
    let start = async |script| troupe(&stage, &["chat", "--detach", script]).await.ok();
    let answer = async |expected: &str, words: &[&str]| {
        let request = next_request(&stage).await;
        assert_eq!(subject(&request), expected);
        troupe(&stage, &[&["answer", request.id.as_str()], words].concat()).await.ok();
        troupe(&stage, &["answer", request.id.as_str(), "allow"]).await.refused(2, "not_found");
    };

    let session = start("PLAY:more").await;
    answer("touch a", &["always"]).await;
    answer("touch a && touch b", &["deny"]).await;
    troupe(&stage, &["wait", text(&session["id"])]).await.ok();
    assert!(!stage.project().join("b").exists());

    start("PLAY:once").await;
    answer("touch a", &["always", "project"]).await;
    troupe(&stage, &["host", "stop"]).await.ok();
    troupe(&stage, &["chat", "--engine", "codex", "PLAY:once"]).await.ok();
    assert_eq!(
        stage.git(["status", "--short"]).await,
        "?? a",
        "no engine has stored the rule in the project"
    );

    let mut client = stage.connect().await.unwrap();
    for kept in client.call(RuleList { project: stage.project().into() }).await.unwrap().rules {
        client.call(RuleRemove { rule: kept.id }).await.unwrap();
    }
    start("PLAY:once").await;
    answer("touch a", &["deny"]).await;
}
