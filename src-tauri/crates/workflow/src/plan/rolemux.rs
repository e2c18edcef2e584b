//! RoleMux's manifest, as a plan.

use serde::Deserialize;
use troupe_protocol::{Access, Contract, EngineId, Plan, TaskId};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Manifest {
    version: u32,
    parent_task: ParentTask,
    #[serde(default)]
    defaults: Defaults,
    subtasks: Vec<Subtask>,
}

#[derive(Deserialize)]
struct ParentTask {
    title: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Defaults {
    role: Option<String>,
    write_policy: Option<WritePolicy>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Subtask {
    id: TaskId,
    title: String,
    task: String,
    role: Option<String>,
    provider: Option<EngineId>,
    /// Files to read. It is no write scope.
    #[serde(default)]
    allowed_paths: Vec<String>,
    write_policy: Option<WritePolicy>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum WritePolicy {
    Readonly,
    Isolated,
}

impl Manifest {
    pub fn into_plan(self) -> Result<Plan, String> {
        if self.version != 1 {
            return Err(format!("version: only 1 is known, not {}", self.version));
        }
        let contract = |subtask: Subtask| Contract {
            id: subtask.id,
            title: Some(subtask.title),
            role: subtask.role.or_else(|| self.defaults.role.clone()).unwrap_or_else(|| "builder".to_owned()),
            engine: subtask.provider,
            access: Some(match subtask.write_policy.or(self.defaults.write_policy) {
                Some(WritePolicy::Isolated) => Access::Write,
                Some(WritePolicy::Readonly) | None => Access::ReadOnly,
            }),
            objective: subtask.task,
            allowed_reads: subtask.allowed_paths,
            ..Contract::default()
        };
        let tasks = self.subtasks.into_iter().map(contract).collect();
        Ok(Plan { goal: self.parent_task.title, tasks, ..Plan::default() })
    }
}
