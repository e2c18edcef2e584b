//! Role files: the built-in ones, then the user's, then the project's, and last the bindings of `config.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use troupe_protocol::{Access, EngineId, ErrorCode, Result, Role, RoleSource};
use troupe_workflow::plan::{engine_id, role_name};

use super::{Config, unreadable};
use crate::{Host, locked};

#[derive(rust_embed::Embed)]
#[folder = "../../../roles"]
struct BuiltIn;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FrontMatter {
    description: Option<String>,
    access: Option<String>,
    engine: Option<EngineId>,
    model: Option<String>,
    effort: Option<String>,
    /// Part of the format. No engine takes over from another by itself.
    #[serde(rename = "fallbacks")]
    _fallbacks: Vec<EngineId>,
}

#[derive(Clone)]
pub struct Roles(BTreeMap<String, Role>);

impl Roles {
    pub fn get(&self, name: &str) -> Result<&Role> {
        let known = self.names().join(", ");
        let unknown =
            || ErrorCode::InvalidInput.because(format!("There is no role \"{name}\". Use one of: {known}."));
        self.0.get(&role_name(name)).ok_or_else(unknown)
    }

    pub fn names(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    pub fn all(&self) -> Vec<Role> {
        self.0.values().cloned().collect()
    }

    fn add_folder(&mut self, folder: &Path, source: RoleSource) -> Result<()> {
        if !folder.is_dir() {
            return Ok(());
        }
        for entry in std::fs::read_dir(folder).map_err(|error| unreadable(folder, error))? {
            let file = entry.map_err(|error| unreadable(folder, error))?.path();
            let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            if name.ends_with(".md") && !name.starts_with('.') && name != "readme.md" {
                self.add(
                    &file,
                    &std::fs::read_to_string(&file).map_err(|error| unreadable(&file, error))?,
                    source,
                )?;
            }
        }
        Ok(())
    }

    /// What a file leaves out stays as the role that it overrides had it. A new role is read-only.
    fn add(&mut self, file: &Path, text: &str, source: RoleSource) -> Result<()> {
        let name = role_name(&file.file_stem().unwrap_or_default().to_string_lossy());
        let (front, prompt) = split(text).map_err(|cause| unreadable(file, cause))?;

        let role = self.0.entry(name.clone()).or_insert_with(|| Role {
            name,
            description: String::new(),
            access: Access::ReadOnly,
            engine: None,
            model: None,
            effort: None,
            prompt: String::new(),
            source,
        });
        role.access = match front.access.map(|access| access.to_lowercase()).as_deref() {
            None => role.access,
            Some("read-only" | "readonly") => Access::ReadOnly,
            Some("write") => Access::Write,
            Some(other) => {
                return Err(unreadable(file, format!("`access` is `read-only` or `write`, not `{other}`.")));
            }
        };
        role.source = source;
        role.description = front.description.unwrap_or(std::mem::take(&mut role.description));
        if !prompt.is_empty() {
            role.prompt = prompt;
        }
        bind(role, front.engine.as_ref(), front.model, front.effort);
        Ok(())
    }
}

impl Host {
    pub(crate) fn roles(&self, config: &Config, project: Option<&Path>) -> Result<Roles> {
        let mut roles = Roles(BTreeMap::new());
        for (name, file) in BuiltIn::iter().filter_map(|name| Some((name.clone(), BuiltIn::get(&name)?))) {
            roles.add(Path::new(&*name), &String::from_utf8_lossy(&file.data), RoleSource::BuiltIn)?;
        }
        roles.add_folder(&self.folder.join("roles"), RoleSource::User)?;
        if let Some(project) = project {
            roles.add_folder(&project.join(".troupe/roles"), RoleSource::Project)?;
        }

        for role in roles.0.values_mut() {
            if let Some(binding) = config.binding(&role.name) {
                bind(role, binding.engine.as_ref(), binding.model.clone(), binding.effort.clone());
            }
        }
        locked(&self.last_good.roles).insert(project.map(Path::to_owned), roles.clone());
        Ok(roles)
    }
}

/// A model belongs to its engine, so it does not survive a change of engine.
fn bind(role: &mut Role, engine: Option<&EngineId>, model: Option<String>, effort: Option<String>) {
    if let Some(engine) = engine.map(engine_id).filter(|engine| role.engine.as_ref() != Some(engine)) {
        (role.engine, role.model, role.effort) = (Some(engine), None, None);
    }
    role.model = model.or(role.model.take());
    role.effort = effort.or(role.effort.take());
}

fn split(text: &str) -> std::result::Result<(FrontMatter, String), String> {
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').trim().lines().collect();
    let is_rule = |line: &&str| line.trim_end() == "---";
    if !lines.first().is_some_and(is_rule) {
        return Ok((FrontMatter::default(), lines.join("\n")));
    }
    let end = 1 + lines[1..].iter().position(is_rule).ok_or("its front matter has no closing `---` line.")?;
    let front: Option<FrontMatter> = serde_saphyr::from_str(&lines[..end].join("\n"))
        .map_err(|error| error.without_snippet().to_string())?;
    Ok((front.unwrap_or_default(), lines[end + 1..].join("\n").trim().to_owned()))
}
