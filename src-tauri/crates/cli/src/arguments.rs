//! The command line, as `--help` shows it.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use troupe_protocol::Approval;

/// Runs coding engines side by side, and teams of them from a goal to a merge.
#[derive(Parser)]
#[command(
    name = "troupe",
    version,
    after_help = "Exit status: 0 done, 1 the work failed or was cancelled, \
    2 bad input, 3 an engine is missing or signed out."
)]
pub struct Arguments {
    /// The project's folder
    #[arg(short = 'C', long, global = true, value_name = "DIR", default_value = ".")]
    pub workdir: PathBuf,
    /// Print one JSON document on stdout, for errors too
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Hold one turn with an engine
    Chat(Chat),
    /// List the requests that wait for you
    Inbox,
    /// Answer a request
    Answer {
        request: String,
        /// `allow`; `always` and then `session`, `run` or `project`; `deny` and a note; or a text for each question
        #[arg(required = true, value_name = "ANSWER")]
        words: Vec<String>,
    },
    /// Copy a session, so that the copy can go its own way
    Fork { session: String },
    /// Bring in this project's sessions from the engines' own CLIs
    Import {
        /// Only this engine's
        #[arg(long)]
        engine: Option<String>,
        /// List them, and import nothing
        #[arg(long)]
        list: bool,
        /// The engines' own ids. The default is all
        ids: Vec<String>,
    },
    /// Print the command that resumes a session in its engine's own CLI
    Native { session: String },
    /// Have the planner draft a team run, which then waits for `confirm`
    Plan {
        /// Instead of the planner's own engine
        #[arg(long)]
        engine: Option<String>,
        #[command(flatten)]
        goal: Prompt,
    },
    /// Start a drafted run, and follow it
    Confirm {
        run: String,
        #[command(flatten)]
        start: Start,
    },
    /// Start a run from a plan in a file, and follow it
    Dispatch {
        #[command(flatten)]
        manifest: Manifest,
        #[command(flatten)]
        start: Start,
    },
    /// Work with plan files
    #[command(subcommand)]
    Manifest(ManifestCommand),
    /// Show a session or a run as it is now
    Show { id: String },
    /// Follow a session or a run until it rests
    Wait { id: String },
    /// Stop a session's turn, or a whole run
    Cancel { id: String },
    /// Try again what did not succeed in a run
    Retry {
        run: String,
        /// Only this task, and those that were skipped for it
        task: Option<String>,
        /// Return at once
        #[arg(long)]
        detach: bool,
    },
    /// Merge a run's accepted work into the checked-out branch
    Merge(Change),
    /// Work with a run's worktrees
    #[command(subcommand)]
    Worktree(WorktreeCommand),
    /// List roles, or bind one to an engine
    #[command(subcommand)]
    Roles(RolesCommand),
    /// List an engine's models, modes and commands
    Catalog { engine: String },
    /// Keep an engine's secret variables in the system keyring
    #[command(subcommand)]
    Secret(SecretCommand),
    /// Check the engines, git, the fence and the keyring
    Doctor {
        /// Also make one small call to each engine's model
        #[arg(long)]
        probe: bool,
    },
    /// Open the UI in a browser, by a single-use link
    Open {
        /// Print the link instead
        #[arg(long)]
        print: bool,
    },
    /// Start, ask or stop the background host
    #[command(subcommand)]
    Host(HostCommand),
    /// Run the host in the foreground
    Serve {
        /// Detach from the terminal, and exit when idle
        #[arg(long, hide = true)]
        on_demand: bool,
    },
}

#[derive(Args)]
pub struct Chat {
    /// The default is the role's engine, and then the default engine
    #[arg(long)]
    pub engine: Option<String>,
    #[arg(long)]
    pub role: Option<String>,
    /// Continue this session. With another engine or role, hand it off to a new one
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    #[arg(long)]
    pub model: Option<String>,
    #[arg(long)]
    pub effort: Option<String>,
    /// `plan`, another of the engine's modes, or `default`
    #[arg(long)]
    pub mode: Option<String>,
    /// Send this image too. It may be given several times
    #[arg(long = "image", value_name = "FILE")]
    pub images: Vec<PathBuf>,
    #[command(flatten)]
    pub start: Start,
    #[command(flatten)]
    pub prompt: Prompt,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Prompt {
    /// The text, or `-` to read it from standard input
    #[arg(value_name = "PROMPT")]
    pub text: Option<String>,
    /// Read the text from a file
    #[arg(long, value_name = "FILE")]
    pub task: Option<PathBuf>,
}

#[derive(Args)]
pub struct Start {
    /// What may happen unasked. The default is `ask` for a session and `edits` for a run
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    approve: Option<Level>,
    /// Return at once
    #[arg(long)]
    pub detach: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    /// Only reading
    Ask,
    /// Also edits inside the scope, the plan's commands, and what the engine's sandbox confines
    Edits,
    /// Everything
    All,
}

#[derive(Args)]
pub struct Manifest {
    /// A plan, or a RoleMux manifest; `-` for standard input
    #[arg(long = "manifest", value_name = "FILE")]
    pub file: PathBuf,
}

#[derive(Args)]
pub struct Change {
    pub run: String,
    /// Say what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Subcommand)]
pub enum ManifestCommand {
    /// Check a plan, and print it as it was read
    Validate(Manifest),
}

#[derive(Subcommand)]
pub enum WorktreeCommand {
    /// Remove a run's worktrees. Uncommitted work in them is saved first
    Cleanup(Change),
}

#[derive(Subcommand)]
pub enum RolesCommand {
    /// List the roles, with the engine that each uses
    List,
    /// Bind a role to an engine
    Bind {
        role: String,
        /// An engine's id, or `default` to remove the binding
        engine: String,
        /// Instead of the engine's own default
        #[arg(long)]
        model: Option<String>,
    },
}

#[derive(Subcommand)]
pub enum SecretCommand {
    /// Store a variable's value, which is asked for or read from standard input
    Set { engine: String, name: String },
    /// Remove a variable and its value
    Remove { engine: String, name: String },
}

#[derive(Subcommand)]
pub enum HostCommand {
    /// Start it, and have it stay until it is stopped
    Start,
    /// Say whether it runs, and where
    Status,
    /// Stop it. Turns are interrupted, and runs go on at its next start
    Stop,
}

impl Start {
    pub fn approval(&self) -> Option<Approval> {
        self.approve.map(|level| match level {
            Level::Ask => Approval::Ask,
            Level::Edits => Approval::Edits,
            Level::All => Approval::All,
        })
    }
}
