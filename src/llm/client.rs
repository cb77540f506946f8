//! Speaks OpenAI's chat completions protocol: one request at a time.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde_json::json;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use super::redaction::Redaction;
use super::response::{Response, interpret};
use super::{Message, Settings};
use crate::{Error, Result};

const MAX_BODY_BYTES: u64 = 4 << 20;
const PROXY_VARIABLES: [&str; 3] = ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY"];

#[derive(Clone)]
pub(super) struct Client {
    agent: ureq::Agent,
    url: Uri,
    settings: Settings,
    redaction: Redaction,
    /// Some hosted models refuse `max_tokens` and `temperature`.
    pub is_strict: bool,
    /// The model has shown that it thinks before it answers, which counts toward a reply's limit.
    pub is_reasoning: bool,
}

impl Client {
    pub fn new(settings: &Settings) -> Result<Self> {
        let usage = |why: &str| Error::Usage(why.into());
        let base = &settings.base_url.0;
        if base.is_empty() || settings.model.is_empty() {
            return Err(usage(
                "--llm needs an endpoint and a model\n  set LLM_BASE_URL and LLM_MODEL, or base_url and model under [llm] in the configuration",
            ));
        }
        let (path, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        let path = path
            .trim_end_matches('/')
            .trim_end_matches("/chat/completions");
        let url = format!("{path}/chat/completions{query}")
            .parse::<Uri>()
            .ok();
        let url = url.filter(|url| {
            matches!(url.scheme_str(), Some("http" | "https"))
                && url.host().is_some_and(|it| !it.is_empty())
        });
        let url = url.ok_or_else(|| usage("the model's base URL is not an http or https address\n  for example: LLM_BASE_URL=http://127.0.0.1:8080/v1"))?;
        if !settings.api_key.0.bytes().all(|it| it.is_ascii_graphic()) {
            return Err(usage(
                "the model's API key holds a space or a character outside ASCII",
            ));
        }
        #[allow(
            deprecated,
            reason = "ring has no post-quantum exchange, but builds with only a C compiler"
        )]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(provider));
        let host = url.host().unwrap_or_default();
        let is_local = host == "localhost"
            || host
                .trim_matches(['[', ']'])
                .parse()
                .is_ok_and(|it: std::net::IpAddr| it.is_loopback());
        // A redirect would send the subject's source somewhere that the user did not name.
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(if is_local { None } else { proxy()? })
            .timeout_global(Some(Duration::from_secs_f64(settings.timeout_seconds)))
            .user_agent(concat!("testsmith/", env!("CARGO_PKG_VERSION")))
            .tls_config(tls.build());
        Ok(Self {
            agent: config.build().into(),
            settings: settings.clone(),
            redaction: Redaction::of_this_user(settings),
            is_strict: false,
            is_reasoning: false,
            url,
        })
    }

    /// A server may quote a secret back, and a source or an error message may hold one.
    pub fn redact(&self, text: &str) -> String {
        self.redaction.apply(text)
    }

    pub fn send(&self, messages: &[Message], reply_tokens: usize) -> Response {
        let mut body = json!({ "model": self.settings.model, "messages": messages });
        if self.is_strict {
            body["max_completion_tokens"] = reply_tokens.into();
        } else {
            body["max_tokens"] = reply_tokens.into();
            body["temperature"] = self.settings.temperature.into();
        }
        let mut request = self.agent.post(&self.url).content_type("application/json");
        if !self.settings.api_key.0.is_empty() {
            request = request.header(
                "Authorization",
                format!("Bearer {}", self.settings.api_key.0),
            );
        }
        let received = request.send(body.to_string()).and_then(|mut response| {
            let wait = response
                .headers()
                .get("Retry-After")
                .and_then(|it| retry_after(it.to_str().ok()?, SystemTime::now()));
            let bytes = response
                .body_mut()
                .with_config()
                .limit(MAX_BODY_BYTES)
                .read_to_vec()?;
            Ok((response.status().as_u16(), wait, bytes))
        });
        match received {
            Ok((status, wait, bytes)) => {
                interpret(status, wait, &self.redact(&String::from_utf8_lossy(&bytes)))
            }
            Err(ureq::Error::Timeout(_)) => Response::TimedOut(format!(
                "it did not answer within {} s",
                self.settings.timeout_seconds
            )),
            // The second is how a certificate is rejected.
            Err(ureq::Error::Io(error))
                if !matches!(
                    error.kind(),
                    ErrorKind::ConnectionRefused | ErrorKind::InvalidData
                ) =>
            {
                Response::Busy(self.redact(&error.to_string()), None)
            }
            Err(error) => Response::Failed(self.redact(&error.to_string())),
        }
    }
}

/// A proxy that cannot be used must not be passed by, since the request holds the user's source.
fn proxy() -> Result<Option<ureq::Proxy>> {
    for name in PROXY_VARIABLES
        .iter()
        .flat_map(|it| [it.to_string(), it.to_lowercase()])
    {
        if std::env::var(&name).is_ok_and(|it| !it.is_empty() && ureq::Proxy::new(&it).is_err()) {
            return Err(Error::Usage(format!(
                "{name} is not the address of an HTTP or SOCKS proxy\n  for example: {name}=socks5h://127.0.0.1:1080"
            )));
        }
    }
    Ok(ureq::Proxy::try_from_env())
}

/// The header gives seconds or a date (RFC 9110, 10.2.3).
fn retry_after(header: &str, now: SystemTime) -> Option<Duration> {
    match header.trim().parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => Some(
            httpdate::parse_http_date(header.trim())
                .ok()?
                .duration_since(now)
                .unwrap_or_default(),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = httpdate::parse_http_date("Tue, 03 Mar 2026 10:00:00 GMT").unwrap();
        let seconds = |header| retry_after(header, now).map(|it| it.as_secs());

        assert_eq!(seconds(" 7"), Some(7));
        assert_eq!(seconds("Tue, 03 Mar 2026 10:00:42 GMT"), Some(42));
        assert_eq!(seconds("Tue, 03 Mar 2026 09:00:00 GMT"), Some(0));
        assert_eq!([seconds("-1"), seconds("soon")], [None, None]);
    }

    #[test]
    fn a_base_url_keeps_its_query_and_needs_a_scheme() {
        let url = |base: &str| {
            let settings = toml::from_str(&format!("model = 'm'\nbase_url = '{base}'")).unwrap();
            Client::new(&settings).map(|it| it.url.to_string()).ok()
        };

        assert_eq!(
            url("http://127.0.0.1:1/v1/?v=2").unwrap(),
            "http://127.0.0.1:1/v1/chat/completions?v=2"
        );
        assert_eq!(url("127.0.0.1:1/v1"), None);
    }
}
