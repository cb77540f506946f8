//! Speaks OpenAI's chat completions protocol: one request at a time, and what its response means.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use super::redaction::Redaction;
use super::{Message, Settings};
use crate::{Error, Result};

const MAX_BODY_BYTES: u64 = 4 << 20;
const OVERFLOW_SIGNS: [&str; 6] = [
    "context_length",
    "context length",
    "context size",
    "context window",
    "too long",
    "too many tokens",
];

#[derive(Clone)]
pub(super) struct Client {
    agent: ureq::Agent,
    url: Uri,
    settings: Settings,
    redaction: Redaction,
    /// Some hosted models refuse `max_tokens` and `temperature`.
    pub is_strict: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum Response {
    /// The text, and the tokens of the prompt and of the reply if the server counted them.
    Reply(String, Option<(u64, u64)>),
    Overflow,
    UnsupportedParameter(String),
    /// It may work later, perhaps after a stated time.
    Busy(String, Option<Duration>),
    Failed(String),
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
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_local))
            .timeout_global(Some(Duration::from_secs_f64(settings.timeout_seconds)))
            .user_agent(concat!("testsmith/", env!("CARGO_PKG_VERSION")))
            .tls_config(tls.build());
        Ok(Self {
            agent: config.build().into(),
            settings: settings.clone(),
            redaction: Redaction::of_this_user(settings),
            is_strict: false,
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
            Err(ureq::Error::Timeout(_)) => Response::Failed(format!(
                "it did not answer within {} s",
                self.settings.timeout_seconds
            )),
            Err(ureq::Error::Io(error))
                if error.kind() != std::io::ErrorKind::ConnectionRefused =>
            {
                Response::Busy(self.redact(&error.to_string()), None)
            }
            Err(error) => Response::Failed(self.redact(&error.to_string())),
        }
    }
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

fn interpret(status: u16, wait: Option<Duration>, body: &str) -> Response {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let message = &json["choices"][0]["message"];
    if (200..300).contains(&status) && message.is_object() {
        let parts = message["content"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|it| &it["text"]);
        let text = parts
            .chain([&message["content"]])
            .filter_map(Value::as_str)
            .collect();
        let [prompt, reply] =
            ["prompt_tokens", "completion_tokens"].map(|it| json["usage"][it].as_u64());
        return Response::Reply(text, prompt.zip(reply));
    }
    let said = json["error"]["message"].as_str().unwrap_or(body);
    let said: String = said
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .filter(|it| !it.is_control())
        .take(200)
        .collect();
    let (why, body) = (format!("HTTP {status}: {said}"), body.to_lowercase());
    match status {
        401 | 403 => Response::Failed(format!(
            "HTTP {status}: the API key is missing or was refused"
        )),
        200..300 => Response::Failed(format!("its answer is not a chat completion: {said}")),
        413 => Response::Overflow,
        400 | 422 | 500 if OVERFLOW_SIGNS.iter().any(|it| body.contains(it)) => Response::Overflow,
        400 if body.contains("max_completion_tokens") || body.contains("temperature") => {
            Response::UnsupportedParameter(why)
        }
        408 | 409 | 429 | 500.. => Response::Busy(why, wait),
        _ => Response::Failed(why),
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
    fn a_reply_is_text_or_parts_or_null() {
        let reply = |content: &str| {
            interpret(
                200,
                None,
                &format!(r#"{{"choices": [{{"message": {{"content": {content}}}}}]}}"#),
            )
        };

        assert_eq!(
            reply(r#"[{"text": "a"}, {"text": "b"}]"#),
            Response::Reply("ab".into(), None)
        );
        assert_eq!(reply("null"), Response::Reply(String::new(), None));
        assert!(matches!(
            interpret(200, None, "<html>"),
            Response::Failed(_)
        ));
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
