//! In a debug build, every request and reply is written as JSON and read back on its way. All
//! end-to-end tests then also show that the API loses nothing when it is serialized.

use rig_api::{Caller, Failure, Monitor, Reply, Request, Service};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) struct ThroughJson<S>(pub S);

impl<S: Service> Service for ThroughJson<S> {
    fn handle(
        &self,
        caller: &Caller,
        request: Request,
        monitor: Monitor<'_>,
    ) -> Result<Reply, Failure> {
        round_trip(&self.0.handle(&round_trip(caller)?, round_trip(&request)?, monitor))?
    }
}

fn round_trip<T: Serialize + DeserializeOwned>(value: &T) -> Result<T, Failure> {
    serde_json::to_vec(value).and_then(|json| serde_json::from_slice(&json)).map_err(|error| {
        Failure::new(
            "not_serializable",
            format!("a {} does not survive JSON: {error}", std::any::type_name::<T>()),
            "This is a fault in rig. Please report it.",
        )
    })
}
