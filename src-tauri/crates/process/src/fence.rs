//! The operating system's confinement of a tree: bubblewrap on Linux, `sandbox-exec` on macOS.
//!
//! It guards named paths. Everything else, the network included, stays as open as it is to the user.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::{Environment, Finished, Spawn};

const PROBE_LIMIT: Duration = Duration::from_secs(10);
const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

/// Root keeps its rights over files, and `SETFCAP`, without which an engine's own sandbox cannot map user 0.
/// None of these can change a mount.
const KEPT_BY_ROOT: [&str; 4] = ["CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_SETFCAP"];

/// The deepest path decides, and for one path the strictest list. A path that does not exist is passed over.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Fence {
    pub read_only: Vec<PathBuf>,
    pub hidden: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rule {
    Writable,
    ReadOnly,
    Hidden,
}

impl Fence {
    /// Starts a fenced program. Gives the fence's name and version, or why there is none and what to do.
    pub async fn probe(environment: &Environment) -> Result<String, String> {
        let tool = tool(environment)?;
        let (name, program, argument) = match cfg!(target_os = "macos") {
            true => ("sandbox-exec", "/bin/echo".into(), "sandbox-exec"),
            false => ("bubblewrap", tool, "--version"),
        };

        let finished = trial(program, vec![argument.into()], environment)
            .await
            .map_err(|error| format!("{name} does not start: {error}."))?;
        let said = finished.output.trim();
        match finished.exit_code {
            Some(0) => Ok(said.to_owned()),
            _ if cfg!(target_os = "macos") => {
                Err(format!("{name} does not work here ({said}). Start Troupe outside any other sandbox."))
            }
            _ => Err(format!(
                "{name} is installed but does not work here ({said}). Allow it to create user namespaces: by \
                 an AppArmor profile on Ubuntu, by `sysctl user.max_user_namespaces` elsewhere, or by the \
                 security options of the container."
            )),
        }
    }

    /// Whether an engine's own sandbox can start inside a fence. It cannot on macOS, nor under the AppArmor
    /// profiles that allow bubblewrap one level of namespaces.
    pub async fn nests(environment: &Environment) -> bool {
        let Some(bubblewrap) = tool(environment).ok().filter(|_| cfg!(target_os = "linux")) else {
            return false;
        };
        let inner = ["--unshare-user", "--unshare-pid", "--unshare-net", "--ro-bind", "/", "/", "--"];
        let args =
            inner.map(OsString::from).into_iter().chain([bubblewrap.clone().into(), "--version".into()]);
        trial(bubblewrap, args.collect(), environment)
            .await
            .is_ok_and(|finished| finished.exit_code == Some(0))
    }

    pub(crate) fn around(&self, spawn: Spawn) -> io::Result<Spawn> {
        let tool = tool(&spawn.environment).map_err(io::Error::other)?;
        let rules = self.rules()?;
        let args = match cfg!(target_os = "macos") {
            true => seatbelt_arguments(&rules),
            false => bubblewrap_arguments(&rules, &dunce::canonicalize(&spawn.cwd)?),
        };
        Ok(spawn.wrapped_in(tool, args))
    }

    /// Parents before their children, since with both tools a later rule overrides an earlier one.
    fn rules(&self) -> io::Result<Vec<(PathBuf, Rule)>> {
        let lists = [
            (&self.writable, Rule::Writable),
            (&self.read_only, Rule::ReadOnly),
            (&self.hidden, Rule::Hidden),
        ];
        let mut rules = Vec::new();
        for (paths, rule) in lists {
            for path in paths {
                match dunce::canonicalize(path) {
                    Ok(path) => rules.push((path, rule)),
                    Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                    Err(error) => return Err(io::Error::other(format!("{}: {error}", path.display()))),
                }
            }
        }
        rules.sort();
        rules.dedup();
        Ok(rules)
    }
}

async fn trial(program: PathBuf, args: Vec<OsString>, environment: &Environment) -> io::Result<Finished> {
    let fence = Some(Fence { read_only: vec!["/usr".into()], ..Fence::default() });
    Spawn { program, args, cwd: "/".into(), environment: environment.clone(), fence }.run(PROBE_LIMIT).await
}

fn tool(environment: &Environment) -> Result<PathBuf, String> {
    if cfg!(target_os = "macos") {
        return Ok(SANDBOX_EXEC.into());
    }
    if !cfg!(target_os = "linux") {
        return Err(
            "This system has no fence. Run Troupe on Linux (WSL 2 will do) or macOS to get one.".into()
        );
    }
    environment.find("bwrap", Path::new("/")).ok_or_else(|| {
        "bubblewrap is not installed. Install the package `bubblewrap` with apt, dnf or pacman.".into()
    })
}

fn bubblewrap_arguments(rules: &[(PathBuf, Rule)], cwd: &Path) -> Vec<OsString> {
    // A process table of its own, or `/proc/<pid>/root` of any outer process would lead around the mounts.
    let common = ["--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent"];
    let mut args = Vec::from(common.map(OsString::from));

    #[cfg(unix)]
    let is_root = nix::unistd::geteuid().is_root();
    #[cfg(not(unix))]
    let is_root = false;
    if is_root {
        args.extend(["--cap-drop".into(), "ALL".into()]);
        args.extend(KEPT_BY_ROOT.into_iter().flat_map(|capability| ["--cap-add".into(), capability.into()]));
    }

    // An emptied folder is sealed last, because the paths inside it need their mount points made first.
    let mut seals = Vec::new();
    for (path, rule) in rules {
        match rule {
            Rule::Writable => args.extend(["--bind".into(), path.into(), path.into()]),
            Rule::ReadOnly => args.extend(["--ro-bind".into(), path.into(), path.into()]),
            Rule::Hidden if path.is_dir() => {
                args.extend(["--tmpfs".into(), path.into()]);
                seals.extend(["--remount-ro".into(), path.into()]);
            }
            Rule::Hidden => args.extend(["--ro-bind".into(), "/dev/null".into(), path.into()]),
        }
    }
    args.extend(seals);
    args.extend(["--chdir".into(), cwd.into(), "--".into()]);
    args
}

/// Paths go in as parameters, so none needs quoting in the profile.
fn seatbelt_arguments(rules: &[(PathBuf, Rule)]) -> Vec<OsString> {
    let mut profile = String::from("(version 1)(allow default)");
    let mut args = Vec::new();
    for (index, (path, rule)) in rules.iter().enumerate() {
        // A hidden folder keeps its metadata, without which no path through it could be resolved.
        let (read, write) = match rule {
            Rule::Writable => ("allow", "allow"),
            Rule::ReadOnly => ("allow", "deny"),
            Rule::Hidden => ("deny", "deny"),
        };
        let within = format!("(subpath (param \"PATH{index}\"))");
        profile += &format!("({read} file-read-data {within})({write} file-write* {within})");

        let mut definition = OsString::from(format!("PATH{index}="));
        definition.push(path);
        args.extend(["-D".into(), definition]);
    }
    args.extend(["-p".into(), profile.into()]);
    args
}
