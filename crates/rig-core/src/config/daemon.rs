//! The `[daemon]` section of the config file.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroU32;
use std::str::FromStr;
use std::time::Duration;

use rig_home::{ConfigError, Home};
use serde::Deserialize;

const SNAPSHOT_INTERVAL: Duration = Duration::from_secs(300);

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DaemonConfig {
    pub metrics: Option<Loopback>,
    snapshot_seconds: Option<NonZeroU32>,
}

impl DaemonConfig {
    pub fn read(home: &Home) -> Result<Self, ConfigError> {
        home.config("daemon")
    }

    pub fn snapshot_interval(&self) -> Duration {
        self.snapshot_seconds.map_or(SNAPSHOT_INTERVAL, |it| Duration::from_secs(it.get().into()))
    }
}

/// An address that only this machine can reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "PortOrText")]
pub struct Loopback(pub SocketAddr);

impl FromStr for Loopback {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let port = text.strip_prefix("localhost:").unwrap_or(text).parse::<u16>();
        match port.map(|port| (Ipv4Addr::LOCALHOST, port).into()).or(text.parse::<SocketAddr>()) {
            Ok(address) if address.ip().is_loopback() => Ok(Self(address)),
            Ok(_) => Err(
                "metrics have no login, so they are served on loopback only, as on 127.0.0.1:9464",
            ),
            Err(_) => Err("give a port, or a loopback address such as 127.0.0.1:9464"),
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a port, or a loopback address such as \"127.0.0.1:9464\"")]
enum PortOrText {
    Port(u16),
    Text(String),
}

impl TryFrom<PortOrText> for Loopback {
    type Error = &'static str;

    fn try_from(value: PortOrText) -> Result<Self, Self::Error> {
        match value {
            PortOrText::Port(port) => Ok(Self((Ipv4Addr::LOCALHOST, port).into())),
            PortOrText::Text(text) => text.parse(),
        }
    }
}

impl fmt::Display for Loopback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_is_an_address_for_metrics() {
        for text in ["9464", "localhost:9464", "127.0.0.1:9464"] {
            assert_eq!(text.parse::<Loopback>().unwrap().to_string(), "127.0.0.1:9464");
        }
        assert_eq!(serde_json::from_str::<Loopback>("9464").ok(), "9464".parse().ok());
        assert!("[::1]:9464".parse::<Loopback>().is_ok());
        for text in ["0.0.0.0:9464", "[::]:9464", "192.0.2.1:9464", ":9464", "host:9464", ""] {
            assert!(text.parse::<Loopback>().is_err(), "{text}");
        }
    }
}
