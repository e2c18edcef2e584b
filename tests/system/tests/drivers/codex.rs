use serde_json::{Value, json};
use troupe_engines::{Command, Launch, TurnEnd, Update};
use troupe_process::Fence;
use troupe_protocol::{
    Access, Answer, Billing, Cause, ItemBody, Notice, PLAN_MODE, ToolKind, ToolStatus, Tuning,
};
use troupe_stage::{Builder, Engine, Stage, Step, step};

use crate::talk::Desk;

async fn desk(builder: Builder) -> Desk {
    Desk::new(Engine::Codex, builder).await
}

fn host_tool(name: &str, arguments: Value) -> Step {
    step().native("functions.exec", format!("text(await tools.{name}({arguments}))").into())
}

#[tokio::test]
async fn an_unfenced_reader_reads_lists_and_searches_also_after_a_resume() {
    let steps = [
        host_tool("read_file", json!({ "path": "long.txt", "from_line": 2 })),
        host_tool("list_files", json!({})),
        host_tool("search_files", json!({ "pattern": "--version" })),
        host_tool("read_file", json!({ "path": "../home/.gitconfig" })),
        host_tool("read_file", json!({ "path": "absent.txt" })),
    ];
    let desk = desk(Stage::builder().allow_everything().script("look", steps)).await;
    desk.write("long.txt", &format!("node --version\n{}", "more\n".repeat(500)));
    let reader = Launch { access: Access::ReadOnly, ..desk.launch() };
    let mut talk = desk.start(reader.clone());
    talk.turn("Hello.").await;

    let mut talk = desk.start(Launch { resume: talk.stop().await, ..reader });
    talk.turn("PLAY:look").await;
    let [(read, page), (_, files), (_, found), (outside, _), (absent, _)] = talk.tools()[..] else {
        panic!("{:#?}", talk.seen)
    };
    assert_eq!((read.kind, read.subject.as_str()), (ToolKind::Read, "long.txt"));
    assert!(page.starts_with("2:more\n") && page.ends_with("401:more\n[More follows, with from_line 402.]"));
    assert!(files.contains("src/cart.js") && !files.contains(".git/"));
    assert_eq!(found, "./long.txt:1:node --version");
    assert_eq!([outside.status, absent.status], [ToolStatus::Failed; 2]);
    assert!(desk.last_request().contains("src/cart.js"));
}

/// The file is outside the fence, so only Codex's own sandbox protects it. The refusal may have no item.
#[tokio::test]
async fn a_users_allow_rule_does_not_lift_a_readers_sandbox() {
    let steps = [step().shell("touch ../home/x"), step().shell("cat README.md")];
    let desk = desk(Stage::builder().allow_everything().script("touch", steps)).await;
    let fence = Fence { read_only: vec![desk.stage.project().into()], ..Fence::default() };
    let mut talk = desk.start(Launch { access: Access::ReadOnly, fence: Some(fence), ..desk.launch() });
    talk.turn("PLAY:touch").await;

    assert!(!desk.path("~/x").exists());
    assert_eq!(talk.tools().last().unwrap().0.exit_code, Some(0));
}

#[tokio::test]
async fn a_review_cannot_write_and_the_next_turn_can() {
    let builder = Stage::builder().script("touch", [step().shell("touch x"), step().say("Looks fine.")]);
    let desk = desk(builder).await;
    let mut talk = desk.talk();
    talk.turn("Hello.").await;
    talk.turn("/review PLAY:touch").await;
    assert!(talk.opened().contains(&&ItemBody::Text) && !desk.path("x").exists());
    assert!(desk.stage.model.calls().iter().any(|call| call.step == 1));

    talk.turn("PLAY:touch").await;
    assert!(desk.path("x").exists());
}

#[tokio::test]
async fn a_plan_denied_without_a_note_ends_the_turn_and_keeps_the_mode() {
    let desk = desk(Stage::builder().script("plan", [step().propose("1. Go")])).await;
    let tuning = Tuning { mode: Some(PLAN_MODE.into()), ..Tuning::default() };
    let mut talk = desk.start(Launch { tuning, ..desk.launch() });
    for calls in 1..=2 {
        talk.prompt("PLAY:plan");
        talk.asked(Some(Answer::Deny { note: None })).await;
        talk.completes().await;
        assert_eq!(desk.stage.model.calls().len(), calls);
    }
}

#[tokio::test]
async fn the_role_joins_the_users_own_instructions_and_summaries_are_requested() {
    let desk = desk(Stage::builder()).await;
    let config = std::fs::read_to_string(desk.path("~/.codex/config.toml")).unwrap();
    desk.write("~/.codex/config.toml", &format!("developer_instructions = \"Be brief.\"\n{config}"));
    desk.start(Launch { instructions: Some("Be a baker.".into()), ..desk.launch() }).turn("Hello.").await;

    for part in ["Be brief.", "Be a baker.", r#""summary":"auto""#] {
        assert!(desk.last_request().contains(part), "{part}");
    }
}

#[tokio::test]
async fn a_thread_that_is_open_elsewhere_is_not_taken_for_lost() {
    let desk = desk(Stage::builder()).await;
    let mut first = desk.talk();
    first.turn("Hello.").await;

    let mut second = desk.start(Launch { resume: first.id.clone(), ..desk.launch() });
    let cause =
        second.until(|update| if let Update::Exited(failure) = update { Some(failure.cause) } else { None });
    assert_eq!(cause.await, Cause::Unusable);
}

/// Codex tries a server that refuses connections for ever.
#[tokio::test]
async fn an_unreachable_provider_shows_as_retrying_and_can_be_stopped() {
    let desk = desk(Stage::builder()).await;
    let deaf = tokio::net::TcpSocket::new_v4().unwrap();
    deaf.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let config = std::fs::read_to_string(desk.path("~/.codex/config.toml")).unwrap();
    let address = format!("http://{}", deaf.local_addr().unwrap());
    desk.write("~/.codex/config.toml", &config.replace(desk.stage.model.url(), &address));

    let mut talk = desk.talk();
    talk.prompt("Hello.");
    let retrying = ItemBody::Notice { notice: Notice::Retrying };
    talk.until(|update| matches!(update, Update::Open { body, .. } if *body == retrying).then_some(())).await;
    talk.send(Command::Interrupt);
    assert_eq!(talk.end().await, TurnEnd::Interrupted);
}

#[tokio::test]
async fn a_login_is_billed_only_if_the_provider_uses_it() {
    let needs_login = desk(Stage::builder().signed_out(Engine::Codex)).await;
    for (desk, billing) in [(needs_login, Billing::ApiKey), (desk(Stage::builder()).await, Billing::Provider)]
    {
        desk.write("~/.codex/auth.json", r#"{"OPENAI_API_KEY": "scripted"}"#);
        assert_eq!(desk.billing(&[]).await, Some(billing));
    }
}
