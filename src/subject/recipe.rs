//! Recipes: methods of the agent that make the JDK's types as a person would.

use serde::Deserialize;

use crate::java::template::Template;
use crate::source::Language;

/// How a test writes the call of a recipe.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "SourceAnnotation")]
pub(crate) struct Recipe {
    pub in_java: Template,
    pub in_kotlin: Template,
    /// A plainer form, for a collection that is only passed where it is read-only.
    pub read_only_in_kotlin: Option<Template>,
    /// The result is immutable and cannot fail to be made, so it may be written where it is used.
    pub inline: bool,
    /// It makes a number of any size from its digits. Only the solver uses it.
    pub from_digits: bool,
    /// The search uses it in tests of this language alone.
    pub only: Option<Language>,
    /// The class of its result, where that is a library's and so the agent cannot name it.
    pub gives: Option<String>,
}

/// The agent's `Source` annotation.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SourceAnnotation {
    value: String,
    kotlin: Option<String>,
    read_only: Option<String>,
    #[serde(default)]
    inline: bool,
    #[serde(default)]
    from_digits: bool,
    only: Option<Language>,
    gives: Option<String>,
}

impl Recipe {
    /// A recipe with no special form in Kotlin.
    pub fn new(source: &str) -> Self {
        Self::from(SourceAnnotation {
            value: source.into(),
            ..SourceAnnotation::default()
        })
    }
}

impl From<SourceAnnotation> for Recipe {
    fn from(source: SourceAnnotation) -> Self {
        let translated = source.value.replace("new ", "").replace("<>", "$T");
        Self {
            in_java: Template::parse(&source.value),
            in_kotlin: Template::parse(source.kotlin.as_ref().unwrap_or(&translated)),
            read_only_in_kotlin: source.read_only.as_deref().map(Template::parse),
            inline: source.inline,
            from_digits: source.from_digits,
            only: source.only,
            gives: source.gives,
        }
    }
}
