//! The settings that OpenCode starts with. They travel in its environment, so no file of the user's changes.

use std::path::{Path, PathBuf};
use std::{fs, io};

use reqwest::Url;
use serde_json::{Map, Value, json};
use troupe_process::Spawn;
use troupe_protocol::Access;

use super::server::PASSWORD;
use crate::Launch;
use crate::json::Lenient;

/// The agent by which `guard.ts` shows that it has loaded.
pub const GUARD_MARK: &str = "troupe-guard";
/// The agent of a read-only conversation that has no fence.
pub const READER: &str = "troupe-reader";

const SETTINGS: &str = "OPENCODE_CONFIG_CONTENT";
const SETTINGS_FILE: &str = "OPENCODE_CONFIG";
const NPM_RETRIES: &str = "npm_config_fetch_retries";

/// Whether the conversation must do without a shell, sub-agents and MCP servers.
pub fn is_bare(launch: &Launch) -> bool {
    launch.access == Access::ReadOnly && launch.fence.is_none()
}

/// `scratch` must outlive the process. `mcp_servers` are turned off.
pub fn prepare(
    mut spawn: Spawn,
    launch: &Launch,
    scratch: &Path,
    mcp_servers: &[String],
) -> io::Result<Spawn> {
    let mut settings = users_settings(&spawn)?;
    // Or else a denial may end the turn.
    section(&mut settings, "experimental").insert("continue_loop_on_deny".into(), true.into());

    // A prompt's `system` field would be lost on slash commands and after a compaction.
    if let Some(instructions) = &launch.instructions {
        let path = scratch.join("role.md");
        fs::write(&path, instructions)?;
        append(&mut settings, "instructions", path.to_string_lossy().into());
    }
    if launch.fence.is_some() || is_bare(launch) {
        spawn = without_project_folder(spawn, &mut settings);
    }
    spawn = match is_bare(launch) {
        true => for_reader(spawn, &mut settings, mcp_servers),
        false => guarded(spawn, &mut settings, launch.access, scratch)?,
    };

    spawn.environment = spawn.environment.with(SETTINGS, Value::Object(settings).to_string()).with_all([
        ("OPENCODE_ENABLE_QUESTION_TOOL", "true"),
        // The first writes plans into the project, and the second works on after the turn.
        ("OPENCODE_EXPERIMENTAL_PLAN_MODE", "false"),
        ("OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS", "false"),
    ]);
    Ok(spawn)
}

/// Writes nothing to the project, and runs no plugin until it is sent a prompt.
pub fn inert(mut spawn: Spawn) -> Spawn {
    spawn.environment = spawn.environment.with_all([
        ("OPENCODE_PURE", "true"),
        ("OPENCODE_DISABLE_PROJECT_CONFIG", "true"),
        // In a repository that it recognises, OpenCode writes `.git/opencode`.
        ("GIT_DIR", if cfg!(windows) { "NUL" } else { "/dev/null" }),
    ]);
    spawn
}

type Settings = Map<String, Value>;

fn users_settings(spawn: &Spawn) -> io::Result<Settings> {
    let text = spawn.environment.get(SETTINGS).map_or("{}".into(), |text| text.to_string_lossy());
    serde_json::from_str(&text).map_err(|_| io::Error::other(format!("{SETTINGS} must be plain JSON")))
}

fn guarded(mut spawn: Spawn, settings: &mut Settings, access: Access, scratch: &Path) -> io::Result<Spawn> {
    let path = scratch.join("guard.ts");
    fs::write(&path, include_str!("guard.ts"))?;
    let address =
        Url::from_file_path(&path).map_err(|()| io::Error::other("the temporary folder is relative"))?;

    let mut forgotten = vec![PASSWORD, SETTINGS];
    // Any plugin makes OpenCode wait for an npm install, whose retries take over a minute when offline.
    if spawn.environment.get(NPM_RETRIES).is_none() {
        spawn.environment = spawn.environment.with(NPM_RETRIES, "0");
        forgotten.push(NPM_RETRIES);
    }
    let options = json!({ "readOnly": access == Access::ReadOnly, "forgotten": forgotten });
    append(settings, "plugin", json!([address.as_str(), options]));
    Ok(spawn)
}

fn for_reader(spawn: Spawn, settings: &mut Settings, mcp_servers: &[String]) -> Spawn {
    // The last rule that matches decides, and `*` comes first in any order of these keys.
    let permission = json!({
        "*": "deny",
        "external_directory": "ask",
        "glob": "allow",
        "grep": "allow",
        "question": "allow",
        "read": { "*": "allow", "*.env": "ask", "*.env.*": "ask" },
        "skill": "allow",
        "todowrite": "allow",
        "webfetch": "ask",
    });
    section(settings, "agent").insert(READER.into(), json!({ "mode": "primary", "permission": permission }));
    section(settings, "mcp")
        .extend(mcp_servers.iter().map(|name| (name.clone(), json!({ "enabled": false }))));
    settings.extend([("lsp".into(), false.into()), ("formatter".into(), false.into())]);
    inert(spawn)
}

/// OpenCode installs packages in a project's `.opencode` folder and adds files to it. The one switch
/// against that also drops the project's instructions, skills and settings file, so these are named again.
fn without_project_folder(mut spawn: Spawn, settings: &mut Settings) -> Spawn {
    spawn.environment = spawn.environment.with("OPENCODE_DISABLE_PROJECT_CONFIG", "true");
    settings.insert("snapshot".into(), false.into());

    let depth = spawn.cwd.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    let found = |name: &str| -> Vec<PathBuf> {
        let paths = spawn.cwd.ancestors().take(depth + 1).map(|folder| folder.join(name));
        paths.filter(|path| path.exists()).collect()
    };
    for path in
        ["AGENTS.md", "CLAUDE.md"].map(found).into_iter().find(|paths| !paths.is_empty()).unwrap_or_default()
    {
        append(settings, "instructions", path.to_string_lossy().into());
    }
    for path in [".opencode/skill", ".opencode/skills"].into_iter().flat_map(found) {
        append(section(settings, "skills"), "paths", path.to_string_lossy().into());
    }

    let file = ["opencode.jsonc", "opencode.json"].into_iter().flat_map(found).next();
    if let (Some(file), Some(fence), None) = (file, &mut spawn.fence, spawn.environment.get(SETTINGS_FILE)) {
        // OpenCode adds this line to a file that lacks it.
        if !fs::read_to_string(&file).is_ok_and(|text| text.contains("\"$schema\"")) {
            fence.read_only.push(file.clone());
        }
        spawn.environment = spawn.environment.with(SETTINGS_FILE, file);
    }
    spawn
}

fn section<'a>(settings: &'a mut Settings, name: &str) -> &'a mut Settings {
    let value = settings.entry(name).or_insert(Value::Null);
    if !value.is_object() {
        *value = Map::new().into();
    }
    value.as_object_mut().expect("it was just made an object")
}

fn append(settings: &mut Settings, name: &str, entry: Value) {
    let list = settings.entry(name).or_insert(Value::Null);
    *list = list.list().iter().cloned().chain([entry]).collect();
}
