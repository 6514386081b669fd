//! What the stub has been sent, for another thread to wait on.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::Request;

#[derive(Debug)]
pub struct Exchange {
    /// Its index among all exchanges, from 0.
    pub number: usize,
    pub request: Request,
    /// The text that ends the turn. `None` when the answer is a tool call or an error.
    pub reply: Option<String>,
}

#[derive(Default)]
pub(crate) struct ExchangeLog {
    exchanges: Mutex<Vec<Arc<Exchange>>>,
    grown: Condvar,
}

impl ExchangeLog {
    /// `make` is given the exchange's number.
    pub(crate) fn record(&self, make: impl FnOnce(usize) -> Exchange) -> Arc<Exchange> {
        let mut exchanges = self.exchanges();
        let exchange = Arc::new(make(exchanges.len()));
        exchanges.push(Arc::clone(&exchange));
        self.grown.notify_all();
        exchange
    }

    pub(crate) fn wait_for(
        &self,
        timeout: Duration,
        wanted: impl Fn(&Exchange) -> bool,
    ) -> Option<Arc<Exchange>> {
        let mut found = None;
        drop(self.grown.wait_timeout_while(self.exchanges(), timeout, |exchanges| {
            found = exchanges.iter().find(|exchange| wanted(exchange)).cloned();
            found.is_none()
        }));
        found
    }

    pub(crate) fn exchanges(&self) -> MutexGuard<'_, Vec<Arc<Exchange>>> {
        self.exchanges.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
