//! Asks the model to change one test.

use std::sync::atomic::AtomicBool;

use serde::Serialize;

use super::session::Class;
use super::suite::Suite;
use crate::java::names::simple_name;
use crate::llm::{
    Answer, Model, Purpose, Setup, Usage, Variables, framework_variables, reply, verbatim,
};
use crate::merge::Snippet;
use crate::project::text::read_source;
use crate::source::Language;
use crate::subject::class::package_of;
use crate::{Error, Result};

const MAX_INSTRUCTION: usize = 2000;
/// The same estimate as the other prompts use.
const CHARACTERS_PER_TOKEN: usize = 3;

pub(super) struct Question {
    variables: Variables,
    language: Language,
    /// The source of the subject.
    source: String,
    /// The last line of the subject that the test runs.
    focus: usize,
}

#[derive(Serialize)]
pub(super) struct Suggestion {
    code: String,
    /// The reason why a person should read the suggestion before it is run, if there is one.
    objection: Option<String>,
}

impl Question {
    pub fn new(class: &Class, suite: &Suite, test: usize, instruction: &str) -> Result<Self> {
        if !(1..=MAX_INSTRUCTION).contains(&instruction.trim().chars().count()) {
            return Err(Error::Usage(format!(
                "say what to change, in up to {MAX_INSTRUCTION} characters"
            )));
        }
        let (test, name) = (suite.test(test)?, &class.report.class);
        let errors: Vec<_> = test.failures().iter().map(ToString::to_string).collect();
        let version = match suite.language {
            Language::Java => ("java", "8"),
            Language::Kotlin => ("java", "and Kotlin"),
            Language::Python => ("python", "3"),
        };
        let variables = [
            ("class", simple_name(name).into()),
            ("package", package_of(name).into()),
            (version.0, version.1.into()),
            ("test", test.latest_code()),
            ("errors", errors.join("\n")),
            ("instruction", instruction.trim().into()),
        ];
        let lines = test.report.iter().flat_map(|it| it.lines.last());
        let framework = framework_variables(class.module.style.framework);
        Ok(Self {
            variables: variables.into_iter().chain(framework).collect(),
            language: suite.language,
            source: class
                .source
                .as_deref()
                .and_then(|path| read_source(path, class.report.encoding).ok())
                .unwrap_or_default(),
            focus: lines.copied().next().unwrap_or(1) as usize,
        })
    }

    /// `usage` is what the model has cost so far, which its limits apply to.
    pub fn ask(mut self, setup: &Setup, usage: &mut Usage) -> Result<Suggestion> {
        let room = setup.settings.context_tokens * CHARACTERS_PER_TOKEN;
        let used: usize = self.variables.values().map(String::len).sum();
        let source = around(&self.source, self.focus, room.saturating_sub(used));
        self.variables.insert("source", source);
        let never = AtomicBool::new(false);
        let mut model = Model::new(setup, &never);
        model.earlier = *usage;
        let messages = setup.prompts.dialogue("change", &self.variables)?;
        let answer = model.ask(Purpose::Change, 0, messages, setup.settings.reply_tokens);
        *usage = usage.plus(model.end().1);
        let failed = |why: &str| Error::Failed(format!("the model gave no test: {why}"));
        let text = match answer {
            Some(Answer::Reply(text)) => text,
            Some(Answer::Failed(why)) => return Err(failed(&why)),
            _ => {
                return Err(failed(
                    "the prompt is too long for it\n  lower llm.context_tokens",
                ));
            }
        };
        let code = reply::code(&text.replace("```kotlin", "```"));
        let code = Snippet::parse(&code, self.language).map_err(|why| failed(&why))?;
        let before = verbatim::objection(&self.variables["test"]);
        Ok(Suggestion {
            objection: verbatim::objection(&code.code).filter(|it| Some(it) != before.as_ref()),
            code: code.text(),
        })
    }
}

/// The lines around `focus` that fit in `room` bytes.
fn around(source: &str, focus: usize, mut room: usize) -> String {
    let mut lines: Vec<_> = (1..).zip(source.lines()).collect();
    lines.sort_by_key(|it| focus.abs_diff(it.0));
    let fits = |line: &&(usize, &str)| {
        room.checked_sub(line.1.len() + 1)
            .map(|left| room = left)
            .is_some()
    };
    let mut kept: Vec<_> = lines.iter().take_while(fits).collect();
    kept.sort();
    kept.iter().map(|it| it.1).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_that_does_not_fit_is_cut_to_the_lines_around_the_tests_own() {
        assert_eq!(around("a\nb\nc\nd\ne", 4, 6), "c\nd\ne");
        assert_eq!(around("a\nb", 9, 100), "a\nb");
    }
}
