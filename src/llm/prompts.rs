//! The templates of what a model is asked. A user's folder may replace any of them.

use std::collections::BTreeMap;
use std::path::Path;

use minijinja::{AutoEscape, Environment, UndefinedBehavior};

use super::Message;
use crate::project::text::read_text;
use crate::render::Framework;
use crate::{Error, Result};

const BUILT_IN: [(&str, &str); 9] = [
    ("system.jinja", include_str!("../../prompts/system.jinja")),
    ("context.jinja", include_str!("../../prompts/context.jinja")),
    ("seed.jinja", include_str!("../../prompts/seed.jinja")),
    (
        "complete.jinja",
        include_str!("../../prompts/complete.jinja"),
    ),
    ("change.jinja", include_str!("../../prompts/change.jinja")),
    ("stall.jinja", include_str!("../../prompts/stall.jinja")),
    ("repair.jinja", include_str!("../../prompts/repair.jinja")),
    ("mutants.jinja", include_str!("../../prompts/mutants.jinja")),
    (
        "survivors.jinja",
        include_str!("../../prompts/survivors.jinja"),
    ),
];

/// Every template sees all of these. One that does not apply is empty.
const NAMES: [&str; 21] = [
    "class",
    "package",
    "framework",
    "junit",
    "java",
    "python",
    "methods",
    "source",
    "signatures",
    "makers",
    "subtypes",
    "examples",
    "call",
    "uncovered",
    "closest_tests",
    "errors",
    "count",
    "lines",
    "survivors",
    "test",
    "instruction",
];

pub(crate) type Variables = BTreeMap<&'static str, String>;

/// The name of the test framework, and the version of JUnit if it is that.
pub(crate) fn framework_variables(framework: Framework) -> [(&'static str, String); 2] {
    let name = framework.to_string();
    let version = name.strip_prefix("JUnit ").unwrap_or_default().into();
    [("framework", name), ("junit", version)]
}

pub(crate) struct Prompts(Environment<'static>);

impl Prompts {
    pub fn load(folder: Option<&Path>) -> Result<Self> {
        let mut sources: BTreeMap<_, _> =
            BUILT_IN.map(|(name, text)| (name, text.to_owned())).into();
        for folder in folder.iter() {
            let unreadable = Error::cannot_use("read the prompts in", folder);
            for entry in folder.read_dir().map_err(unreadable)? {
                let entry = entry.map_err(unreadable)?;
                let name = entry.file_name().to_string_lossy().to_lowercase();
                match sources.get_mut(name.as_str()) {
                    Some(source) => *source = read_text(&entry.path())?.replace("\r\n", "\n"),
                    None if name.ends_with(".jinja") => {
                        let known = BUILT_IN.map(|it| it.0).join(", ");
                        return Err(Error::Usage(format!(
                            "{} is no prompt that is ever used\n  the prompts are {known}",
                            entry.path().display()
                        )));
                    }
                    None => {}
                }
            }
        }
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        for (name, source) in sources {
            environment
                .add_template_owned(name, source)
                .map_err(faulty)?;
        }
        let prompts = Self(environment);
        // A mistyped name should show before any work is done.
        let sample = NAMES.map(|it| (it, "1".to_owned())).into();
        for (name, _) in BUILT_IN {
            prompts.render(name.trim_end_matches(".jinja"), &sample)?;
        }
        Ok(prompts)
    }

    /// The system's message, then a question.
    pub fn dialogue(&self, name: &str, given: &Variables) -> Result<Vec<Message>> {
        Ok(vec![
            Message::new("system", self.render("system", given)?),
            Message::new("user", self.render(name, given)?),
        ])
    }

    pub fn render(&self, name: &str, given: &Variables) -> Result<String> {
        let all: Variables = NAMES
            .map(|it| (it, given.get(it).cloned().unwrap_or_default()))
            .into();
        let text = self
            .0
            .get_template(&format!("{name}.jinja"))
            .and_then(|it| it.render(all));
        Ok(text.map_err(faulty)?.trim().to_owned())
    }
}

fn faulty(error: minijinja::Error) -> Error {
    Error::Usage(format!(
        "a prompt is faulty: {error}\n  the variables are {}",
        NAMES.join(", ")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(name: &str, text: &str) -> Result<Prompts> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
        Prompts::load(Some(folder.path()))
    }

    #[test]
    fn a_users_template_replaces_one_and_the_subjects_text_stays_text() {
        let prompts = with("Seed.jinja", "\u{feff}Test\r\n{{ source }}").unwrap();
        let variables = [("source", "a < {{ b }}".to_owned())].into();

        assert_eq!(
            prompts.render("seed", &variables).unwrap(),
            "Test\na < {{ b }}"
        );
        assert!(
            prompts
                .render("stall", &variables)
                .unwrap()
                .contains("a < {{ b }}")
        );
    }

    #[test]
    fn a_mistyped_variable_or_file_name_is_refused_at_once() {
        let error = |name, text| with(name, text).err().unwrap().to_string();

        assert!(error("seed.jinja", "{{ sauce }}").contains("seed.jinja:1"));
        assert!(error("sead.jinja", "").contains("the prompts are"));
    }
}
