//! The demo: scripted answers to any prompt and any goal, on the sample project.

mod session;
mod team;

use std::{env, path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use troupe_protocol::method::{AuthLink, ProjectAdd};
use troupe_stage::{Builder, Conversation, Stage, Step, built_program};

const BANNER: &str =
    "Demo: the engines are real, but their answers are scripted. 演示：引擎是真实的，回答由脚本预设。";
const DISCLAIMER: &str = "> This is the demo: no model read your words. The answer is scripted; the engine, its \
                          tools and the changes to the sample project are real.";
const READING_PACE: Duration = Duration::from_millis(18);

/// What a window needs of the user's environment to find the screen and the desktop's services.
const DESKTOP_VARIABLES: [&str; 10] = [
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
    "XDG_DATA_DIRS",
    "DBUS_SESSION_BUS_ADDRESS",
    "GTK_IM_MODULE",
    "XMODIFIERS",
    "LANG",
    "WEBKIT_DISABLE_DMABUF_RENDERER",
];

pub async fn start(builder: Builder) -> Result<Stage> {
    let stage = builder.config(format!("banner = \"{BANNER}\"\n")).improvise(next_step).start().await?;
    stage.connect().await?.call(ProjectAdd { path: stage.project().to_owned() }).await?;
    Ok(stage)
}

fn next_step(conversation: &Conversation) -> Step {
    let steps = team::script(conversation).unwrap_or_else(|| session::script(conversation));
    steps.into_iter().nth(conversation.replies()).unwrap_or_default().pace(READING_PACE)
}

/// Returns when the window is closed.
pub async fn show_window(stage: &Stage) -> Result<()> {
    let program = built_program("troupe-desktop")?;
    let mut window = stage.command(&program);
    // X looks for this file in the home folder, and the stage has a home of its own.
    window.envs(env::home_dir().map(|home| ("XAUTHORITY", home.join(".Xauthority"))));
    window.envs(DESKTOP_VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))));

    let status = window.status().await.with_context(|| format!("Cannot start {}.", program.display()))?;
    ensure!(status.success(), "The window failed ({status}). Try `./dev demo --browser`.");
    Ok(())
}

/// Returns when the host is stopped.
pub async fn show_in_browser(stage: &Stage) -> Result<()> {
    let mut client = stage.connect().await?;
    if let Err(error) = open::that_detached(client.call(AuthLink {}).await?.url) {
        eprintln!("Could not open a browser: {error}");
    }
    println!("If no browser opens, use this link; it works once: {}", client.call(AuthLink {}).await?.url);
    println!("Press Ctrl+C to end the demo.");
    client.closed().await;
    Ok(())
}

/// Empty if the user has removed the file; the engine's own tool then reports that.
fn read(workdir: &Path, path: &str) -> String {
    std::fs::read_to_string(workdir.join(path)).unwrap_or_default()
}
