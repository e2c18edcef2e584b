//! The `troupe` command: the host itself under `serve`, and otherwise a thin client of it.

mod arguments;
mod hosting;
mod input;
mod output;
mod requests;
mod run;
mod serve;
mod session;
mod setup;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use troupe_client::{Client, Home};
use troupe_protocol::{EngineId, ErrorCode, Result, RunId, SessionId};

use arguments::{Arguments, Command, ManifestCommand, WorktreeCommand};
use output::{Exit, Output};

/// What a command works with.
struct Terminal {
    client: Client,
    project: PathBuf,
    output: Output,
}

enum Subject {
    Session(SessionId),
    Run(RunId),
}

fn main() -> ExitCode {
    troupe_process::serve_as_guardian_if_asked();

    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") => {
            let message = error.to_string().trim().trim_start_matches("error: ").to_owned();
            return Output::Json.error(&ErrorCode::InvalidInput.because(message)).into();
        }
        Err(error) => error.exit(),
    };
    let output = if arguments.json { Output::Json } else { Output::Text };

    let mut runtime = match arguments.command {
        Command::Serve { .. } => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let result = runtime.worker_threads(2).enable_all().build().map_err(system_error).and_then(|runtime| {
        let result = runtime.block_on(execute(arguments, output));
        // A read of the terminal cannot be cancelled, so nothing is waited for.
        runtime.shutdown_background();
        result
    });
    result.unwrap_or_else(|error| output.error(&error)).into()
}

async fn execute(Arguments { workdir, command, .. }: Arguments, output: Output) -> Result<Exit> {
    let home = Home::locate()?;
    let project = std::path::absolute(workdir).map_err(system_error)?;
    let connect = async || {
        Ok::<_, troupe_protocol::Error>(Terminal { client: hosting::connect(&home).await?, project, output })
    };

    match command {
        Command::Serve { on_demand: true } => serve::on_demand(&home).await,
        Command::Serve { on_demand: false } => serve::in_foreground(&home, output).await,
        Command::Host(command) => hosting::host(&home, command, output).await,
        Command::Open { print: true } => connect().await?.print_link().await,
        Command::Open { print: false } => connect().await?.open_browser().await,
        Command::Doctor { probe } => connect().await?.doctor(probe).await,
        Command::Catalog { engine } => connect().await?.catalog(EngineId(engine)).await,
        Command::Secret(command) => connect().await?.secret(command).await,
        Command::Roles(command) => connect().await?.roles(command).await,

        Command::Chat(chat) => {
            chat.prompt.with(async |prompt| connect().await?.chat(&chat, prompt).await).await
        }
        Command::Fork { session } => connect().await?.fork(SessionId(session)).await,
        Command::Import { engine, list: true, .. } => {
            connect().await?.list_native(engine.map(EngineId)).await
        }
        Command::Import { engine, ids, .. } => connect().await?.import(engine.map(EngineId), ids).await,
        Command::Native { session } => connect().await?.native_command(SessionId(session)).await,
        Command::Inbox => connect().await?.inbox().await,
        Command::Answer { request, words } => connect().await?.answer(&request, words).await,

        Command::Plan { engine, goal } => {
            goal.with(async |goal| connect().await?.plan(goal, engine).await).await
        }
        Command::Confirm { run, start } => connect().await?.confirm(RunId(run), &start).await,
        Command::Dispatch { manifest, start } => connect().await?.dispatch(manifest.read()?, &start).await,
        Command::Manifest(ManifestCommand::Validate(manifest)) => {
            connect().await?.validate(manifest.read()?).await
        }
        Command::Retry { run, task, detach } => connect().await?.retry(RunId(run), task, detach).await,
        Command::Merge(change) => connect().await?.merge(change).await,
        Command::Worktree(WorktreeCommand::Cleanup(change)) => connect().await?.cleanup(change).await,

        Command::Show { id } => match subject(id)? {
            Subject::Session(id) => connect().await?.show_session(&id).await,
            Subject::Run(id) => connect().await?.show_run(id).await,
        },
        Command::Wait { id } => match subject(id)? {
            Subject::Session(id) => connect().await?.wait_for_session(&id).await,
            Subject::Run(id) => connect().await?.follow_run(id).await,
        },
        Command::Cancel { id } => match subject(id)? {
            Subject::Session(id) => connect().await?.cancel_session(&id).await,
            Subject::Run(id) => connect().await?.cancel_run(id).await,
        },
    }
}

fn subject(id: String) -> Result<Subject> {
    match id {
        id if id.starts_with(SessionId::PREFIX) => Ok(Subject::Session(SessionId(id))),
        id if id.starts_with(RunId::PREFIX) => Ok(Subject::Run(RunId(id))),
        id => {
            Err(ErrorCode::NotFound.because(format!("\"{id}\" is neither a session (s-…) nor a run (r-…).")))
        }
    }
}

fn system_error(error: std::io::Error) -> troupe_protocol::Error {
    ErrorCode::Internal.because(format!("The system refused: {error}."))
}
