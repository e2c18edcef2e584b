//! What differs from engine to engine: the wait for its first token, and the import of its history.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use troupe_client::Client;
use troupe_protocol::{
    Approval, Event, Outcome, SessionId, Topic,
    method::{
        DoctorDepth, HostDoctor, NativeImport, NativeList, SessionCreate, SessionSend, SessionStop,
        TopicWatch,
    },
};
use troupe_stage::{Engine, Stage, step};

use crate::{
    Options, answer,
    report::{Report, TROUPE, milliseconds_since},
};

const FIRST_WORD: &str = "Hello";
const PIPE: &str = "pipe";

/// Codex and OpenCode keep their sessions in databases, where one cannot simply be copied.
const WITH_SESSION_FILES: [Engine; 4] = [Engine::Claude, Engine::Copilot, Engine::Gemini, Engine::Grok];

pub async fn first_token(options: &Options, report: &mut Report) -> Result<()> {
    for engine in options.engines(&Engine::ALL) {
        let stage = stage_with_a_session(options, engine).await?;
        stage.model.script("hello", [step().say(format!("{FIRST_WORD} there."))]);
        stage.model.script("linger", [step().shell(format!("sh -c 'sleep 600 > {PIPE}'"))]);
        ensure!(stage.command("mkfifo").arg(PIPE).status().await?.success(), "mkfifo failed.");
        let [new, warm] = ["new", "warm"].map(|age| format!("First token with {engine}, {age} session (ms)"));

        for sample in 0..options.scaled(7) {
            let mut client = examined_host(&stage).await?;
            let (project, named) = (stage.project().to_owned(), Some(engine.id().into()));
            let create = SessionCreate {
                project,
                engine: named,
                role: None,
                approval: Some(Approval::All),
                tuning: None,
                parent: None,
            };
            let session = client.call(create).await?.id;
            client.call(TopicWatch { topic: Topic::Session { session: session.clone() } }).await?;
            report.add(&new, TROUPE, time_first_token(&mut client, &session).await?);
            report.add(&warm, TROUPE, time_first_token(&mut client, &session).await?);
            let stop = time_stop(&stage, &mut client, &session).await?;
            report.add(&format!("Stop a command of {engine} (ms)"), TROUPE, stop);
            stage.troupe().args(["host", "stop"]).output().await?;

            report.add(
                &new,
                "Bare engine",
                time_first_request(&stage, engine, &format!("bare-{sample}")).await?,
            );
        }
    }
    Ok(())
}

pub async fn import(options: &Options, report: &mut Report) -> Result<()> {
    let count = options.scaled(2000);
    for engine in options.engines(&WITH_SESSION_FILES) {
        let stage = stage_with_a_session(options, engine).await?;
        let (project, only) = (stage.project().to_owned(), Some(engine.id().into()));
        let list = NativeList { project: project.clone(), engine: only.clone() };
        let listed = stage.connect().await?.call(list.clone()).await?;
        let original =
            listed.sessions.first().with_context(|| format!("No session is listed: {listed:?}"))?;
        multiply(&stage.root().join("home"), &original.id, count)?;

        for _ in 0..options.scaled(3) {
            stage.troupe().args(["host", "stop"]).output().await?;
            fs::remove_dir_all(stage.data())?;
            let mut client = examined_host(&stage).await?;

            let started = Instant::now();
            client.call(list.clone()).await?;
            report.add(
                &format!("List {count} sessions of {engine} (ms)"),
                TROUPE,
                milliseconds_since(started),
            );

            let started = Instant::now();
            let imported = client
                .call(NativeImport { project: project.clone(), engine: only.clone(), ids: None })
                .await?;
            report.add(
                &format!("Import {count} sessions of {engine} (ms)"),
                TROUPE,
                milliseconds_since(started),
            );
            let found = imported.sessions.len();
            ensure!(found == count, "Only {found} sessions were imported: {:?}", imported.problems.first());
        }
    }
    Ok(())
}

/// The command holds a pipe open, so its reader sees both its start and its end.
async fn time_stop(stage: &Stage, client: &mut Client, session: &SessionId) -> Result<f64> {
    client
        .call(SessionSend { session: session.clone(), prompt: "PLAY:linger".to_owned(), images: None })
        .await?;
    let mut pipe = tokio::fs::File::open(stage.project().join(PIPE)).await?;

    let started = Instant::now();
    client.call(SessionStop { session: session.clone() }).await?;
    tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await?;
    Ok(milliseconds_since(started))
}

/// One turn in the engine's own CLI, which also fills its home folder. Gemini's runs only in a trusted project.
async fn stage_with_a_session(options: &Options, engine: Engine) -> Result<Stage> {
    let turn = [step().shell("git log"), answer::markdown(150)];
    let stage = options.stage().only(engine).allow_everything().script("turn", turn).start().await?;
    let output = stage.command(engine.id()).args(engine.one_shot("PLAY:turn")).output().await?;
    ensure!(output.status.success(), "{engine} failed: {output:?}");
    Ok(stage)
}

/// A host that has found its engines, as it has by the time that a person can type.
async fn examined_host(stage: &Stage) -> Result<Client> {
    let mut client = stage.connect().await?;
    client.call(HostDoctor { depth: DoctorDepth::Cached }).await?;
    Ok(client)
}

/// Returns when the turn has ended.
async fn time_first_token(client: &mut Client, session: &SessionId) -> Result<f64> {
    let started = Instant::now();
    client
        .call(SessionSend { session: session.clone(), prompt: "PLAY:hello".to_owned(), images: None })
        .await?;
    let mut elapsed = None;
    loop {
        let text = match client.next_event().await? {
            Event::Delta { text, .. } => text,
            Event::Item { item, .. } => item.text,
            Event::Turn { turn, .. } if turn.outcome.is_some() => {
                ensure!(turn.outcome == Some(Outcome::Completed), "The turn did not complete: {turn:?}");
                return elapsed.context("There was no answer.");
            }
            _ => continue,
        };
        if text.contains(FIRST_WORD) {
            elapsed.get_or_insert_with(|| milliseconds_since(started));
        }
    }
}

/// Not every one-shot command streams its answer, but none can have a token before it asks the model.
async fn time_first_request(stage: &Stage, engine: Engine, script: &str) -> Result<f64> {
    let mut bare = stage.command(engine.id());
    bare.args(engine.one_shot(&format!("PLAY:{script}")));
    let started = Instant::now();
    let (output, elapsed) = tokio::join!(bare.output(), async {
        stage.model.reached(script, 0).await;
        milliseconds_since(started)
    });
    output.map(|_| elapsed).with_context(|| format!("Cannot run {engine}."))
}

/// Copies the files whose paths name the session, each time under another start of its id.
fn multiply(home: &Path, id: &str, count: usize) -> Result<()> {
    let start = id.get(..8).context("The session's id is too short.")?;
    for path in files_in(home)? {
        let name = path.strip_prefix(home)?.to_string_lossy();
        if !name.contains(start) {
            continue;
        }
        let text = String::from_utf8(fs::read(&path)?);
        for other in (1..count).map(|number| format!("{number:08x}")) {
            let copy = home.join(name.replace(start, &other));
            fs::create_dir_all(copy.parent().unwrap_or(home))?;
            match &text {
                Ok(text) => fs::write(copy, text.replace(start, &other))?,
                Err(binary) => fs::write(copy, binary.as_bytes())?,
            }
        }
    }
    Ok(())
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        match entry.file_type()? {
            kind if kind.is_dir() => files.extend(files_in(&entry.path())?),
            kind if kind.is_file() => files.push(entry.path()),
            _ => {}
        }
    }
    Ok(files)
}
