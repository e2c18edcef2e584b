use std::path::Path;

use troupe_process::{Environment, Spawn};

pub fn environment() -> Environment {
    Environment::default().with("PATH", std::env::var_os("PATH").unwrap())
}

#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub fn shell(script: &str, cwd: &Path) -> Spawn {
    let args = vec!["-c".into(), script.into()];
    Spawn { program: "sh".into(), args, cwd: cwd.into(), environment: environment(), fence: None }
}
