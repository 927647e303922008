//! The tools of an MCP server, offered beside the set's own.

use prompt_runtime::reply::{AnyCall, RuntimeTool};
use rmcp::model::CallToolRequestParams;
use rmcp::{Peer, RoleClient};

use crate::{Result, prompts, run_tool};

pub async fn tools(server: &Peer<RoleClient>) -> Result<Vec<RuntimeTool>> {
    Ok(serde_json::from_value(serde_json::to_value(server.list_all_tools().await?)?)?)
}

pub async fn run(server: &Peer<RoleClient>, call: AnyCall<prompts::tools::Call>) -> Result<String> {
    match call {
        AnyCall::Typed(tool) => Ok(run_tool(&tool)),
        AnyCall::Runtime { name, arguments } => {
            let call = CallToolRequestParams::new(name).with_arguments(serde_json::from_value(arguments)?);
            let content = server.call_tool(call).await?.content;
            Ok(content.iter().filter_map(|block| Some(block.as_text()?.text.as_str())).collect())
        }
    }
}
