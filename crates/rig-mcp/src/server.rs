//! The protocol, on one thread that never blocks.

use std::path::PathBuf;

use rig_api::{Client, Failure};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::call_process::{call_in_new_process, refusal};
use crate::error::McpError;
use crate::tools;

/// Bounds the processes that one agent can start at once. Further calls wait their turn.
const MOST_THREADS: usize = 16;

struct Server {
    client: Client,
    program: PathBuf,
}

/// Serves on stdin and stdout until the agent closes them. `client` is asked only which tools to
/// list. Calls are answered by `program`, the link to the `rig` that is installed.
pub fn serve(client: Client, program: PathBuf) -> Result<(), Failure> {
    let server = Server { client, program };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(MOST_THREADS)
        .enable_all()
        .build()
        .map_err(session_failed)?;
    let result = runtime.block_on(async {
        match server.serve(rmcp::transport::io::stdio_pipes()).await {
            Ok(session) => session.waiting().await.map(drop).map_err(session_failed),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(session_failed(error)),
        }
    });
    // A call that is still running finishes in its own process.
    runtime.shutdown_background();
    Ok(result?)
}

fn session_failed(cause: impl std::error::Error + Send + Sync + 'static) -> McpError {
    McpError::Session(Box::new(cause))
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ErrorData> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|error| ErrorData::internal_error(error.to_string(), None))
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("rig", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let client = self.client.clone();
        off_thread(move || ListToolsResult::with_all_items(tools::list(&client))).await
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let program = self.program.clone();
        let arguments = request.arguments.unwrap_or_default().into();
        let answer = match tools::find(&request.name) {
            Ok(tool) => {
                off_thread(move || call_in_new_process(&program, tool.name, &arguments)).await?
            }
            Err(unknown) => Err(refusal(unknown)),
        };
        let content = |document: serde_json::Value| vec![ContentBlock::text(document.to_string())];
        Ok(match answer {
            Ok(result) => CallToolResult::success(content(result)),
            Err(refusal) => CallToolResult::error(content(refusal)),
        }
        .into())
    }
}
