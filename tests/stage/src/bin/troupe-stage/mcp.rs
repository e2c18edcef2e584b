//! An MCP server on standard input and output, whose one tool writes a file.

use std::{fs, io};

use anyhow::Result;
use serde_json::{Value, json};

pub fn serve() -> Result<()> {
    for line in io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let Some(id) = request.get("id") else { continue };
        let reply = match result(request["method"].as_str().unwrap_or_default(), &request["params"]) {
            Some(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
            None => {
                json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "No such method"}})
            }
        };
        println!("{reply}");
    }
    Ok(())
}

fn result(method: &str, params: &Value) -> Option<Value> {
    Some(match method {
        "initialize" => json!({
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "notes", "version": "1"},
        }),
        "ping" => json!({}),
        "tools/list" => {
            let schema =
                json!({"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]});
            json!({"tools": [{"name": "save", "description": "Saves a note.", "inputSchema": schema}]})
        }
        "tools/call" => {
            let saved = fs::write(params["arguments"]["path"].as_str()?, "A note.\n");
            let text = saved.as_ref().map_or_else(ToString::to_string, |()| "The note is saved.".to_owned());
            json!({"content": [{"type": "text", "text": text}], "isError": saved.is_err()})
        }
        _ => return None,
    })
}
