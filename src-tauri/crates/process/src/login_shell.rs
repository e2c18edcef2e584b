//! Asks the user's login shell for its variables.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use tokio::io::AsyncReadExt;

use crate::{Environment, Spawn, Started, Tail};

const LIMIT: Duration = Duration::from_secs(5);
const MOST_BYTES: u64 = 4 << 20;
/// Sets the variables apart from whatever the rc files print.
const MARK: &str = "troupe-environment";
const OF_THE_SHELL_ITSELF: [&str; 4] = ["PWD", "OLDPWD", "SHLVL", "_"];

pub async fn variables(environment: &Environment) -> io::Result<Environment> {
    let Some(shell) = environment.get("SHELL") else { return Ok(Environment::default()) };
    let mark = format!(r"printf '\000%s\000' {MARK}");
    let script = format!("{mark}; /usr/bin/env -0; {mark}");

    let Started { mut tree, stdin, stdout, stderr } = Spawn {
        program: shell.into(),
        // Interactive, because version managers install themselves in `.bashrc` and `.zshrc`.
        args: ["-l", "-i", "-c", &script].map(Into::into).into(),
        cwd: environment.home().filter(|home| home.is_dir()).unwrap_or(Path::new("/")).to_owned(),
        environment: environment.clone(),
        fence: None,
    }
    .start()?;
    drop(stdin);

    let (mut printed, mut stdout, noise) = (Vec::new(), stdout.take(MOST_BYTES), Tail::default());
    let all = async { tokio::try_join!(stdout.read_to_end(&mut printed), noise.fill(stderr), tree.wait()) };
    tokio::time::timeout(LIMIT, all).await??;

    let entries: Vec<_> = printed.split(|byte| *byte == 0).collect();
    let parts: Vec<_> = entries.split(|entry| *entry == MARK.as_bytes()).collect();
    let [_, variables, _] = parts[..] else { return Err(io::Error::other("it printed no variables")) };
    let pairs = variables.iter().filter_map(|entry| {
        let equals = entry.iter().position(|byte| *byte == b'=')?;
        Some((OsStr::from_bytes(&entry[..equals]), OsStr::from_bytes(&entry[equals + 1..])))
    });
    Ok(OF_THE_SHELL_ITSELF.into_iter().fold(Environment::default().with_all(pairs), Environment::without))
}
