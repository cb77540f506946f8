//! Edits that give the texts in a test of application code the names of what they stand for.

use super::edits::Edit;
use crate::catalog::application::decapitalised;
use crate::catalog::{Catalog, InputPurpose};
use crate::testcase::{Input, Literal, Test, units};

/// In application code, the plainest text for a property or a parameter is its name. Gives each
/// statement and slot that takes a value, with that name. A setting comes first, as its name is
/// often its preset.
fn named_uses(test: &Test, catalog: &Catalog, position: usize) -> Vec<(usize, usize, Vec<u16>)> {
    let users = test
        .statements
        .iter()
        .enumerate()
        .skip(position)
        .filter(|_| catalog.policy.prefers_domain_literals);
    let mut found = Vec::new();
    for (at, id, user) in users.filter_map(|(at, it)| Some((at, it.operation()?, it))) {
        for slot in (0..user.inputs().len()).filter(|&it| user.inputs()[it] == Input::of(position))
        {
            let Some(name) = catalog.name_of_input(id, slot) else {
                continue;
            };
            let noun = name
                .strip_prefix("get")
                .filter(|it| it.starts_with(char::is_uppercase));
            let is_setting = catalog[id]
                .optional_input(slot)
                .is_some_and(|it| it.purpose == InputPurpose::Setting);
            let text = units(&noun.map_or_else(|| name.to_owned(), decapitalised));
            found.insert(if is_setting { 0 } else { found.len() }, (at, slot, text));
        }
    }
    found
}

/// Tells whether the text is as plain as it can be.
pub(super) fn add_naming_edits(
    test: &Test,
    catalog: &Catalog,
    position: usize,
    text: &[u16],
    edits: &mut Vec<Edit>,
) -> bool {
    let mut uses = named_uses(test, catalog, position).into_iter();
    let Some((.., name)) = uses.next() else {
        return false;
    };
    let others = uses.filter(|it| it.2 != name);
    edits.extend(others.map(|(position, slot, text)| Edit::Unshare {
        position,
        slot,
        text,
    }));
    let is_named = name == text;
    edits.extend((!is_named).then(|| Edit::SetLiteral(position, Literal::Text(name.into()))));
    is_named
}
