//! The HTTP server for `/metrics` and `/healthz`.

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use rig_core::Loopback;
use serde_json::json;

use super::registry::Metrics;
use crate::error::Error;

pub(crate) fn listen(Loopback(address): Loopback) -> Result<TcpListener, Error> {
    TcpListener::bind(address).map_err(|source| Error::Listen { address, source })
}

/// Serves from a thread, and returns the address, whose port the system may have chosen.
pub(crate) fn serve(address: Loopback, metrics: Arc<Metrics>) -> Result<SocketAddr, Error> {
    let listener = listen(address)?;
    let start = || {
        listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let address = listener.local_addr()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let routes = Router::new().route("/metrics", get(scrape)).route("/healthz", get(healthz));
        let server = axum::serve(listener, routes.with_state(metrics));
        std::thread::Builder::new().spawn(move || runtime.block_on(server.into_future()))?;
        Ok(address)
    };
    start().map_err(|source| Error::Listen { address: address.0, source })
}

async fn scrape(State(metrics): State<Arc<Metrics>>) -> impl IntoResponse {
    match metrics.encode() {
        Ok(text) => Ok(([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text)),
        Err(error) => Err((StatusCode::INTERNAL_SERVER_ERROR, error.to_string())),
    }
}

/// Leaves out the checks' details, since every user of the machine can ask.
async fn healthz(State(metrics): State<Arc<Metrics>>) -> impl IntoResponse {
    let failed = metrics.failed_checks();
    let status = if failed.is_empty() { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    (status, Json(json!({"healthy": failed.is_empty(), "failed": failed})))
}
