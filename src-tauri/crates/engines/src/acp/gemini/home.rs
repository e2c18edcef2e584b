//! What Gemini's own folder says, which the protocol does not.

use std::path::{Path, PathBuf};

use serde_json::Value;
use troupe_process::Environment;

use crate::acp::past::document;
use crate::diff::read_from_disk;
use crate::json::Lenient;

pub fn folder(environment: &Environment) -> PathBuf {
    let home = environment.get("GEMINI_CLI_HOME").map(Path::new).or(environment.home());
    home.unwrap_or(Path::new("")).join(".gemini")
}

/// Null if the file has comments. Every use then takes the slower or the more careful way.
pub fn settings(environment: &Environment) -> Value {
    document(&folder(environment).join("settings.json"))
}

/// Whether the user has never chosen a way of signing in, as against settings that cannot be read here.
pub fn has_no_sign_in(environment: &Environment) -> bool {
    let settings = settings(environment);
    let is_known = settings.is_object() || !folder(environment).join("settings.json").exists();
    is_known && settings["security"]["auth"]["selectedType"].is_null()
}

pub fn trusts(environment: &Environment, project: &Path) -> bool {
    if let Some(choice) = environment.get("GEMINI_CLI_TRUST_WORKSPACE") {
        return choice == "true";
    }
    let list = environment.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH").map(PathBuf::from);
    let list = list.unwrap_or_else(|| folder(environment).join("trustedFolders.json"));
    settings(environment)["security"]["folderTrust"]["enabled"] == false
        || is_listed(&document(&list), project)
}

/// The longest rule that covers the project decides.
pub fn is_listed(rules: &Value, project: &Path) -> bool {
    let covers = |(path, level): &(&String, &Value)| {
        let path = Path::new(path);
        project.starts_with(path.parent().filter(|_| *level == "TRUST_PARENT").unwrap_or(path))
    };
    let decisive = rules.as_object().into_iter().flatten().filter(covers).max_by_key(|(path, _)| path.len());
    decisive.is_some_and(|(_, level)| level.text().starts_with("TRUST_"))
}

/// The checkout that a linked worktree belongs to.
pub fn checkout_of(workdir: &Path) -> Option<PathBuf> {
    let link = read_from_disk(&workdir.join(".git"))?;
    let private = workdir.join(link.trim().strip_prefix("gitdir: ")?).canonicalize().ok()?;
    Some(private.ancestors().find(|path| path.ends_with(".git"))?.parent()?.into())
}
