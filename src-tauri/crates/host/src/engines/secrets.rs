//! An engine's secret variables: from the keyring, or else from the host's own environment.

use troupe_engines::Settings;
use troupe_protocol::method::SecretSet;
use troupe_protocol::{EngineId, ErrorCode, Profile, Result};
use troupe_store::secrets;

use crate::Host;
use crate::settings::ensure_variable_name;

/// No child process inherits a variable that starts with this.
pub const VARIABLE_PREFIX: &str = "TROUPE_SECRET_";

impl Host {
    pub(super) async fn settings_of(&self, profile: &Profile) -> Result<Settings> {
        let mut environment: Vec<(String, String)> = profile.env.clone().into_iter().collect();
        for name in &profile.secrets {
            environment.push((name.clone(), self.secret(&profile.id, name).await?));
        }
        Ok(Settings { command: profile.command.clone(), args: profile.args.clone(), environment })
    }

    pub(crate) async fn set_secret(&self, SecretSet { engine, name, value }: SecretSet) -> Result<()> {
        ensure_variable_name(&name)?;
        let mut profile = self.config()?.engine(&engine)?.profile;
        profile.secrets.retain(|known| *known != name);
        match value {
            Some(value) if value.trim().is_empty() => {
                return Err(ErrorCode::InvalidInput.because("The secret is empty."));
            }
            Some(value) => {
                let remedy = format!("Give the host the variable {} instead.", variable(&profile.id, &name));
                secrets::set(&account(&profile.id, &name), value.trim()).await.map_err(|mut error| {
                    error.message = format!("{} {remedy}", error.message);
                    error
                })?;
                profile.env.remove(&name);
                profile.secrets.push(name);
            }
            None => secrets::remove(&account(&profile.id, &name)).await?,
        }
        self.save_profile(profile)
    }

    pub(crate) async fn remove_profile(&self, id: &EngineId) -> Result<()> {
        let profile = self.config()?.engine(id)?.profile;
        for name in &profile.secrets {
            secrets::remove(&account(&profile.id, name)).await?;
        }
        self.erase_profile(&profile)
    }

    /// The variable of the plain name is no fallback: it holds another account's key, which a relay must not get.
    async fn secret(&self, engine: &EngineId, name: &str) -> Result<String> {
        let kept = secrets::get(&account(engine, name)).await;
        if let Ok(Some(value)) = kept {
            return Ok(value);
        }
        let variable = variable(engine, name);
        let cause = kept.err().map_or_else(|| "It is not in the keyring.".to_owned(), |error| error.message);
        self.own_variable(&variable).await.ok_or_else(|| {
            ErrorCode::EngineSignedOut.because(format!(
                "The secret {name} of {engine} has no value. {cause} Run `troupe secret set {engine} {name}`, \
                 or give the host the variable {variable}."
            ))
        })
    }
}

fn account(engine: &EngineId, name: &str) -> String {
    format!("{engine}/{name}")
}

fn variable(engine: &EngineId, name: &str) -> String {
    format!("{VARIABLE_PREFIX}{}_{name}", engine.as_str().to_uppercase().replace('-', "_"))
}
