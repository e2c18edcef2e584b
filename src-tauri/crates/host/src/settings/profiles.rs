//! The `[engines.*]` tables of `config.toml`: built-in engines' settings, and engines of the user's own.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use toml_edit::{Array, InlineTable, Value};
use troupe_engines::Kind;
use troupe_protocol::{EngineId, ErrorCode, Profile, Result};
use troupe_workflow::plan::engine_id;

use super::Config;
use super::config::set;
use crate::Host;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EngineTable {
    /// For an engine of your own: the built-in engine that drives it, or `acp` for any ACP agent.
    base: Option<EngineId>,
    name: Option<String>,
    /// The default is true.
    enabled: Option<bool>,
    /// A name or a path, instead of the engine's usual program.
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    /// Variables whose values are in the keyring.
    secrets: Vec<String>,
}

pub struct Configured {
    pub profile: Profile,
    pub kind: Kind,
}

impl Config {
    /// The built-in engines, and then the user's own.
    pub(crate) fn engines(&self) -> Vec<Configured> {
        self.profiles().into_iter().filter_map(|profile| Configured::new(profile).ok()).collect()
    }

    pub(crate) fn engine(&self, id: &EngineId) -> Result<Configured> {
        let (wanted, known) = (engine_id(id), self.engine_ids().join(", "));
        let unknown =
            || ErrorCode::InvalidInput.because(format!("There is no engine \"{id}\". Use one of: {known}."));
        self.engines().into_iter().find(|engine| engine.profile.id == wanted).ok_or_else(unknown)
    }

    pub(crate) fn engine_ids(&self) -> Vec<String> {
        self.profiles().into_iter().map(|profile| profile.id.0).collect()
    }

    pub(crate) fn profiles(&self) -> Vec<Profile> {
        let mut tables: BTreeMap<EngineId, EngineTable> =
            self.engines.iter().map(|(id, table)| (engine_id(&id.as_str().into()), table.clone())).collect();
        let built_in: Vec<_> =
            Kind::built_in().map(|kind| (kind.id(), tables.remove(&kind.id()).unwrap_or_default())).collect();
        let profile = |(id, table): (EngineId, EngineTable)| {
            let EngineTable { base, name, enabled, command, args, env, secrets } = table;
            Profile {
                id,
                base: base.as_ref().map(engine_id),
                name,
                enabled: enabled.unwrap_or(true),
                command,
                args,
                env,
                secrets,
            }
        };
        built_in.into_iter().chain(tables).map(profile).collect()
    }
}

impl Configured {
    pub fn new(profile: Profile) -> Result<Self> {
        let id = &profile.id;
        let refuse =
            |problem: &str| ErrorCode::InvalidInput.because(format!("The engine \"{id}\" {problem}."));
        let is_plain =
            |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || "-_".contains(letter);
        if id.as_str().is_empty() || !id.as_str().chars().all(is_plain) || id.as_str() == "default" {
            return Err(refuse("needs another id, of lower-case letters, digits, \"-\" and \"_\""));
        }
        profile.env.keys().chain(&profile.secrets).try_for_each(|name| ensure_variable_name(name))?;

        let built_in = |id: &EngineId| Kind::built_in().find(|kind| kind.id() == *id);
        let bases = Kind::built_in().map(|kind| kind.id().0).collect::<Vec<_>>().join(", ");
        let kind = match (built_in(id), &profile.base) {
            (Some(_), Some(base)) if base != id => {
                return Err(refuse("is built in, and cannot have a `base`"));
            }
            (Some(kind), _) => kind,
            (None, base) => (base.as_ref().and_then(Kind::from_id))
                .ok_or_else(|| refuse(&format!("is not built in, so it needs a `base`: {bases} or acp")))?,
        };
        if built_in(&kind.id()).is_none() && profile.command.is_none() {
            return Err(refuse("needs the `command` that starts its ACP agent"));
        }
        Ok(Self { profile, kind })
    }

    pub fn name(&self) -> String {
        let usual =
            if self.profile.id == self.kind.id() { self.kind.name() } else { self.profile.id.as_str() };
        self.profile.name.as_deref().unwrap_or(usual).to_owned()
    }
}

impl Host {
    pub(crate) fn save_profile(&self, profile: Profile) -> Result<()> {
        let text =
            |value: Option<String>| value.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        let (name, command) = (text(profile.name), text(profile.command));
        let profile = Configured::new(Profile { name, command, ..profile })?.profile;

        let saved = self.config()?.engine(&profile.id).map(|saved| saved.profile.env).unwrap_or_default();
        let is_new_secret =
            |(name, value): &(&String, &String)| looks_secret(name) && saved.get(*name) != Some(value);
        if let Some((name, _)) = profile.env.iter().find(is_new_secret) {
            let message = format!(
                "{name} looks like a secret, and config.toml is a plain file. Add it as a secret instead."
            );
            return Err(ErrorCode::InvalidInput.because(message));
        }

        let list = |words: &[String]| (!words.is_empty()).then(|| Value::from(Array::from_iter(words)));
        let env = (!profile.env.is_empty()).then(|| Value::from(InlineTable::from_iter(&profile.env)));
        self.edit_config(&["engines", profile.id.as_str()], |table| {
            set(table, "base", profile.base.as_ref().map(EngineId::as_str));
            set(table, "name", profile.name.as_deref());
            set(table, "enabled", (!profile.enabled).then_some(false));
            set(table, "command", profile.command.as_deref());
            set(table, "args", list(&profile.args));
            if profile.env != saved {
                set(table, "env", env);
            }
            set(table, "secrets", list(&profile.secrets));
        })?;
        self.forget_engine(&profile.id);
        Ok(())
    }

    pub(crate) fn erase_profile(&self, Profile { id, base, .. }: &Profile) -> Result<()> {
        if base.is_some() && self.config()?.default_engine.as_ref().map(engine_id).as_ref() == Some(id) {
            self.edit_config(&[], |table| drop(table.remove("default_engine")))?;
        }
        self.edit_config(&["engines"], |table| {
            let spelled =
                table.iter().map(|(key, _)| key.to_owned()).find(|key| key.eq_ignore_ascii_case(id.as_str()));
            spelled.and_then(|key| table.remove(&key));
        })?;
        self.forget_engine(id);
        Ok(())
    }
}

pub fn looks_secret(variable: &str) -> bool {
    variable
        .to_uppercase()
        .split('_')
        .any(|word| ["KEY", "APIKEY", "TOKEN", "SECRET", "PASSWORD"].contains(&word))
}

pub fn ensure_variable_name(name: &str) -> Result<()> {
    match !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') {
        true => Ok(()),
        false => {
            Err(ErrorCode::InvalidInput.because("A variable's name has only letters, digits and \"_\"."))
        }
    }
}
