//! The stage's variables, and the only programs that its `PATH` reaches.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use crate::Engine;

/// Linked one by one, because a system folder such as `/usr/bin` may also hold somebody's own engine.
const SYSTEM_TOOLS: &str = "awk basename bash bwrap cat chmod cmp cp cut date dd diff dirname echo env false find \
    getconf grep head id kill ln locale ls mkdir mkfifo mktemp mv nl nohup npm od pgrep printenv printf ps pwd \
    readlink realpath rm rmdir sandbox-exec sed seq setsid sh sleep socat sort stat tail tee test timeout touch \
    tr true uname uniq wc which whoami xargs yes";

pub type Variables = BTreeMap<String, String>;

/// The root of the source tree that this crate was built from.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is two folders deep")
}

/// Where cargo puts the program, in the same profile as the running test or tool.
pub fn built_program(name: &str) -> Result<PathBuf> {
    let running = env::current_exe()?;
    let folder = running.ancestors().skip(1).find(|folder| !folder.ends_with("deps"));
    Ok(folder
        .context("The running program is in no folder.")?
        .join(name)
        .with_extension(env::consts::EXE_EXTENSION))
}

/// Fills `bin/`, `home/` and `tmp/` under the root, and returns the variables that go with them.
pub(crate) fn furnish(root: &Path, troupe: &Path, engines: &[Engine]) -> Result<Variables> {
    let [bin, home, temporary] = ["bin", "home", "tmp"].map(|name| root.join(name));
    for folder in [&bin, &home, &temporary] {
        fs::create_dir(folder)?;
    }

    for engine in engines {
        link(&pinned(*engine)?, &bin.join(engine.id()))?;
    }
    link(troupe, &bin.join("troupe"))?;
    link(&node()?, &bin.join("node"))?;
    let git = which::which("git").context("The stage needs git. Install it.")?;
    link(&git, &bin.join("git"))?;
    for name in SYSTEM_TOOLS.split_whitespace() {
        if let Ok(program) = which::which(name) {
            link(&program, &bin.join(name))?;
        }
    }

    // The host and the engines start login shells, and /etc/profile would give those the machine's PATH.
    for profile in [".profile", ".zprofile"] {
        fs::write(home.join(profile), format!("export PATH='{}'\n", bin.display()))?;
    }
    fs::write(home.join(".gitconfig"), "[user]\nname = Sample shop\nemail = sample@shop.example\n")?;
    // OpenCode installs a package beside a repository's plugin, and would keep trying to reach the registry.
    fs::write(home.join(".npmrc"), "update-notifier=false\noffline=true\n")?;

    let paths = [("PATH", &bin), ("HOME", &home), ("TMPDIR", &temporary), ("SHELL", &bin.join("bash"))];
    let mut variables: Variables =
        paths.map(|(name, path)| (name.to_owned(), path.display().to_string())).into();
    variables.insert("LANG".to_owned(), "C.UTF-8".to_owned());
    variables.insert("GIT_CONFIG_NOSYSTEM".to_owned(), "1".to_owned());
    if cfg!(windows) {
        adapt_to_windows(&mut variables, &git)?;
    }
    Ok(variables)
}

fn pinned(engine: Engine) -> Result<PathBuf> {
    let folder = checkout().join("tests/engines");
    which::which_in(engine.id(), Some(folder.join("node_modules/.bin")), &folder).with_context(|| {
        format!("The pinned {engine} is missing. `./dev test` installs it in {}.", folder.display())
    })
}

/// The program itself: a version manager's shim would not work with another home.
fn node() -> Result<PathBuf> {
    let output = Command::new("node").args(["--print", "process.execPath"]).output();
    let output = output.context("The stage needs Node.js. Install it.")?;
    ensure!(output.status.success(), "Node.js does not start: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

/// Windows programs need the system's own variables, and find `git.exe` only in its real folder.
fn adapt_to_windows(variables: &mut Variables, git: &Path) -> Result<()> {
    for name in ["SystemRoot", "ComSpec", "PATHEXT"] {
        variables.insert(name.to_owned(), env::var(name)?);
    }
    for (name, same_as) in [("USERPROFILE", "HOME"), ("TEMP", "TMPDIR"), ("TMP", "TMPDIR")] {
        variables.insert(name.to_owned(), variables[same_as].clone());
    }
    let git_folder = git.parent().unwrap_or(git).display();
    let path = format!("{git_folder};{};{}\\System32", variables["PATH"], variables["SystemRoot"]);
    variables.insert("PATH".to_owned(), path);
    variables.remove("SHELL");
    Ok(())
}

#[cfg(unix)]
fn link(program: &Path, name: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(program, name)
}

/// A symbolic link would need a privilege.
#[cfg(windows)]
fn link(program: &Path, name: &Path) -> std::io::Result<()> {
    fs::write(name.with_extension("cmd"), format!("@\"{}\" %*\r\n", program.display()))
}
