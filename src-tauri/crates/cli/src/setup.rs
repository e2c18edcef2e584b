//! Commands about this machine's set-up: `doctor` and `roles`.

use troupe_protocol::method::{DoctorDepth, HostDoctor, RoleBind, RoleList, Roles};
use troupe_protocol::{Engine, EngineId, EngineStatus, Prerequisite, Result, Role};

use crate::Terminal;
use crate::arguments::RolesCommand;
use crate::output::{Exit, indented, table, word};

impl Terminal {
    pub async fn doctor(&mut self, probe: bool) -> Result<Exit> {
        let depth = if probe { DoctorDepth::Probe } else { DoctorDepth::Fresh };
        let doctor = self.client.call(HostDoctor { depth }).await?;
        self.output.result(&doctor, || {
            let without_fence = "Read-only roles lose their shell, and the system does not confine tasks.";
            doctor.engines.iter().map(describe_engine).collect::<String>()
                + &describe_prerequisite("git", &doctor.git, "Sessions work, and team runs do not.")
                + &describe_prerequisite("Fence", &doctor.fence, without_fence)
        });

        let probe_failed =
            |engine: &Engine| engine.probe.as_ref().is_some_and(|probe| probe.failure.is_some());
        Ok(match &doctor.engines {
            engines if engines.iter().all(|engine| engine.status != EngineStatus::Ready) => Exit::Blocked,
            engines if engines.iter().any(probe_failed) => Exit::Failed,
            _ => Exit::Done,
        })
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

fn describe_engine(engine: &Engine) -> String {
    let mut text = format!("{} ({}): {}\n", engine.name, engine.id, word(engine.status));
    if let Some(path) = &engine.path {
        text += &indented(&format!("{} at {}", engine.version.as_deref().unwrap_or("Found"), path.display()));
    }
    let problem = engine.problem.clone().unwrap_or_default();
    text += &indented(&problem);
    if let Some(command) = engine.remedy.as_ref().filter(|command| !problem.contains(*command)) {
        text += &indented(&format!("Run `{command}`."));
    }
    if let Some(probe) = &engine.probe {
        text += &indented(&match &probe.failure {
            None => format!("Its model answered in {} ms.", probe.duration_ms),
            Some(failure) => format!("The probe failed ({}): {}", word(failure.cause), failure.message),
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
