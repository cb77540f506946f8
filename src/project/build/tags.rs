//! Evaluates JUnit's tag expressions, such as `fast & !slow`, for a test with at most one tag.

pub(super) fn matches(expression: &str, tag: Option<&str>) -> bool {
    let expression = expression.trim();
    if let Some((left, right)) = split_outside_brackets(expression, '|') {
        matches(left, tag) || matches(right, tag)
    } else if let Some((left, right)) = split_outside_brackets(expression, '&') {
        matches(left, tag) && matches(right, tag)
    } else if let Some(negated) = expression.strip_prefix('!') {
        !matches(negated, tag)
    } else if let Some(inner) = expression.strip_prefix('(') {
        matches(inner.strip_suffix(')').unwrap_or(inner), tag)
    } else {
        match expression {
            "any()" => tag.is_some(),
            "none()" => tag.is_none(),
            name => tag == Some(name),
        }
    }
}

/// The tags that an expression names.
pub(super) fn named_in(expression: &str) -> impl Iterator<Item = &str> {
    let words = expression.split(|letter: char| letter.is_whitespace() || "()&|!".contains(letter));
    words.filter(|word| !word.is_empty())
}

fn split_outside_brackets(expression: &str, operator: char) -> Option<(&str, &str)> {
    let mut depth = 0;
    let (at, _) = expression.char_indices().find(|&(_, letter)| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0 && letter == operator
    })?;
    Some((&expression[..at], &expression[at + 1..]))
}
