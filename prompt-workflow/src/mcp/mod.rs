//! The MCP server.

mod http;
mod prompts;
mod stdio;
mod tools;

use std::io;
use std::sync::Arc;

use prompt_core::program::{Program, Variant};
use prompt_core::{Catalog, limits};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams,
    GetPromptResponse, Implementation, ListPromptsResult, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt as _};

pub use self::http::HttpOptions;
use crate::Engine;

/// Room for the largest snapshot, with its escapes and its envelope.
const MOST_REQUEST_BYTES: usize = limits::FILE_BYTES * 2;

/// Serves an engine's tools, and a set's prompts, to MCP clients. It logs through `tracing`.
///
/// The `serve_…` methods block, and bring their own async runtime. From async code, call them
/// through `spawn_blocking` or a thread.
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
        Ok(Self(Handler {
            variant: catalog.variant()?,
            ..self.with_programs(catalog.programs().cloned().collect()).0
        }))
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_programs(self, programs: Vec<Program>) -> Self {
        Self(Handler { prompts: programs.into(), ..self.0 })
    }

    /// Serves one client on standard input and output, until it disconnects.
    pub fn serve_stdio(self) -> io::Result<()> {
        block_on(async {
            match self.0.serve(stdio::Stdio::open()?).await {
                Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
                Err(rmcp::service::ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(cause) => Err(io::Error::other(cause)),
            }
        })
    }

    /// Serves streamable HTTP at `/mcp`, until the process ends.
    pub fn serve_http(self, http: HttpOptions) -> io::Result<()> {
        block_on(http.serve(self.0))
    }
}

fn block_on(work: impl Future<Output = io::Result<()>>) -> io::Result<()> {
    const STORE_THREADS: usize = 16;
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
        let call = tokio::task::spawn_blocking(move || {
            tools::call(&engine, &request.name, request.arguments.unwrap_or_default())
        });
        match call.await.map_err(|cause| ErrorData::internal_error(cause.to_string(), None))? {
            Some(Ok(result)) => Ok(CallToolResult::structured(result).into()),
            Some(Err(message)) => {
                tracing::warn!(tool = %name, message, "refused");
                Ok(CallToolResult::error(vec![ContentBlock::text(message)]).into())
            }
            None => Err(ErrorData::invalid_params(format!("unknown tool `{name}`"), None)),
        }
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
