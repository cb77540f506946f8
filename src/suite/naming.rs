//! Edits that make a test's literals look like the domain's. A text gets
//! the name of what it stands for, and no two values are alike, so that a swap shows.

use super::edits::Edit;
use crate::catalog::application::decapitalised;
use crate::catalog::{Catalog, InputPurpose, OperationKind, Role, examples};
use crate::java::types::{Primitive, Type};
use crate::testcase::{Input, Literal, MAX_LENGTH, Test, units};

/// A statement and a slot that take a value, with the name under which they do.
struct NamedUse {
    position: usize,
    slot: usize,
    name: String,
    /// It is an argument of the subject, and not part of an object or an answer.
    is_argument: bool,
}

/// The uses that would be better with a value of their own, the last first.
fn to_unshare<'a>(uses: &'a [NamedUse], test: &Test) -> impl Iterator<Item = &'a NamedUse> {
    let has_room = test.len() < MAX_LENGTH;
    uses.iter()
        .rev()
        .filter(move |_| uses.len() > 1 && has_room)
}

/// A setting comes first, as its name is often its preset.
fn named_uses(test: &Test, catalog: &Catalog, value: usize) -> Vec<NamedUse> {
    let users = test.statements.iter().enumerate().skip(value);
    let is_number = matches!(test.statements[value].literal(), Some(Literal::Integer(_)));
    let mut found = Vec::new();
    for (position, id, user) in users.filter_map(|(at, it)| Some((at, it.operation()?, it))) {
        for slot in (0..user.inputs().len()).filter(|&it| user.inputs()[it] == Input::of(value)) {
            let is_parameter = matches!(
                catalog[id].kind,
                OperationKind::Constructor | OperationKind::Method | OperationKind::DataObject(_)
            ) || (is_number
                && matches!(&catalog[id].kind, OperationKind::Recipe(it) if it.inline));
            let Some(name) = catalog
                .name_of_input(id, slot)
                .filter(|it| it.len() > 1 && !it.contains('$'))
                .or(is_parameter.then_some("text"))
            else {
                continue;
            };
            let noun = name
                .strip_prefix("get")
                .filter(|it| it.starts_with(char::is_uppercase));
            let purpose = catalog[id].optional_input(slot).map(|it| it.purpose);
            let named = NamedUse {
                position,
                slot,
                name: noun.map_or_else(|| name.to_owned(), decapitalised),
                is_argument: catalog[id].role == Role::Target && purpose.is_none(),
            };
            found.insert(
                if purpose == Some(InputPurpose::Setting) {
                    0
                } else {
                    found.len()
                },
                named,
            );
        }
    }
    found
}

/// The plain texts for a name, of which a test uses the first that is free.
fn texts_for(name: &str) -> impl Iterator<Item = Literal> {
    let examples = examples(name).iter().skip(1).map(|it| (*it).to_owned());
    let numbered = (2..10).map(move |number| format!("{name}{number}"));
    let texts = examples.chain([name.to_owned()]).chain(numbered);
    texts.map(|it| Literal::Text(units(&it).into()))
}

/// If the literal at a position is a plain text, the name that it stands for.
pub(crate) fn name_of_plain_text(
    test: &Test,
    catalog: &Catalog,
    position: usize,
) -> Option<String> {
    let text = test.statements[position].literal()?;
    let mut names = named_uses(test, catalog, position)
        .into_iter()
        .map(|it| it.name);
    names.find(|name| texts_for(name).any(|it| it == *text))
}

/// Tells whether the text is as plain as it can be.
pub(super) fn add_naming_edits(
    test: &Test,
    catalog: &Catalog,
    position: usize,
    text: &Literal,
    edits: &mut Vec<Edit>,
) -> bool {
    let uses = named_uses(test, catalog, position);
    let Some(first) = uses.first() else {
        return false;
    };
    // An argument may be alike with the property of that name, by which its object is looked up.
    let is_lookup = |one: &NamedUse, other: &NamedUse| {
        one.name == other.name && one.is_argument != other.is_argument
    };
    let is_taken = |text: &Literal, by: &NamedUse, before: usize| {
        let alike = (0..before).filter(|&at| test.statements[at].literal() == Some(text));
        alike
            .flat_map(|at| named_uses(test, catalog, at))
            .any(|it| !is_lookup(&it, by))
    };
    let free =
        |by: &NamedUse, before: usize| texts_for(&by.name).find(|it| !is_taken(it, by, before));
    let may_share = matches!(&uses[..], [one, other] if is_lookup(one, other));
    for other in to_unshare(&uses, test).filter(|_| !may_share) {
        edits.extend(free(other, test.len()).map(|literal| Edit::Unshare {
            position: other.position,
            slot: other.slot,
            literal,
        }));
    }
    let plain = free(first, position).filter(|it| it != text);
    // Of a text that the subject trims, a blank one would not show what is kept.
    let padded = Literal::Text(units(&format!(" {} ", first.name)).into());
    let is_named = texts_for(&first.name).any(|it| it == *text) || *text == padded;
    let is_blank = matches!(text, Literal::Text(text) if text.contains(&0x20) && text.len() <= 2);
    let texts = plain.into_iter().chain(is_blank.then_some(padded));
    edits.extend(texts.map(|it| Edit::SetLiteral(position, it)));
    is_named
}

/// Tries a small whole number that the test does not have yet, in place of a floating-point one that
/// is shared, repeated or at most 1.
pub(super) fn add_fraction_edits(
    test: &Test,
    catalog: &Catalog,
    position: usize,
    literal: &Literal,
    edits: &mut Vec<Edit>,
) {
    let &Literal::Float(value) = literal else {
        return;
    };
    let is_taken = |number: &Literal, before: usize| {
        let mut earlier = test.statements[..before].iter();
        earlier.any(|it| it.literal() == Some(number))
    };
    let numbers = (2..100).map(|it| Literal::Float(it.into()));
    let Some(free) = numbers.into_iter().find(|it| !is_taken(it, test.len())) else {
        return;
    };
    let uses = named_uses(test, catalog, position);
    edits.extend(to_unshare(&uses, test).map(|other| Edit::Unshare {
        position: other.position,
        slot: other.slot,
        literal: free.clone(),
    }));
    if value <= 1.0 || is_taken(literal, position) {
        edits.push(Edit::SetLiteral(position, free));
    }
}

/// Replaces each of a whole number's plainer values by one that the test does not have yet. The code is
/// likely to have 0 and 1 as constants, so those would hide a mistake too.
pub(super) fn add_number_edits(
    test: &Test,
    catalog: &Catalog,
    position: usize,
    value: i64,
    mut plainer: Vec<Literal>,
    edits: &mut Vec<Edit>,
) {
    let is_taken = |number: &Literal, before: usize| {
        test.statements[..before].iter().any(|it| {
            it.literal() == Some(number)
                && catalog[it.ty(catalog)].java != Type::Primitive(Primitive::Boolean)
        })
    };
    let free = || {
        (2..)
            .map(Literal::Integer)
            .filter(|it| !is_taken(it, test.len()))
            .take(2)
    };
    let uses = named_uses(test, catalog, position);
    for other in to_unshare(&uses, test) {
        edits.extend(free().take(1).map(|literal| Edit::Unshare {
            position: other.position,
            slot: other.slot,
            literal,
        }));
    }
    let is_odd = value <= 1 || is_taken(&Literal::Integer(value), position);
    let is_large = |it: &Literal| value > 10 && matches!(*it, Literal::Integer(own) if own < value);
    let first: Vec<_> = free().filter(|it| is_odd || is_large(it)).collect();
    plainer.retain(|it| {
        !is_taken(it, test.len())
            && (!matches!(it, Literal::Integer(..=1)) || !(-1..=100).contains(&value))
    });
    edits.extend(
        first
            .into_iter()
            .chain(plainer)
            .map(|it| Edit::SetLiteral(position, it)),
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::tests::till_catalog;
    use crate::testcase::Statement;

    #[test]
    fn a_number_that_the_test_has_already_is_replaced_by_a_new_one() {
        let (catalog, _) = till_catalog(true);
        let int = catalog
            .type_ids()
            .find(|&it| catalog[it].java == Type::Primitive(Primitive::Int))
            .unwrap();
        let statements = [2, 3, 2]
            .map(|it| Statement::Literal(int, Literal::Integer(it)))
            .into();
        let test = Test { statements };
        let proposed = |position: usize| {
            let mut edits = Vec::new();
            add_number_edits(&test, &catalog, position, 2, Vec::new(), &mut edits);
            edits
        };

        assert!(proposed(0).is_empty());
        assert!(matches!(
            proposed(2)[0],
            Edit::SetLiteral(2, Literal::Integer(4))
        ));
    }
}
