//! Gemini's command line, its policy and the trust that it is given.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use troupe_process::Spawn;
use troupe_protocol::{Access, Billing, Cause, Failure};

use super::dialect::Gemini;
use super::{KIND, home};
use crate::Launch;
use crate::acp::enquiry::{self, Evidence};
use crate::acp::machine::Agent;
use crate::acp::past::entries;
use crate::acp::session::project_instructions;
use crate::diff::read_from_disk;
use crate::failure::failure;
use crate::json::Lenient;
use crate::kind::Account;
use crate::machine::Prepared;

const ASKING: &str = include_str!("policies/asking.toml");
const FENCED_READER: &str = include_str!("policies/fenced-reader.toml");
const UNFENCED_READER: &str = include_str!("policies/unfenced-reader.toml");

const TRUST: &str = "GEMINI_CLI_TRUST_WORKSPACE";
const GATEWAY: &str = "GOOGLE_GEMINI_BASE_URL";
const SYSTEM_POLICIES: &str = match std::env::consts::OS.as_bytes() {
    b"macos" => "/Library/Application Support/GeminiCli/policies",
    b"windows" => r"C:\ProgramData\gemini-cli\policies",
    _ => "/etc/gemini-cli/policies",
};

pub fn prepare(spawn: Spawn, launch: Launch) -> Result<Prepared, Failure> {
    let (rules, is_shut_in) = match (launch.access, &launch.fence) {
        (Access::Write, _) => (ASKING.into(), false),
        (Access::ReadOnly, Some(_)) => ([ASKING, FENCED_READER].concat(), false),
        (Access::ReadOnly, None) => (UNFENCED_READER.into(), true),
    };
    let policy = write_policy(&rules).map_err(|error| {
        failure(KIND, Cause::Unusable, &format!("its policy could not be written ({error})"))
    })?;

    // A `.git` file could name any checkout, so it counts only if that is the one which the fence guards.
    let is_guarded = |checkout: &PathBuf| launch.fence.iter().any(|fence| fence.read_only.contains(checkout));
    let project =
        home::checkout_of(&launch.workdir).filter(is_guarded).unwrap_or_else(|| launch.workdir.clone());
    let is_trusted = !is_shut_in && home::trusts(&spawn.environment, &project);
    let mut spawn = if is_shut_in { shut_in(spawn) } else { serving(spawn) };
    if is_trusted && project != launch.workdir {
        spawn.environment = spawn.environment.with(TRUST, "true");
    }

    // A new session falls back on the API key by itself, but a loaded one would be refused.
    if launch.resume.is_some() && home::has_no_sign_in(&spawn.environment) && !is_set(&spawn, GATEWAY) {
        spawn.environment = spawn.environment.with("GEMINI_CLI_AUTH_OVERRIDE", "gemini-api-key");
    }

    spawn.args.extend(["--approval-mode=default".into(), "--admin-policy".into(), policy.path().into()]);
    // Gemini ignores that flag beside an administrator's own policies. This one replaces the user's folder.
    if entries(Path::new(SYSTEM_POLICIES)).next().is_some() {
        let own = home::folder(&spawn.environment).join("policies");
        spawn.args.extend(["--policy".into(), policy.path().into(), "--policy".into(), own.into()]);
    }

    let project_instructions = project_instructions(&launch.workdir, "GEMINI.md").filter(|_| !is_trusted);
    let dialect = Gemini { project_instructions, _policy: Some(policy) };
    Ok((spawn, Box::new(Agent::new(dialect, launch, read_from_disk))))
}

fn write_policy(rules: &str) -> io::Result<NamedTempFile> {
    let mut file = tempfile::Builder::new().prefix("troupe-gemini-").suffix(".toml").tempfile()?;
    file.write_all(rules.as_bytes())?;
    Ok(file)
}

fn serving(mut spawn: Spawn) -> Spawn {
    spawn.args.push("--acp".into());
    // Otherwise it starts a second copy of itself, and takes twice as long.
    spawn.environment = spawn.environment.with("GEMINI_CLI_NO_RELAUNCH", "true");
    spawn
}

/// Without trust it starts no hook or MCP server, and reads none of the project's settings.
fn shut_in(spawn: Spawn) -> Spawn {
    let mut spawn = serving(spawn);
    spawn.args.push("--extensions=none".into());
    spawn.environment = spawn.environment.with(TRUST, "false").with("GEMINI_RESTRICTED_MODE", "true");
    spawn
}

/// Gemini has no command for this and takes seconds to start, so it is asked only if its settings do not tell.
pub async fn account(spawn: Spawn) -> Result<Account, String> {
    let billing = match home::settings(&spawn.environment)["security"]["auth"]["selectedType"].text() {
        "oauth-personal" => Billing::Subscription,
        "" if is_set(&spawn, GATEWAY) => Billing::Provider,
        "" | "gemini-api-key" if is_set(&spawn, "GEMINI_API_KEY") => Billing::ApiKey,
        "" | "gemini-api-key" => {
            let evidence = Evidence::Session(spawn.cwd.clone());
            return enquiry::account(KIND, shut_in(spawn), evidence).await;
        }
        _ => Billing::Provider,
    };
    Ok(Account::SignedIn(Some(if is_set(&spawn, GATEWAY) { Billing::Provider } else { billing })))
}

fn is_set(spawn: &Spawn, variable: &str) -> bool {
    spawn.environment.get(variable).is_some_and(|value| !value.is_empty())
}
