//! Says what a test of an earlier run is for. Its name, `method_condition_outcome`, is all that is
//! left of its purpose.

use crate::render::Rationale;

/// The words with which a condition starts if an argument is at the edge of its range.
const BOUNDARIES: [&str; 12] = [
    "null", "zero", "negative", "large", "nan", "infinite", "empty", "blank", "no", "same", "min",
    "max",
];

pub(crate) fn rationale_of(name: &str) -> Rationale {
    // In snake case, nothing shows where one part of a name ends.
    if let Some(words) = name
        .strip_prefix("test_")
        .filter(|it| !it.contains(char::is_uppercase))
    {
        let has = |wanted: &[&str]| words.split('_').any(|it| wanted.contains(&it));
        return Rationale {
            is_edge_case: has(&BOUNDARIES) || has(&["none", "raises", "crashes"]),
            shows_bug: has(&["crashes"]),
            sentence: format!("Checks the case \"{}\".", words.replace('_', " ")),
        };
    }
    let mut parts: Vec<_> = name.split('_').collect();
    parts.pop_if(|it| it.parse::<u32>().is_ok());
    let (method, condition, outcome) = match parts[..] {
        [] | [_] => (name.to_owned(), "", ""),
        [method, outcome] => (method.to_owned(), "", outcome),
        [ref method @ .., condition, outcome] => (method.join("_"), condition, outcome),
    };
    let (is_failure, expectation) = match first_word(outcome) {
        "throws" => (true, "expects an exception"),
        "crashes" => (true, "records that it crashes, which is likely a bug"),
        "does" => (
            true,
            "expects no crash, so it cannot pass until a likely bug is fixed",
        ),
        "returns" => (false, "checks what it returns"),
        "sets" | "keeps" | "changes" | "calls" | "skips" => (false, "checks its effect"),
        _ => (false, "checks that it succeeds"),
    };
    let is_boundary = |condition: &str| {
        BOUNDARIES
            .iter()
            .any(|it| it.eq_ignore_ascii_case(first_word(condition)))
    };
    let called = if method == "constructor" {
        "the constructor"
    } else {
        &method
    };
    Rationale {
        is_edge_case: is_failure || condition.split("And").any(is_boundary),
        shows_bug: first_word(outcome) == "crashes",
        sentence: format!("Calls {called}, and {expectation}."),
    }
}

fn first_word(camel_case: &str) -> &str {
    let mut later = camel_case.char_indices().skip(1);
    let end = later.find(|(_, letter)| !letter.is_lowercase());
    end.map_or(camel_case, |(at, _)| &camel_case[..at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_boundary_or_an_exception_in_a_name_makes_an_edge_case() {
        for (name, is_edge_case, sentence) in [
            (
                "add_size5_setsTotal_2",
                false,
                "Calls add, and checks its effect.",
            ),
            (
                "add_afterClearAndNullItem_returnsFalse",
                true,
                "Calls add, and checks what it returns.",
            ),
            (
                "add_normalItem_succeeds",
                false,
                "Calls add, and checks that it succeeds.",
            ),
            (
                "constructor_throwsIo",
                true,
                "Calls the constructor, and expects an exception.",
            ),
        ] {
            let rationale = rationale_of(name);

            assert_eq!(
                (rationale.is_edge_case, &*rationale.sentence),
                (is_edge_case, sentence)
            );
        }
    }
}
