//! The benchmark. `docs/performance.md` describes its method and its rows.

mod answer;
mod browser;
mod report;
mod rows;
mod subject;
mod usage;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use troupe_stage::{Builder, Engine, Stage};

use report::Report;
use subject::{OpenCode, Troupe};

#[derive(Parser)]
#[command(about = "Measures Troupe beside OpenCode web, with real engines and a scripted model.")]
struct Options {
    /// The default is all of them.
    groups: Vec<Group>,
    /// Another `troupe` than the one built beside this program.
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// Only this engine, in the groups `first-token` and `import`.
    #[arg(long)]
    engine: Option<Engine>,
    /// A tenth of the work, to see that the benchmark itself runs.
    #[arg(long)]
    quick: bool,
}

/// Rows that share their set-up.
#[derive(Debug, Clone, Copy, ValueEnum)]
enum Group {
    Start,
    Idle,
    Socket,
    Screen,
    Page,
    Chat,
    Session,
    Run,
    FirstToken,
    Import,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let mut options = Options::parse();
    options.program = options.program.map(std::path::absolute).transpose()?;
    let groups = if options.groups.is_empty() { Group::value_variants() } else { &options.groups };

    let mut report = Report::default();
    let measured = async {
        for &group in groups {
            eprintln!("Measuring: {group:?}");
            measure(group, &options, &mut report)
                .await
                .with_context(|| format!("The group {group:?} failed."))?;
        }
        Ok(())
    };
    // Drivers are in process groups of their own, which Ctrl+C does not reach; dropping them ends them.
    let result = tokio::select! {
        result = measured => result,
        interrupted = tokio::signal::ctrl_c() => interrupted.map_err(Into::into),
    };
    print!("{report}");
    result
}

async fn measure(group: Group, options: &Options, report: &mut Report) -> Result<()> {
    macro_rules! side_by_side {
        ($module:ident :: $rows:ident) => {{
            rows::$module::$rows::<Troupe>(options, report).await?;
            rows::$module::$rows::<OpenCode>(options, report).await
        }};
    }

    match group {
        Group::Start => side_by_side!(host::start),
        Group::Idle => side_by_side!(host::idle),
        Group::Socket => {
            side_by_side!(tokens::to_socket)?;
            rows::tokens::from_bare_engine(options, report).await
        }
        Group::Screen => side_by_side!(tokens::to_screen),
        Group::Page => side_by_side!(page::load),
        Group::Chat => rows::work::chat(options, report).await,
        Group::Session => rows::page::long_session(options, report).await,
        Group::Run => rows::work::run(options, report).await,
        Group::FirstToken => rows::engines::first_token(options, report).await,
        Group::Import => rows::engines::import(options, report).await,
    }
}

impl Options {
    fn stage(&self) -> Builder {
        self.program.iter().fold(Stage::builder(), Builder::program)
    }

    fn engines(&self, possible: &[Engine]) -> Vec<Engine> {
        possible.iter().copied().filter(|engine| self.engine.is_none_or(|only| only == *engine)).collect()
    }

    fn scaled(&self, full: usize) -> usize {
        if self.quick { full.div_ceil(10) } else { full }
    }
}
