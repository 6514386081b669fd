//! `/metrics` and `/healthz`, answered from memory: a scrape asks neither tmux nor the database.

mod figures;

use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use rig_core::Loopback;
use serde_json::json;

use self::figures::Figures;
use crate::error::Error;

pub(crate) use self::figures::Gauges;

/// What the daemon's threads show to each other.
#[derive(Default)]
pub(crate) struct Board(Mutex<Figures>);

impl Board {
    pub(crate) fn figures(&self) -> MutexGuard<'_, Figures> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) fn listen(Loopback(address): Loopback) -> Result<TcpListener, Error> {
    TcpListener::bind(address).map_err(|source| Error::Listen { address, source })
}

/// Serves from a thread, and gives the address, whose port the system may have chosen.
pub(crate) fn serve(address: Loopback, board: Arc<Board>) -> Result<SocketAddr, Error> {
    let listener = listen(address)?;
    let start = || {
        listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let address = listener.local_addr()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let routes = Router::new().route("/metrics", get(metrics)).route("/healthz", get(healthz));
        let server = axum::serve(listener, routes.with_state(board));
        std::thread::Builder::new().spawn(move || runtime.block_on(server.into_future()))?;
        Ok(address)
    };
    start().map_err(|source| Error::Listen { address: address.0, source })
}

async fn metrics(State(board): State<Arc<Board>>) -> impl IntoResponse {
    ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], board.figures().exposition())
}

/// Without the checks' details, since every user of the machine can ask.
async fn healthz(State(board): State<Arc<Board>>) -> impl IntoResponse {
    let failed = board.figures().failures();
    let status = if failed.is_empty() { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    (status, Json(json!({"healthy": failed.is_empty(), "failed": failed})))
}
