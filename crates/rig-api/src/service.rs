//! The one way in: a caller and a request go in, and a reply or a failure comes out.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rig_model::{Address, CheckName, OutcomeKind};
use serde::{Deserialize, Serialize};

use crate::caller::Caller;
use crate::failure::Failure;
use crate::request::{Call, Reply, Request};

/// Whatever answers requests.
pub trait Service: Send + Sync {
    fn handle(
        &self,
        caller: &Caller,
        request: Request,
        monitor: Monitor<'_>,
    ) -> Result<Reply, Failure>;
}

/// How a front end follows a slow request.
#[derive(Clone, Copy)]
pub struct Monitor<'a> {
    /// Hears how far each seat of an attempt has got.
    pub on_progress: &'a dyn Fn(&Address, SeatProgress),
    /// Once this is set, a drill ends its runtimes and removes its copies.
    pub is_interrupted: &'a AtomicBool,
}

impl Default for Monitor<'_> {
    fn default() -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self { on_progress: &|_, _| (), is_interrupted: &NEVER }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum SeatProgress {
    Checking,
    Launching,
    /// It is launched, and this check has yet to pass.
    Awaiting(CheckName),
    Settled(OutcomeKind),
}

/// A front end's handle on a service. It always calls as the same caller.
#[derive(Clone)]
pub struct Client {
    service: Arc<dyn Service>,
    caller: Caller,
}

impl Client {
    pub fn new(service: impl Service + 'static, caller: Caller) -> Self {
        Self { service: Arc::new(service), caller }
    }

    pub fn call<C: Call>(&self, request: C) -> Result<C::Output, Failure> {
        self.call_with(request, Monitor::default())
    }

    pub fn call_with<C: Call>(
        &self,
        request: C,
        monitor: Monitor<'_>,
    ) -> Result<C::Output, Failure> {
        let reply = self.service.handle(&self.caller, request.into(), monitor)?;
        C::output(reply).ok_or_else(|| {
            Failure::new(
                "wrong_reply",
                "the reply is to another kind of request",
                "This is a fault in rig. Please report it.",
            )
        })
    }
}
