//! Splits names into words and joins words into names, for variables and for tests.

use crate::catalog::ValueType;
use crate::java::types::Type;
use crate::subject::classes::is_identifier;

/// A name for a value of a type: `reader` for a `JsonReader`, `bytes` for a `byte[]`.
pub(super) fn noun(ty: &ValueType) -> String {
    let mut words = words(&ty.simple_name);
    // `OwnerControllerV2` is a controller, and `OwnerMapperImpl` a mapper.
    let is_version = |word: &str| {
        word.strip_prefix('v')
            .is_some_and(|it| it.parse::<u8>().is_ok())
    };
    if words.len() > 1 {
        words.pop_if(|word| word == "impl" || is_version(word));
    }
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
pub(super) fn words(name: &str) -> Vec<String> {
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

pub(super) fn camel_case(words: &[String]) -> String {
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

pub(super) fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

/// A name of any style in camel case: `beginArray` for `BEGIN_ARRAY`.
pub(super) fn lower_camel(name: &str) -> String {
    camel_case(&words(name))
}

/// A name of any style as a later part of another name: `BeginArray` for `BEGIN_ARRAY`.
pub(super) fn upper_camel(name: &str) -> String {
    capitalised(&lower_camel(name))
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
}
