//! The MCP server.

pub mod connections;
mod envelope;
mod http;
mod ordered;
mod prompts;
mod stdio;
mod threads;
mod token;
mod tools;

use std::io;
use std::sync::Arc;

use prompt_core::catalog::contents;
use prompt_core::program::{Program, Variant};
use prompt_core::{Catalog, limits};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest, CustomResult,
    ErrorCode, GetPromptRequestParams, GetPromptResponse, Implementation, ListPromptsResult, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt as _};

pub use self::http::HttpOptions;
pub use self::token::Token;
use crate::Engine;

/// Room for the largest snapshot, with its escapes and its envelope.
const MOST_REQUEST_BYTES: usize = limits::FILE_BYTES * 2;
/// The requests that are worked on at once. Checking a schema can take 80 times a snapshot's size.
const MOST_WORK_BYTES: usize = 1 << 20;

/// Serves an engine's tools, and a set's prompts, to MCP clients. It logs through `tracing`.
///
/// The `serve_…` methods block, and bring their own async runtime. From async code, call them
/// through `spawn_blocking` or a thread.
///
/// ```no_run
/// # mod prompts { prompt_runtime::prompts!("../../prompt-runtime/prompts"); }
/// use prompt_runtime::workflow::{Engine, FileStore, Server};
///
/// let engine = Engine::new(prompts::workflows(), FileStore::new(".promptc/state"));
/// Server::new(engine).with_prompts(&prompts::catalog())?.serve_stdio()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Server(Handler);

#[derive(Clone, Debug)]
struct Handler {
    engine: Arc<Engine>,
    prompts: Arc<[Program]>,
    variant: Variant,
}

impl Server {
    /// A server with the workflow tools, and no prompts.
    pub fn new(engine: Engine) -> Self {
        Self(Handler { engine: Arc::new(engine), prompts: Arc::new([]), variant: Variant::default() })
    }

    /// Also offers each of `catalog`'s prompts, in the edition and model that it has chosen.
    pub fn with_prompts(self, catalog: &Catalog) -> Result<Self, prompt_core::Error> {
        let (variant, prompts) =
            (contents::variant(catalog)?, contents::programs(catalog).cloned().collect());
        Ok(Self(Handler { variant, prompts, ..self.0 }))
    }

    /// Also offers `programs`, which `promptc` has compiled.
    #[cfg(feature = "tools")]
    #[must_use]
    pub fn with_programs(self, programs: Vec<Program>) -> Self {
        Self(Handler { prompts: programs.into(), ..self.0 })
    }

    /// Serves one client on standard input and output, until it disconnects. SIGTERM lets its calls finish.
    pub fn serve_stdio(self) -> io::Result<()> {
        block_on(async {
            match self.0.serve(stdio::Stdio::open()?).await {
                Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
                Err(rmcp::service::ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(cause) => Err(io::Error::other(cause)),
            }
        })
    }

    /// Serves streamable HTTP at `/mcp`, and `/health`. SIGTERM lets the calls in flight finish, and then this returns.
    pub fn serve_http(self, http: HttpOptions) -> io::Result<()> {
        block_on(http.serve(self.0))
    }
}

/// It listens from now, and not from when it is first awaited.
fn shutdown_signal() -> io::Result<impl Future<Output = ()> + Send> {
    #[cfg(unix)]
    let mut signal = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    Ok(async move {
        #[cfg(unix)]
        signal.recv().await;
        #[cfg(not(unix))]
        std::future::pending::<()>().await;
    })
}

fn block_on(work: impl Future<Output = io::Result<()>>) -> io::Result<()> {
    const STORE_THREADS: usize = 32;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(STORE_THREADS)
        .build()?;
    let result = runtime.block_on(work);
    // A write to standard output cannot be cancelled, and waiting for it could last for ever.
    runtime.shutdown_background();
    result
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_prompts().build())
            .with_server_info(Implementation::new("promptc", env!("CARGO_PKG_VERSION")))
            .with_instructions("Start a workflow with think_plan. Carry out each instruction and report its result with think_next, until done is true.")
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (engine, name) = (self.engine.clone(), request.name.clone());
        let arguments = request.arguments.unwrap_or_default();
        let size = arguments.values().filter_map(serde_json::Value::as_str).map(str::len).sum();
        let call = move || tools::call(&engine, &request.name, arguments);
        // A store that is stuck takes up threads, and must not keep the other tools waiting.
        let outcome = if tools::uses_store(&name) { threads::run(size, call).await } else { Ok(call()) };
        match outcome.map_err(|cause| ErrorData::internal_error(cause.to_string(), None))? {
            Some(Ok(json)) => {
                // The transport fills in the structured content, from the text.
                let mut result = CallToolResult::success(vec![ContentBlock::text(json)]);
                result.structured_content = Some(serde_json::json!({}));
                Ok(result.into())
            }
            Some(Err(message)) => {
                tracing::warn!(tool = ?name, cause = message, "refused");
                Ok(CallToolResult::error(vec![ContentBlock::text(message)]).into())
            }
            None => Err(ErrorData::invalid_params(format!("unknown tool `{name}`"), None)),
        }
    }

    /// The SDK takes a request for a custom one when its parameters do not fit.
    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        let method = request.method;
        Err(match method.as_str() {
            "initialize" | "ping" | "tools/list" | "tools/call" | "prompts/list" | "prompts/get" => {
                ErrorData::invalid_params(format!("these are not the parameters of `{method}`"), None)
            }
            _ => ErrorData::new(ErrorCode::METHOD_NOT_FOUND, format!("there is no method `{method}`"), None),
        })
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(self.prompts.iter().map(prompts::describe).collect()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let result = prompts::render(
            &self.prompts,
            self.variant,
            &request.name,
            &request.arguments.unwrap_or_default(),
        );
        result.map(Into::into).map_err(|cause| ErrorData::invalid_params(cause.to_string(), None))
    }
}
