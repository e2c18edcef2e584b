//! Calls the built `troupe` as a script would.

use std::time::Duration;

use serde_json::Value;
use troupe_stage::Stage;

/// Only so that a hang ends as a failure.
pub const PATIENCE: Duration = Duration::from_secs(300);

/// What `troupe --json ARGUMENTS` gave.
#[derive(Debug)]
pub struct Ran {
    pub exit: i32,
    pub json: Value,
    pub stderr: String,
}

pub async fn troupe(stage: &Stage, arguments: &[&str]) -> Ran {
    let running = stage.troupe().arg("--json").args(arguments).kill_on_drop(true).output();
    let output = match tokio::time::timeout(PATIENCE, running).await {
        Ok(output) => output.expect("troupe starts"),
        Err(_) => panic!("`troupe {}` hangs", arguments.join(" ")),
    };
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    let json = serde_json::from_slice(&output.stdout).unwrap_or_else(|error| {
        panic!("`troupe {}` printed no JSON ({error}): {stderr}", arguments.join(" "))
    });
    Ran { exit: output.status.code().unwrap_or(-1), json, stderr }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, exit: i32) -> Value {
        assert_eq!(self.exit, exit, "{:#}\n{}", self.json, self.stderr);
        self.json
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        self.exits(0)
    }

    /// The message of an error with this exit status and code.
    #[track_caller]
    pub fn refused(self, exit: i32, code: &str) -> String {
        let error = &self.exits(exit)["error"];
        assert_eq!(error["code"], code, "{error}");
        text(&error["message"]).to_owned()
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}
