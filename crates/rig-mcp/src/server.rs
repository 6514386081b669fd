//! The protocol, on one thread that never blocks.

use rig_home::Home;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::caller::Caller;
use crate::relay::{refusal, relay};
use crate::{McpError, tools};

/// Bounds the processes that one agent can start at once. Further calls wait their turn.
const MOST_THREADS: usize = 16;

#[derive(Clone)]
struct Server {
    home: Home,
    own_seat: Option<String>,
}

/// Serves on stdin and stdout until the client goes. `own_seat` is `RIG_SEAT`.
pub fn serve(home: Home, own_seat: Option<&str>) -> Result<(), McpError> {
    let server = Server { home, own_seat: own_seat.map(str::to_owned) };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(MOST_THREADS)
        .enable_all()
        .build()
        .map_err(session_failed)?;
    let ending = runtime.block_on(async {
        match server.serve(rmcp::transport::io::stdio_pipes()).await {
            Ok(session) => session.waiting().await.map(drop).map_err(session_failed),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(session_failed(error)),
        }
    });
    // A call that is still running finishes in its own process.
    runtime.shutdown_background();
    ending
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
        let Self { home, own_seat } = self.clone();
        off_thread(move || {
            // If the database cannot be read, the common tools are listed, and a call says why.
            let grant = Caller::new(home, own_seat.as_deref()).and_then(|it| it.manages_seats());
            ListToolsResult::with_all_items(tools::offered(grant.unwrap_or(false)))
        })
        .await
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (home, arguments) = (self.home.clone(), request.arguments.unwrap_or_default().into());
        let answer = match tools::named(&request.name) {
            Ok(tool) => off_thread(move || relay(&home, tool.name, &arguments)).await?,
            Err(unknown) => Err(refusal(&unknown)),
        };
        let content = |document: serde_json::Value| vec![ContentBlock::text(document.to_string())];
        Ok(match answer {
            Ok(result) => CallToolResult::success(content(result)),
            Err(refusal) => CallToolResult::error(content(refusal)),
        }
        .into())
    }
}
