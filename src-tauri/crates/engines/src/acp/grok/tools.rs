//! Grok's tools by their own names and kinds, which come before the protocol's and say more.

use std::path::Path;

use troupe_protocol::{Tool, ToolKind};

use crate::acp::calls::Call;
use crate::json::Lenient;

pub const SPAWN: &str = "spawn_subagent";

pub fn name_of(call: &Call) -> &str {
    call.meta["x.ai/tool"]["name"].filled().unwrap_or(&call.title)
}

pub fn describe(call: &Call, workdir: &Path) -> Option<Tool> {
    let name = name_of(call);
    let kind = match (name, call.meta["x.ai/tool"]["kind"].text()) {
        ("todo_write" | "ask_user_question" | "exit_plan_mode", _) => return None,
        // A rule for the dispatcher would allow every MCP tool.
        ("use_tool", _) => {
            let name = call.input["tool_name"].filled().unwrap_or(name);
            return Some(Tool { subject: name.into(), ..call.tool_as(ToolKind::Other, name, workdir) });
        }
        (SPAWN, _) => ToolKind::Agent,
        ("monitor", _) | (_, "execute") => ToolKind::Command,
        (_, "edit" | "write") => ToolKind::Edit,
        (_, "read") => ToolKind::Read,
        _ => call.tool(workdir).kind,
    };
    Some(call.tool_as(kind, name, workdir))
}
