//! Commands about this machine's set-up: `doctor`, `catalog`, `secret` and `roles`.

use troupe_protocol::method::{DoctorDepth, EngineCatalog, HostDoctor, RoleBind, RoleList, Roles, SecretSet};
use troupe_protocol::{Ability, Billing, Choice, Engine, EngineId, EngineStatus, Prerequisite, Result, Role};

use crate::Terminal;
use crate::arguments::{RolesCommand, SecretCommand};
use crate::output::{Exit, indented, table, word};

impl Terminal {
    pub async fn doctor(&mut self, probe: bool) -> Result<Exit> {
        let depth = if probe { DoctorDepth::Probe } else { DoctorDepth::Fresh };
        let doctor = self.client.call(HostDoctor { depth }).await?;
        self.output.result(&doctor, || {
            let without_fence = "Read-only roles lose their shell, and the system does not confine tasks.";
            let without_keyring =
                "Secrets come from TROUPE_SECRET_<ENGINE>_<NAME> in the host's environment.";
            doctor.engines.iter().map(|engine| describe_engine(engine, &doctor.fence)).collect::<String>()
                + &describe_prerequisite("git", &doctor.git, "Sessions work, and team runs do not.")
                + &describe_prerequisite("Fence", &doctor.fence, without_fence)
                + &doctor
                    .keyring
                    .iter()
                    .map(|keyring| describe_prerequisite("Keyring", keyring, without_keyring))
                    .collect::<String>()
        });

        let probe_failed =
            |engine: &Engine| engine.probe.as_ref().is_some_and(|probe| probe.failure.is_some());
        Ok(match &doctor.engines {
            engines if engines.iter().all(|engine| engine.status != EngineStatus::Ready) => Exit::Blocked,
            engines if engines.iter().any(probe_failed) => Exit::Failed,
            _ => Exit::Done,
        })
    }

    pub async fn catalog(&mut self, engine: EngineId) -> Result<Exit> {
        let catalog = self.client.call(EngineCatalog { engine, project: self.project.clone() }).await?;
        Ok(self.output.result(&catalog, || {
            let first_line =
                |text: &str| text.lines().next().unwrap_or_default().chars().take(90).collect::<String>();
            let choices = |choices: &[Choice]| {
                table(choices.iter().map(|choice| vec![choice.id.clone(), first_line(&choice.description)]))
            };
            let models = table(
                catalog
                    .models
                    .iter()
                    .map(|model| vec![model.id.clone(), model.name.clone(), model.efforts.join(", ")]),
            );
            let sections = [
                ("Models", models),
                ("Modes", choices(&catalog.modes)),
                ("Commands", choices(&catalog.commands)),
            ];
            sections
                .iter()
                .map(|(heading, rows)| {
                    format!("{heading}:\n{}", indented(if rows.is_empty() { "none" } else { rows }))
                })
                .collect()
        }))
    }

    pub async fn secret(&mut self, command: SecretCommand) -> Result<Exit> {
        let (engine, value, name, done) = match command {
            SecretCommand::Set { engine, name } => {
                (engine, Some(crate::input::secret(&name)?), name, "Stored")
            }
            SecretCommand::Remove { engine, name } => (engine, None, name, "Removed"),
        };
        let (document, text) =
            (serde_json::json!({"engine": engine, "name": name}), format!("{done} {name} of {engine}."));
        self.client.call(SecretSet { engine: EngineId(engine), name, value }).await?;
        Ok(self.output.result(&document, || text))
    }

    pub async fn roles(&mut self, command: RolesCommand) -> Result<Exit> {
        let project = Some(self.project.clone());
        if let RolesCommand::Bind { role, engine, model } = command {
            let engine = (engine != "default").then_some(EngineId(engine));
            self.client.call(RoleBind { role, engine, model, project: project.clone() }).await?;
        }
        let roles = self.client.call(RoleList { project }).await?;
        Ok(self.output.result(&roles, || table(roles.roles.iter().map(|role| role_row(role, &roles)))))
    }
}

fn describe_engine(engine: &Engine, fence: &Prerequisite) -> String {
    let mut text = format!("{} ({}): {}\n", engine.name, engine.id, word(engine.status));
    for (index, copy) in engine.copies.iter().enumerate() {
        let unused = if index > 0 { " (not used)" } else { "" };
        text += &indented(&format!(
            "{} at {}{unused}",
            copy.version.as_deref().unwrap_or("Found"),
            copy.path.display()
        ));
    }
    text += &indented(match engine.billing {
        Some(Billing::Subscription) => "Billed to a subscription.",
        Some(Billing::ApiKey) => "Billed to an API key.",
        Some(Billing::Provider) => "Billed by its own provider: a relay, a cloud account or a local model.",
        None => "",
    });
    if engine.status == EngineStatus::Ready
        && !fence.available
        && !engine.abilities.contains(&Ability::ReadOnlyUnfenced)
    {
        text +=
            &indented("Without the fence it cannot be held read-only, so such a role asks before it starts.");
    }
    let problem = engine.problem.clone().unwrap_or_default();
    text += &indented(&problem);
    if let Some(command) = engine.remedy.as_ref().filter(|command| !problem.contains(*command)) {
        text += &indented(&format!("Run `{command}`."));
    }
    if let Some(probe) = &engine.probe {
        text += &indented(&match &probe.failure {
            None => format!("Its model answered in {} ms.", probe.duration_ms),
            Some(failure) => format!("The probe failed ({}): {}", word(probe.class), failure.message),
        });
    }
    text
}

fn describe_prerequisite(name: &str, prerequisite: &Prerequisite, consequence: &str) -> String {
    match prerequisite.available {
        true => format!("{name}: ready\n{}", indented(&prerequisite.detail)),
        false => {
            format!("{name}: not available\n{}{}", indented(&prerequisite.detail), indented(consequence))
        }
    }
}

fn role_row(role: &Role, roles: &Roles) -> Vec<String> {
    let engine =
        role.engine.as_ref().map_or(format!("{} (default)", roles.default_engine), ToString::to_string);
    let model = role.model.as_ref().map(|model| format!(", {model}")).unwrap_or_default();
    vec![role.name.clone(), word(role.access), engine + &model, role.description.clone()]
}
