//! Names variables for their role.

use super::kotlin::KEYWORDS;
use crate::catalog::{Catalog, ValueType};
use crate::java::types::Type;
use crate::source::Language;
use crate::subject::classes::is_identifier;
use crate::subject::kotlin::Form;
use crate::suite::Scenario;

/// The parameters of lambdas and stubs, which may not shadow a local.
pub(crate) const PARAMETERS: [&str; 4] = ["x", "y", "z", "w"];

/// A local of one of these names would hide a field of the suite, or a package.
const RESERVED: [&str; 8] = [
    "tempDir", "java", "javax", "org", "com", "net", "io", "jakarta",
];

const ORDINALS: [&str; 4] = ["other", "third", "fourth", "fifth"];

#[derive(Default)]
pub(crate) struct Variables(Vec<String>);

impl Variables {
    /// Kotlin has more keywords, and there a stub's properties and parameters have the names that they were declared with.
    pub fn reserving(language: Language, scenario: &Scenario, catalog: &Catalog) -> Self {
        if language == Language::Java {
            return Self::default();
        }
        let slots = scenario
            .test
            .operations()
            .flat_map(|id| catalog[id].slots());
        let parameters = slots
            .flat_map(|it| &it.kotlin)
            .flat_map(|it| {
                it.inputs
                    .iter()
                    .map(|it| &it.name)
                    .chain((it.form == Form::Getter).then_some(&it.name))
            })
            .map(String::as_str);
        // A local would hide a property that is written with no receiver.
        let calls = scenario
            .test
            .operations()
            .filter_map(|id| catalog[id].kotlin.as_ref());
        let properties = calls
            .filter(|it| {
                (it.package.is_some() || it.is_block)
                    && it.form != Form::Function
                    && !it.is_extension
            })
            .map(|it| it.name.as_str());
        let names = KEYWORDS
            .into_iter()
            .chain(["it", "kotlin"])
            .chain(parameters)
            .chain(properties);
        Self(names.map(String::from).collect())
    }

    /// The first free name of those suggested, or else a variant of the last.
    pub fn claim(&mut self, suggestions: &[String]) -> String {
        let base = suggestions.last().map_or("value", String::as_str);
        let ordinals = ORDINALS
            .iter()
            .map(|ordinal| format!("{ordinal}{}", capitalised(base)));
        let numbered = (ORDINALS.len() + 2..).map(|number| format!("{base}{number}"));
        let is_free = |name: &String| {
            is_identifier(name)
                && !self.0.contains(name)
                && !PARAMETERS.contains(&&**name)
                && !RESERVED.contains(&&**name)
        };
        let name = suggestions
            .iter()
            .cloned()
            .chain(ordinals)
            .chain(numbered)
            .find(is_free)
            .unwrap_or_default();
        self.0.push(name.clone());
        name
    }
}

/// A name for a value of a type: `reader` for a `JsonReader`, `bytes` for a `byte[]`.
pub(crate) fn noun(ty: &ValueType) -> String {
    let words = words(&ty.simple_name);
    let kept = if words.len() > 2 || ty.simple_name.len() > 12 {
        1
    } else {
        2
    };
    let noun = camel_case(&words[words.len().saturating_sub(kept)..]);
    match &ty.java {
        Type::Array(element) if matches!(**element, Type::Array(_)) => "rows".into(),
        Type::Array(_) if noun.ends_with('s') => noun + "es",
        Type::Array(_) => noun + "s",
        _ if noun == "class" => "type".into(),
        _ if ty.kotlin.as_ref().is_some_and(|it| it.is_function) => "function".into(),
        _ if ty.kotlin.is_some() && matches!(&*noun, "arrayList" | "hashMap") => words[1].clone(),
        _ if ty.kotlin.is_some() && noun == "object" => "any".into(),
        _ if !is_identifier(&noun) || ty.java.unboxed().is_some() => "value".into(),
        _ if noun == "string" => "text".into(),
        _ => noun,
    }
}

/// The words of a name in camel case, capitals or snake case.
pub(crate) fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words = vec![String::new()];
    for (at, &letter) in letters.iter().enumerate() {
        let ends_acronym = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        let starts_word =
            at > 0 && letter.is_uppercase() && (letters[at - 1].is_lowercase() || ends_acronym);
        if starts_word || !letter.is_alphanumeric() {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.extend(letter.to_lowercase().filter(|it| it.is_alphanumeric()));
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

pub(crate) fn camel_case(words: &[String]) -> String {
    words
        .iter()
        .enumerate()
        .map(|(at, word)| {
            if at == 0 {
                word.clone()
            } else {
                capitalised(word)
            }
        })
        .collect()
}

pub(crate) fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn acronyms_and_constants_split_into_words() {
        assert_eq!(words("CSVFormat"), ["csv", "format"]);
        assert_eq!(words("BEGIN_ARRAY"), ["begin", "array"]);
        assert_eq!(words("$Gson$Types"), ["gson", "types"]);
    }

    #[test]
    fn a_taken_or_illegal_name_gives_way_to_the_next() {
        let mut variables = Variables::default();
        let suggestions = ["default".to_owned(), "list".to_owned()];

        assert_eq!(
            [(); 3].map(|()| variables.claim(&suggestions)),
            ["list", "otherList", "thirdList"]
        );
    }
}
