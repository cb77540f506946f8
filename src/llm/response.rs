//! What a server's response to a request for a chat completion means.

use std::time::Duration;

use serde_json::Value;

const OVERFLOW_SIGNS: [&str; 7] = [
    "context_length",
    "context length",
    "context size",
    "context window",
    "exceeds the maximum number of tokens",
    "too long",
    "too many tokens",
];
/// No server's context is smaller, and a smaller count may only be that of a prompt's uncached end.
const LEAST_CONTEXT: u64 = 1024;

#[derive(Debug, PartialEq)]
pub(super) enum Response {
    Reply(Completion),
    Overflow,
    UnsupportedParameter(String),
    /// It may work later, perhaps after a stated time.
    Busy(String, Option<Duration>),
    TimedOut(String),
    Failed(String),
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Completion {
    pub text: String,
    /// The tokens of the prompt and of the reply with its thoughts, if the server counted them.
    pub tokens: Option<(u64, u64)>,
    /// It ended at a limit, and not where the model chose to.
    is_cut: bool,
}

impl Completion {
    /// Whether the model reached a limit before it had begun to answer.
    pub fn is_only_thought(&self) -> bool {
        let answer = self
            .text
            .rsplit("</think>")
            .next()
            .unwrap_or_default()
            .trim();
        self.is_cut && (answer.is_empty() || answer.starts_with("<think>"))
    }

    /// Whether the server's context was too small, which Ollama shows only in its counts. A context's
    /// size is a power of two, and each of a prompt's `words` takes at least one token.
    pub fn overflowed_silently(&self, words: u64) -> bool {
        let fills_context = |tokens: u64| {
            tokens > LEAST_CONTEXT
                && [tokens, tokens.saturating_add(1)]
                    .iter()
                    .any(|it| it.is_power_of_two())
        };
        self.tokens.is_some_and(|(prompt, reply)| {
            fills_context(prompt)
                || (LEAST_CONTEXT..words).contains(&prompt)
                || (self.is_only_thought() && fills_context(prompt.saturating_add(reply)))
        })
    }
}

/// `wait` is what the `Retry-After` header asks for.
pub(super) fn interpret(status: u16, wait: Option<Duration>, body: &str) -> Response {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    if (200..300).contains(&status) && json["choices"][0]["message"].is_object() {
        return Response::Reply(completion(&json));
    }
    // Gemini puts its error in an array.
    let error = &json.get(0).unwrap_or(&json)["error"];
    let said = error["message"].as_str().or(error.as_str()).unwrap_or(body);
    let said = Vec::from_iter(said.split_whitespace()).join(" ");
    let said: String = said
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
        408 | 409 | 429 | 500.. => Response::Busy(why, wait.or_else(|| retry_delay(error))),
        _ => Response::Failed(why),
    }
}

fn completion(json: &Value) -> Completion {
    let (choice, usage) = (&json["choices"][0], &json["usage"]);
    let content = &choice["message"]["content"];
    let parts = content
        .as_array()
        .into_iter()
        .flatten()
        .map(|it| &it["text"]);
    let [prompt, reply, total] =
        ["prompt_tokens", "completion_tokens", "total_tokens"].map(|it| usage[it].as_u64());
    // Gemini counts thoughts only in the total.
    let rest = total
        .zip(prompt)
        .map(|(total, prompt)| total.saturating_sub(prompt));
    Completion {
        text: parts.chain([content]).filter_map(Value::as_str).collect(),
        tokens: prompt.zip(reply.max(rest)),
        is_cut: choice["finish_reason"] == "length",
    }
}

/// Google's APIs state the wait in a `RetryInfo`, as in `"37s"`.
fn retry_delay(error: &Value) -> Option<Duration> {
    let mut details = error["details"].as_array()?.iter();
    let delay = details.find_map(|it| it["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn reply(content: Value, finish_reason: &str, usage: Value) -> Completion {
        let choice = json!({ "message": { "content": content }, "finish_reason": finish_reason });
        match interpret(
            200,
            None,
            &json!({ "choices": [choice], "usage": usage }).to_string(),
        ) {
            Response::Reply(completion) => completion,
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn a_reply_is_text_or_parts_or_null() {
        let text = |content| reply(content, "stop", Value::Null).text;

        assert_eq!(text(json!([{ "text": "a" }, { "text": "b" }])), "ab");
        assert_eq!(text(Value::Null), "");
        assert!(matches!(
            interpret(200, None, "<html>"),
            Response::Failed(_)
        ));
    }

    #[test]
    fn a_reply_is_only_thought_if_its_limit_came_before_any_answer() {
        let is_only_thought =
            |content: &str, reason| reply(content.into(), reason, Value::Null).is_only_thought();

        assert!(is_only_thought("", "length") && is_only_thought("<think>First", "length"));
        assert!(!is_only_thought("<think>So.</think>@Test void", "length"));
        assert!(!is_only_thought("", "stop"));
    }

    #[test]
    fn thoughts_that_only_the_total_counts_are_paid_for() {
        let usage = json!({ "prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 900 });

        assert_eq!(reply("a".into(), "stop", usage).tokens, Some((100, 800)));
    }

    #[test]
    fn a_prompt_was_cut_if_it_filled_the_context_or_has_fewer_tokens_than_words() {
        let was_cut = |prompt: u64, words| {
            let usage = json!({ "prompt_tokens": prompt, "completion_tokens": 9 });
            reply("a".into(), "stop", usage).overflowed_silently(words)
        };

        assert!(was_cut(4096, 1500) && was_cut(2047, 1500) && was_cut(1026, 1500));
        assert!(!was_cut(4100, 1500) && !was_cut(512, 300) && !was_cut(40, 1500));
    }

    #[test]
    fn an_error_in_an_array_gives_its_message_and_its_wait() {
        let details = json!([{ "violations": [] }, { "retryDelay": "7.5s" }]);
        let body =
            json!([{ "error": { "code": 429, "message": "Over quota.", "details": details } }]);

        assert_eq!(
            interpret(429, None, &format!("{body:#}")),
            Response::Busy(
                "HTTP 429: Over quota.".into(),
                Some(Duration::from_millis(7500))
            )
        );
    }
}
