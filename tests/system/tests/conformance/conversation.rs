//! What an engine can show and take beyond text.

use troupe_protocol::{
    Ability, Answer, Approval, Ask, ErrorCode, ItemBody, StepStatus, ToolKind, ToolStatus,
    method::{ImagePut, SessionQueue, SessionSend, SessionSteer},
};
use troupe_stage::{Engine, step};

use crate::{
    approvals::permission,
    support::{Chat, Lingering, Rig, stage_for},
};

const RED_SQUARE: &str = "iVBORw0KGgoAAAANSUhEUgAAAEAAAABACAIAAAAlC+aJAAAATklEQVR42u3PMQ0AAAgDsEma/wtpSOAmaVIDzbSvRUBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEDgsqP+AQ/2C+IIAAAAAElFTkSuQmCC";

pub async fn tools(engine: Engine) {
    let rig = Rig::start(engine, stage_for(engine)).await;
    let mut chat = rig.chat(Approval::Ask).await;
    todos(&rig, &mut chat).await;
    questions(&rig, &mut chat).await;
    sub_agent(&rig, &mut chat).await;
}

pub async fn prompts(engine: Engine) {
    let rig = Rig::start(engine, stage_for(engine)).await;
    let mut chat = rig.chat(Approval::All).await;
    queue(&rig, &mut chat).await;
    steer(&rig, &mut chat).await;
    image(&rig, &mut chat).await;
}

async fn todos(rig: &Rig, chat: &mut Chat<'_>) {
    let todos = [("Read", "completed"), ("Fix", "in_progress"), ("Test", "pending")];
    chat.play("todos", [step().todos(&todos), step().say("Listed.")]).await;
    let played = chat.complete_with(Answer::Allow).await;

    let shown = played.items.iter().rev().find_map(|item| match &item.body {
        ItemBody::Plan { steps } => {
            Some(steps.iter().map(|step| (&*step.text, step.status)).collect::<Vec<_>>())
        }
        _ => None,
    });
    let expected =
        vec![("Read", StepStatus::Done), ("Fix", StepStatus::Active), ("Test", StepStatus::Pending)];
    assert_eq!(
        shown,
        rig.can(Ability::Todos).then_some(expected),
        "the todo list is shown as declared, and as the model left it"
    );
}

async fn questions(rig: &Rig, chat: &mut Chat<'_>) {
    let options = ["Cents", "Dollars", "Euros"];
    for (name, asking, reply) in [
        ("single", step().question("Which unit?", &options), vec!["Dollars"]),
        ("free", step().question("Which unit?", &options), vec!["Seashells"]),
        ("multiple", step().multiple_choice("Which unit?", &options), vec!["Cents", "Euros"]),
    ] {
        chat.play(name, [asking, step().say("Noted.")]).await;
        if !rig.can(Ability::Questions) {
            chat.complete_with(Answer::Allow).await;
            continue;
        }

        let request = chat.request("a question reaches the person").await;
        let Ask::Question { questions } = &request.ask else {
            panic!("A question is not asked as a permission.")
        };
        let labels: Vec<_> = questions[0].options.iter().map(|option| &option.label).collect();
        assert_eq!(questions[0].text, "Which unit?");
        assert_eq!(labels, options);
        // Codex's tool has no way to ask for several answers.
        assert_eq!(questions[0].multiple, reply.len() > 1 && rig.engine.as_str() != "codex");

        let reply = if questions[0].multiple { &reply[..] } else { &reply[..1] };
        let answers = vec![reply.iter().map(|&text| text.to_owned()).collect()];
        chat.answer(&request, Answer::Reply { answers }).await;
        chat.complete().await;
        let result = rig.stage.model.reached(name, 1).await.result.unwrap_or_default();
        assert!(
            reply.iter().all(|text| result.contains(text)),
            "the model hears the answer {reply:?}: {result}"
        );
    }
}

async fn sub_agent(rig: &Rig, chat: &mut Chat<'_>) {
    let command = "cp README.md copy.md";
    rig.stage.model.script("helper", [step().shell(command), step().say("The helper is through.")]);
    chat.play("delegate", [step().agent("helper"), step().say("Delegated.")]).await;
    let played = chat.complete_with(Answer::Allow).await;

    let asked = played.requests().any(|(request, _)| permission(request).subject == command);
    assert_eq!(
        rig.has_file("copy.md"),
        asked,
        "a sub-agent's command runs once it is allowed, and only then"
    );
    assert_eq!(played.answer(), "Delegated.", "a sub-agent's words are not the answer");
    if rig.can(Ability::SubAgents) {
        assert!(asked, "a sub-agent's permission reaches the person");
        let (tool, item) = played.tool(ToolKind::Command);
        let agent = played.tools().find(|(_, agent)| Some(agent.position) == item.parent);
        assert_eq!(
            agent.map(|(agent, _)| (agent.kind, agent.status)),
            Some((ToolKind::Agent, ToolStatus::Done)),
            "a sub-agent's tool is nested in it"
        );
        assert_eq!(tool.status, ToolStatus::Done);
        chat.assert_usage();
    }
}

async fn queue(rig: &Rig, chat: &mut Chat<'_>) {
    chat.play("busy", [step().gate("busy").say("First.")]).await;
    rig.stage.model.reached("busy", 0).await;
    let SessionSend { session, prompt, images } = chat.cue("queued", [step().say("Second.")]);
    chat.client.call(SessionQueue { session, prompt, images }).await.unwrap();
    rig.stage.model.open("busy");

    assert_eq!(chat.complete().await.answer(), "First.", "a queued prompt leaves the running turn alone");
    chat.follow_next_turn();
    assert_eq!(chat.complete().await.answer(), "Second.", "a queued prompt is the next turn");
}

async fn steer(rig: &Rig, chat: &mut Chat<'_>) {
    let lingering = Lingering::new(&rig.stage);
    // Some engines take a prompt in only between two tools, so there is a second chance for it.
    chat.play("long", [step().shell(&lingering.command), step().shell("sleep 1"), step().say("Unsteered.")])
        .await;
    lingering.started().await;
    let SessionSend { session, prompt, images } = chat.cue("steered", [step().say("Steered.")]);
    chat.client.call(SessionSteer { session, prompt, images }).await.unwrap();
    lingering.release();

    let mut played = chat.complete().await;
    if !rig.can(Ability::Steering) {
        assert_eq!(played.answer(), "Unsteered.", "without steering the turn runs to its end");
        chat.follow_next_turn();
        played = chat.complete().await;
    }
    // Copilot lets the command run on in the background, and calls the model again when it ends.
    assert!(played.answer().starts_with("Steered."), "the prompt joins the turn, or else is the next one");
    assert!(played.text(&ItemBody::User).ends_with("PLAY:steered"), "the transcript shows the prompt");

    chat.say("after", "After.").await;
    assert_eq!(rig.last_heard().matches("PLAY:steered").count(), 1, "the engine gets the prompt once");
}

async fn image(rig: &Rig, chat: &mut Chat<'_>) {
    let image = chat.client.call(ImagePut { data: RED_SQUARE.to_owned() }).await.unwrap();
    let prompt =
        SessionSend { images: Some(vec![image]), ..chat.cue("image", [step().say("A red square.")]) };
    if !rig.can(Ability::Images) {
        let refusal = chat.client.call(prompt).await.expect_err("an image is not dropped quietly");
        return assert_eq!(refusal.code, ErrorCode::InvalidInput);
    }

    chat.send(prompt).await;
    chat.complete().await;
    // An engine may encode it anew, so only the signature is certain.
    assert!(rig.last_heard().contains(&RED_SQUARE[..11]), "the model sees the image");
}
