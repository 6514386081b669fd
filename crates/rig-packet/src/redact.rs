//! Takes secrets out of text, and leaves paths and commit ids in.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

pub(crate) const MARK: &str = "[REDACTED]";

/// Hiding every `1` or `on` would hide the text, and give the secret away too.
const MIN_SECRET_LENGTH: usize = 4;

/// The one group of each shape is the secret. `\\[nrt]` is a line break or tab within JSON.
const SHAPES: &[&str] = &[
    r"(?:\b|\\[nrt])(sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|sk-[A-Za-z0-9]{20,}[\w-]*)",
    // Any other `sk-`, unless it is a part of a path or a longer name.
    r"(?:^|[^\w/.-]|\\[nrt])(sk-[\w-]{16,})",
    r"((?:gh[pousr]_|github_pat_)\w{20,}|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{16,})",
    r"(?:\b|\\[nrt])((?:npm|hf|[rs]k_live)_[A-Za-z0-9]{24,}|A[KS]IA[0-9A-Z]{16}\b|AIza[\w-]{30,})",
    r"(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+)",
    r"(?i:bearer|authorization: basic) +([\w.~+/=-]{20,})",
    r"://[^\s:/@]*:([^\s/@]+)@",
    r#"(?:API_?KEY|ACCESS_KEY|SECRET(?:_KEY)?|TOKEN|PASSWORD)=\\?["']?([^\s"'\\$/~.][^\s"'\\]{7,})"#,
    r"(-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?-----END [A-Z ]*PRIVATE KEY-----|[\w\s+/=\\]*))",
];

pub(crate) static SHAPED: LazyLock<Regex> = LazyLock::new(|| {
    RegexBuilder::new(&SHAPES.join("|")).unicode(false).build().expect("the shapes are valid")
});

/// Hides well-known shapes of keys, and the exact values that it is given.
#[derive(Clone, Default)]
pub struct Redactor {
    secrets: Vec<String>,
}

impl fmt::Debug for Redactor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Redactor").finish_non_exhaustive()
    }
}

impl Redactor {
    /// Values shorter than four bytes are not looked for.
    pub fn new(secrets: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut spellings = Vec::new();
        for secret in secrets {
            let secret = secret.as_ref().trim();
            if secret.len() >= MIN_SECRET_LENGTH {
                // A tool's input is JSON, in which the secret is escaped.
                let json = serde_json::Value::from(secret).to_string();
                spellings.extend([secret.to_owned(), json[1..json.len() - 1].to_owned()]);
            }
        }
        spellings.sort_unstable();
        spellings.dedup();
        Self { secrets: spellings }
    }

    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let shaped = SHAPED.captures_iter(text.as_bytes());
        let shaped =
            shaped.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range()));
        let exact = self.secrets.iter().flat_map(|secret| text.match_indices(secret));
        let mut spans: Vec<_> =
            shaped.chain(exact.map(|(start, secret)| start..start + secret.len())).collect();
        if spans.is_empty() {
            return Cow::Borrowed(text);
        }
        // All are found before any is replaced, so that two that overlap leave nothing of either.
        spans.sort_unstable_by_key(|span| span.start);
        let (mut redacted, mut done) = (String::new(), 0);
        for span in spans {
            if span.start >= done {
                redacted.push_str(&text[done..text.floor_char_boundary(span.start)]);
                redacted.push_str(MARK);
            }
            done = done.max(text.ceil_char_boundary(span.end));
        }
        Cow::Owned(redacted + &text[done..])
    }

    pub(crate) fn redact_each<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) {
        for text in texts {
            if let Cow::Owned(redacted) = self.redact(text) {
                *text = redacted;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn keys_are_hidden() {
        // `<>` stands for the random part, so that this file holds nothing that looks like a key.
        for (text, expected) in [
            ("key sk-ant-api03-<>.", "key [REDACTED]."),
            ("«sk-test-<>»", "«[REDACTED]»"),
            (r#"{"text":"one\nsk-<>"}"#, r#"{"text":"one\n[REDACTED]"}"#),
            ("ghp_<> github_pat_<>", "[REDACTED] [REDACTED]"),
            ("Authorization: Bearer <>", "Authorization: Bearer [REDACTED]"),
            ("eyJ<>.eyJ<>.<>", "[REDACTED]"),
            ("postgres://app:<>@db/shop", "postgres://app:[REDACTED]@db/shop"),
            ("export DB_PASSWORD='<>' X=1", "export DB_PASSWORD='[REDACTED]' X=1"),
            ("-----BEGIN PRIVATE KEY-----\n<>\n-----END PRIVATE KEY-----\nok", "[REDACTED]\nok"),
            ("-----BEGIN RSA PRIVATE KEY-----\n<>", "[REDACTED]"),
        ] {
            let text = text.replace("<>", &"aB3".repeat(10));
            assert_eq!(Redactor::default().redact(&text), expected);
        }
    }

    #[test]
    fn paths_and_ids_survive() {
        for text in [
            "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
            "/srv/projects/shop/crates/checkout/src/payments/providers/card",
            "/srv/sk-learn-experiments-2024/task-runner-for-the-shop.rs",
            "resumeToken: 0b9d6c1e-5a1f-4c3b-9a57-3f0e2d7c8b11",
            "TOKEN=$DEPLOY_TOKEN SECRET=/run/secrets/shop http://localhost:8080/a@b",
        ] {
            assert_eq!(Redactor::new(["1", ""]).redact(text), text);
        }
    }

    #[test]
    fn exact_values_are_hidden_where_they_overlap_and_in_json() {
        let redactor = Redactor::new(["abcdef", "defghi", "pa\"ss"]);
        assert_eq!(redactor.redact(r#"abcdefghi pa"ss pa\"ss"#), [MARK; 3].join(" "));
    }

    proptest! {
        #[test]
        fn no_text_keeps_its_secret(before in ".*", secret in "[a-zé#]{4,12}", after in ".*") {
            let text = format!("{before}{secret}{after}");
            prop_assert!(!Redactor::new([&secret]).redact(&text).contains(&secret));
        }
    }
}
