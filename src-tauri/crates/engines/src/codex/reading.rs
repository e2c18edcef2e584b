//! Tools with which a Codex that has no shell can still read the project.
//!
//! Each call is one run of the ripgrep that comes with Codex. The model chooses only a path and a pattern,
//! which can never be taken for an option, and no shell is involved.

use std::path::{Component, Path};

use serde_json::{Value, json};
use troupe_protocol::{Tool, ToolKind};

use crate::json::Lenient;
use crate::machine::running_tool;

pub const CALL: &str = "item/tool/call";
pub const EXECUTE: &str = "command/exec";

const READ: &str = "read_file";
const LIST: &str = "list_files";
const SEARCH: &str = "search_files";
const PAGE_LINES: usize = 400;
const LARGEST_OUTPUT: usize = 8 << 20;

/// A call that waits for ripgrep.
pub struct Call {
    request: Value,
    skipped_lines: usize,
}

pub fn declarations() -> Value {
    let declare = |name: &str, description: &str, required: &[&str]| {
        let mut properties = json!({
            "path": { "type": "string", "description": "Inside the working folder, which is the default." },
            "from_line": { "type": "integer", "description": "The first line of the result to give, from 1." },
        });
        if name == SEARCH {
            properties["pattern"] = json!({ "type": "string", "description": "A regular expression." });
        }
        let schema = json!({ "type": "object", "properties": properties, "required": required });
        json!({ "type": "function", "name": name, "description": description, "inputSchema": schema })
    };
    json!([
        declare(READ, "Reads a text file, with line numbers.", &["path"]),
        declare(LIST, "Lists the files under a folder, less those that git ignores.", &[]),
        declare(SEARCH, "Finds the lines that match a pattern, in a file or under a folder.", &["pattern"]),
    ])
}

/// Any tool that was declared to Codex by a client.
pub fn describe(name: &str, arguments: &Value) -> Tool {
    let (kind, subject) = match name {
        READ => (ToolKind::Read, "path"),
        LIST => (ToolKind::Search, "path"),
        SEARCH => (ToolKind::Search, "pattern"),
        _ => (ToolKind::Other, ""),
    };
    running_tool(kind, name, arguments[subject].text(), arguments.clone())
}

impl Call {
    pub fn new(request: &Value, params: &Value) -> Self {
        let skipped_lines = params["arguments"]["from_line"].count().saturating_sub(1) as usize;
        Self { request: request.clone(), skipped_lines }
    }

    pub fn finished(&self, run: &Value) -> Value {
        let output = run["stdout"].text();
        // Status 1 only means that nothing matched.
        if output.is_empty() && !matches!(run["exitCode"].as_i64(), Some(0 | 1)) {
            return self.refused(run["stderr"].text());
        }

        let mut lines = output.lines().skip(self.skipped_lines);
        let mut page = lines.by_ref().take(PAGE_LINES).collect::<Vec<_>>().join("\n");
        if lines.next().is_some() {
            page += &format!("\n[More follows, with from_line {}.]", self.skipped_lines + PAGE_LINES + 1);
        } else if output.len() >= LARGEST_OUTPUT {
            page += "\n[The rest is cut off.]";
        }
        self.reply(true, &page)
    }

    pub fn refused(&self, why: &str) -> Value {
        self.reply(false, why)
    }

    fn reply(&self, success: bool, text: &str) -> Value {
        let content = json!([{ "type": "inputText", "text": text }]);
        json!({ "id": self.request, "result": { "success": success, "contentItems": content } })
    }
}

/// The parameters of [`EXECUTE`] for a call, or why it is refused.
pub fn execution(params: &Value, workdir: &Path) -> Result<Value, &'static str> {
    let arguments = &params["arguments"];
    let path = workdir.join(arguments["path"].text());
    let inside = (path.strip_prefix(workdir).ok())
        .filter(|inside| inside.components().all(|part| matches!(part, Component::Normal(_))))
        .ok_or("Only paths inside the working folder can be read.")?;

    let search = format!("--regexp={}", arguments["pattern"].text());
    let mode: &[&str] = match params["tool"].text() {
        READ => &["--regexp=", "--max-depth=0"],
        LIST => &["--files"],
        SEARCH => &[&search],
        _ => return Err("Troupe has no such tool."),
    };
    let common = ["rg", "--no-config", "--hidden", "--glob=!.git", "--sort=path", "--line-number"];
    let long_lines = ["--max-columns=2000", "--max-columns-preview"];
    let target = Path::new(".").join(inside).to_string_lossy().into_owned();
    let command = [&common[..], &long_lines, mode, &["--", &target]].concat();

    Ok(json!({
        "command": command,
        "cwd": workdir.to_string_lossy(),
        // Where the fence cannot be had, Codex's sandbox mostly cannot either.
        "sandboxPolicy": { "type": "externalSandbox" },
        "outputBytesCap": LARGEST_OUTPUT,
        "timeoutMs": 60_000,
    }))
}
