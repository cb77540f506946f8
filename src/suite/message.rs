//! Decides whether a test asserts the message of the exception that it expects.

use super::{Assertion, Need, Scenario};
use crate::runner::Value;
use crate::search::Problem;

/// A shorter text may be part of a message by chance.
const MIN_MESSAGE_TEXT: usize = 5;

/// Where the policy does not ask for it, a message is asserted only if that kills a mutant. Tests in
/// Kotlin assert none.
pub(super) fn add_message_assertion(scenario: &mut Scenario, problem: &Problem) {
    let call = scenario.test.operation_at(scenario.focus);
    let is_java = call.is_some_and(|id| problem.catalog[id].kotlin.is_none());
    if is_java && has_own_message(scenario, problem) {
        let need = match problem.catalog.policy.asserts_messages {
            true => Need::Always,
            false => Need::Spare,
        };
        scenario.checks.push(Assertion {
            at_end: true,
            ..Assertion::result(scenario.focus, Value::Message, need)
        });
    }
}

/// Whether the exception's message has a text of the subject's code in it. Any other is a library's
/// or the JDK's, and may change with its version.
pub(crate) fn has_own_message(scenario: &Scenario, problem: &Problem) -> bool {
    let message = scenario.details.message.as_ref();
    let message = message.filter(|it| it.len() <= Value::MAX_LITERAL_TEXT);
    let message = message.map(|it| String::from_utf16_lossy(it));
    let own = problem.code.methods.iter().filter(|it| it.in_subject);
    let texts = own.flat_map(|it| &it.texts);
    let mut parts = texts.flat_map(|text| between_specifiers(&String::from_utf16_lossy(text)));
    message.is_some_and(|message| {
        !message.contains("java.")
            && parts.any(|it| it.trim().len() >= MIN_MESSAGE_TEXT && message.contains(&it))
    })
}

/// The parts of a text that `String.format` would leave as they are.
fn between_specifiers(text: &str) -> Vec<String> {
    let mut parts = text.split('%');
    let first = parts.next().unwrap_or_default();
    let rest = parts.filter_map(|part| part.split_once(|it: char| it.is_ascii_alphabetic()));
    [text, first]
        .into_iter()
        .chain(rest.map(|it| it.1))
        .map(String::from)
        .collect()
}
