//! Each example runs a tool loop against a scripted server on loopback.

#[expect(dead_code)]
#[path = "../../../tests/loopback/mod.rs"]
mod loopback;
mod with_async_openai;
mod with_rig;
mod with_rmcp;

use serde_json::json;

mod prompts {
    prompt_runtime::prompts!("prompts");
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn run_tool(tool: &prompts::tools::Call) -> String {
    let prompts::tools::Call::ReadFile(read) = tool;
    format!("{} says 8080", read.path)
}

/// A model that reads one file, and then answers.
fn model() -> loopback::Server {
    let call = json!({"id": "c1", "type": "function", "function": {"name": "read_file", "arguments": "{\"path\": \"a\"}"}});
    let messages = [json!({"tool_calls": [call]}), json!({"content": "{\"answer\": \"8080\"}"})];
    loopback::Server::start(
        messages
            .map(|message| json!({"choices": [{"message": message, "finish_reason": "stop"}]}).to_string())
            .into(),
    )
}

fn assert_looped(model: &loopback::Server, answer: Result<String>) {
    assert_eq!(answer.unwrap(), "8080");
    assert_eq!(model.bodies()[1]["messages"][2]["content"], "a says 8080");
}

#[tokio::test]
async fn through_async_openai() {
    let model = model();
    let config = async_openai::config::OpenAIConfig::new()
        .with_api_base(model.url.trim_end_matches('/'))
        .with_api_key("none");
    assert_looped(
        &model,
        with_async_openai::answer(&async_openai::Client::with_config(config), "Which port?").await,
    );
}

#[tokio::test]
async fn through_rig() {
    let model = model();
    let client = rig_core::providers::openai::Client::builder()
        .api_key("none")
        .base_url(model.url.trim_end_matches('/'))
        .build()
        .unwrap();
    assert_looped(&model, with_rig::answer(&client, "Which port?").await);
}

#[tokio::test]
async fn with_tools_from_an_mcp_server() {
    use rmcp::ServiceExt as _;
    use rmcp::model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
        PaginatedRequestParams, Tool,
    };
    use rmcp::service::{RequestContext, RoleServer};

    struct Search;
    impl rmcp::ServerHandler for Search {
        async fn list_tools(
            &self,
            _: Option<PaginatedRequestParams>,
            _: RequestContext<RoleServer>,
        ) -> std::result::Result<ListToolsResult, rmcp::ErrorData> {
            let schema = json!({"type": "object", "properties": {"q": {"type": "string"}}})
                .as_object()
                .unwrap()
                .clone();
            Ok(ListToolsResult::with_all_items(vec![Tool::new("search", "Searches.", schema)]))
        }

        async fn call_tool(
            &self,
            call: CallToolRequestParams,
            _: RequestContext<RoleServer>,
        ) -> std::result::Result<CallToolResponse, rmcp::ErrorData> {
            Ok(CallToolResult::success(vec![ContentBlock::text(format!(
                "found {}",
                call.arguments.unwrap()["q"]
            ))])
            .into())
        }
    }

    let (ours, theirs) = tokio::io::duplex(4096);
    let (_server, client) = tokio::join!(Search.serve(theirs), ().serve(ours));
    let client = client.unwrap();
    let request = prompts::Help { question: "Which port?" }
        .request()
        .runtime_tools(with_rmcp::tools(&client).await.unwrap());
    assert!(request.body(prompt_runtime::Api::Anthropic).unwrap().contains("Searches."));
    let output =
        with_rmcp::run(&client, request.parse_call("search", "{\"q\": \"port\"}").unwrap()).await.unwrap();
    assert_eq!(output, "found \"port\"");
}
