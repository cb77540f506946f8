//! Says what an expression of the subject's is, in the words of its source.

use super::literals::{number, tokens};
use crate::render::words::words;
use crate::subject::decision::Term;
use crate::testcase::units;

const MAX_WORDS: usize = 4;
/// A name spells out no longer number.
pub(super) const MAX_DIGITS: usize = 7;
/// Variables of these names are better described by what they were assigned.
const VAGUE: [&str; 12] = [
    "matcher", "result", "res", "ret", "retval", "tmp", "temp", "val", "obj", "optional", "iter",
    "iterator",
];
/// Calls that give their receiver in another form.
const CONVERSIONS: &str = "get orElse orElseThrow orElseGet trim strip toString toLowerCase \
    toUpperCase iterator stream values keySet entrySet toCharArray toList collect map filter build \
    asText asInt asLong asDouble asBoolean textValue getAsString getAsInt";
/// Calls that give what a document has under the key that comes last.
const LOOK_UPS: [&str; 6] = ["path", "text", "string", "value", "field", "attribute"];
const SIZES: [&str; 5] = ["size", "length", "count", "getSize", "getTotalElements"];
const ELEMENTS: [&str; 3] = ["get", "next", "getFirst"];
/// The last words of the names of collaborators, which say little about a case.
const ROLES: [&str; 9] = [
    "repository",
    "repo",
    "dao",
    "mapper",
    "service",
    "client",
    "manager",
    "store",
    "provider",
];

/// Words in lower case, separated by spaces. None if the source has no name for it.
pub(super) fn noun(term: &Term) -> Option<String> {
    let noun = match term {
        Term::Unknown | Term::This | Term::Null | Term::InstanceOf(..) => return None,
        Term::Number(digits) => match digits.parse::<f64>().ok()? {
            2147483647.0 => "max int".into(),
            -2147483648.0 => "min int".into(),
            _ if digits.len() > MAX_DIGITS => "limit".into(),
            _ => words(&number(digits)).join(" "),
        },
        Term::Text(text) => tokens(&units(text))
            .into_iter()
            .take(MAX_WORDS)
            .collect::<Vec<_>>()
            .join(" "),
        Term::Constant(name) => spaced(name),
        Term::Variable { name, origin, .. } => match &**name {
            "o" | "obj" | "that" if **origin == Term::Unknown => "other".into(),
            "c" | "ch" => "char".into(),
            _ if name.len() <= 2 && name != "id" => noun(origin)?,
            _ if is_vague(name) => noun(origin)?,
            _ if name.starts_with("find") => property(name),
            _ => spaced(
                name.trim_start_matches("$this$")
                    .trim_end_matches("Val")
                    .trim_end_matches("Opt"),
            ),
        },
        Term::Member {
            name,
            receiver,
            arguments,
        } => of_member(name, receiver.as_deref(), arguments)?,
        Term::Operation(left, operator, right) => {
            format!("{} {operator} {}", noun(left)?, noun(right)?)
        }
    };
    Some(noun).filter(|it| !it.is_empty())
}

fn is_vague(name: &str) -> bool {
    VAGUE.contains(&&*name.to_lowercase())
}

fn of_member(name: &str, receiver: Option<&Term>, arguments: &[Term]) -> Option<String> {
    let owner = receiver.and_then(noun);
    let takes_index = name != "get" || !arguments.is_empty();
    match name {
        "hashCode" | "makeConcatWithConstants" | "append" | "format" => None,
        "charAt" | "codePointAt" => Some("char".into()),
        "matcher" | "of" | "ofNullable" | "valueOf" | "requireNonNull" | "abs" => {
            noun(arguments.first()?)
        }
        "create" | "parse" | "from" if receiver.is_none() => noun(arguments.first()?),
        _ if name.starts_with("unmodifiable") || name == "copyOf" => noun(arguments.first()?),
        _ if SIZES.contains(&name) => Some(joined([owner.as_deref(), Some(&property(name))])),
        _ if (name.starts_with("get") && arguments.len() == 1 || LOOK_UPS.contains(&name))
            && matches!(arguments, [.., Term::Text(_)]) =>
        {
            noun(arguments.last()?)
        }
        _ if ELEMENTS.contains(&name) && takes_index => Some(singular(&owner?)),
        _ if CONVERSIONS.split_whitespace().any(|it| it == name) => owner,
        // `owners.findById(id)` gives an owner.
        _ if property(name).is_empty() => Some(singular(&without_role(&owner?))),
        _ => Some(property(name)),
    }
}

/// What a method gives, going by its name: `balance` for `getBalance`, and `owner` for
/// `findOwnerById`. Empty if the name does not tell, as with `findAll`.
pub(super) fn property(method: &str) -> String {
    let words = words(method);
    let named = match &words[..] {
        [verb, rest @ ..] if ["get", "is"].contains(&&**verb) && !rest.is_empty() => rest,
        [verb, rest @ ..] if ["find", "load", "select", "fetch"].contains(&&**verb) => rest,
        all => all,
    };
    let is_lookup =
        named.first().is_some_and(|it| it == "by") || named.last().is_some_and(|it| it != "by");
    let named = named.iter().take_while(|it| *it != "by" || !is_lookup);
    let named = named.filter(|it| !["all", "one"].contains(&it.as_str()));
    let named = Vec::from_iter(named.cloned());
    named[named.len().saturating_sub(MAX_WORDS)..].join(" ")
}

/// The collection, array or text whose size a term is.
pub(super) fn measured(term: &Term) -> Option<&Term> {
    match term {
        Term::Member { name, receiver, .. } if SIZES.contains(&&**name) => receiver.as_deref(),
        Term::Variable { origin, .. } => measured(origin),
        _ => None,
    }
}

/// `owner` for `owner repository`.
pub(super) fn without_role(noun: &str) -> String {
    let (start, last) = noun.rsplit_once(' ').unwrap_or(("", noun));
    if ROLES.contains(&last) { start } else { noun }.into()
}

pub(super) fn is_collaborator(noun: &str) -> bool {
    without_role(noun) != noun
}

/// The words of a name of any style.
pub(super) fn spaced(name: &str) -> String {
    words(name).join(" ")
}

pub(super) fn joined<'a>(parts: impl IntoIterator<Item = Option<&'a str>>) -> String {
    Vec::from_iter(parts.into_iter().flatten().filter(|it| !it.is_empty())).join(" ")
}

pub(super) fn singular(noun: &str) -> String {
    match noun.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None if noun.ends_with("sses") => noun[..noun.len() - 2].into(),
        None if noun.ends_with("ss") || noun.ends_with("us") => noun.into(),
        None => noun.strip_suffix('s').unwrap_or(noun).into(),
    }
}

pub(super) fn plural(noun: &str) -> String {
    match noun.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{stem}ies"),
        _ if noun.ends_with(['s', 'x']) || noun.ends_with("ch") => format!("{noun}es"),
        _ => format!("{noun}s"),
    }
}
