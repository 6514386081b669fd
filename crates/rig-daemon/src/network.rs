//! The variables that say how to reach the network, and the proxy that they give an address.

use hyper_util::client::proxy::matcher::Matcher;
use rig_model::Env;
use ureq::Proxy;
use ureq::http::Uri;

/// Has the variable's name only, since its value may hold a password.
#[derive(Debug, thiserror::Error)]
#[error(
    "{0} is not a proxy's address, such as http://HOST:PORT; set it, and start or install the daemon anew"
)]
pub(crate) struct BadProxy(&'static str);

const FOR_HTTPS: [&str; 2] = ["https_proxy", "HTTPS_PROXY"];
const FOR_HTTP: [&str; 2] = ["http_proxy", "HTTP_PROXY"];
const FOR_ALL: [&str; 2] = ["all_proxy", "ALL_PROXY"];
const EXCEPTIONS: [&str; 2] = ["no_proxy", "NO_PROXY"];
/// `rig` reads the first two. The others are for the programs of an alert's `command`.
pub(crate) const CERTIFICATE_VARIABLES: [&str; 5] = [
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "CURL_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "REQUESTS_CA_BUNDLE",
];

pub(crate) fn proxy_variables() -> impl Iterator<Item = &'static str> {
    [FOR_HTTPS, FOR_HTTP, FOR_ALL, EXCEPTIONS].into_iter().flatten()
}

/// The order is curl's, and then the other scheme's proxy, so that none that is set is passed by.
/// ureq's own choice puts `ALL_PROXY` first, and goes direct if it cannot read a value.
pub(crate) fn proxy_for(env: &Env, uri: &Uri) -> Result<Option<Proxy>, BadProxy> {
    let order = match uri.scheme_str() {
        Some("http") => [FOR_HTTP, FOR_ALL, FOR_HTTPS],
        _ => [FOR_HTTPS, FOR_ALL, FOR_HTTP],
    };
    let chosen = order.into_iter().flatten().find_map(|name| Some((name, env.get(name)?)));
    let Some((name, value)) = chosen.filter(|_| !is_exempt(env, uri)) else { return Ok(None) };
    Proxy::new(value.trim()).map(Some).map_err(|_| BadProxy(name))
}

fn is_exempt(env: &Env, uri: &Uri) -> bool {
    let listed = EXCEPTIONS.iter().find_map(|name| env.get(name)).unwrap_or_default();
    // To a proxy, these would mean its own machine.
    let exceptions = format!("localhost,127.0.0.1,::1,{listed}");
    // The matcher applies `*` to names only, and says nothing unless it is given some proxy.
    listed.trim() == "*"
        || Matcher::builder().all("any").no(exceptions).build().intercept(uri).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The host of the proxy, `direct`, or the error.
    fn route(variables: &str, url: &str) -> String {
        let pairs = variables.split(';').filter_map(|pair| pair.split_once('='));
        let env = Env(pairs.map(|(name, value)| (name.into(), value.into())).collect());
        match proxy_for(&env, &url.parse().unwrap()) {
            Ok(proxy) => proxy.map_or("direct".into(), |proxy| proxy.host().to_owned()),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn the_most_specific_variable_that_is_set_decides() {
        let all = "ALL_PROXY=socks5://all;HTTPS_PROXY=secure:3128;HTTP_PROXY=http://plain";
        for (variables, url, expected) in [
            ("", "https://a.test", "direct"),
            (all, "https://a.test", "secure"),
            (all, "http://a.test", "plain"),
            (all, "http://localhost:80", "direct"),
            (all, "http://[::1]:80", "direct"),
            ("https_proxy=lower;HTTPS_PROXY=upper", "https://a.test", "lower"),
            ("https_proxy=;ALL_PROXY=socks5h://all;HTTP_PROXY=plain", "https://a.test", "all"),
            ("HTTP_PROXY=plain", "https://a.test", "plain"),
        ] {
            assert_eq!(route(variables, url), expected, "{variables} {url}");
        }
    }

    #[test]
    fn exceptions_are_domains_addresses_and_networks() {
        for (listed, host, expected) in [
            ("b.test, a.test", "a.test", "direct"),
            ("a.test", "hooks.a.test", "direct"),
            ("a.test", "nota.test", "proxy"),
            ("192.0.2.0/25", "192.0.2.7", "direct"),
            ("192.0.2.0/25", "192.0.2.200", "proxy"),
            ("*", "192.0.2.7", "direct"),
        ] {
            let variables = format!("HTTPS_PROXY=proxy;NO_PROXY={listed}");
            assert_eq!(route(&variables, &format!("https://{host}")), expected, "{listed} {host}");
        }
    }

    #[test]
    fn a_value_that_cannot_be_read_is_named_and_not_passed_over() {
        for value in ["http://me:pass word@proxy", "ftp://proxy", "/path", "sealed://00"] {
            let said = route(&format!("HTTPS_PROXY={value};ALL_PROXY=all"), "https://a.test");
            assert!(said.starts_with("HTTPS_PROXY is not") && !said.contains(value), "{said}");
        }
    }
}
