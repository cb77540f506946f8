//! Makes the tree of a document, such as a `JsonNode`, by parsing a text.

use super::builder::Builder;
use super::members;
use super::program::{DEFAULT_TYPES, Program};
use crate::catalog::Role;
use crate::java::types::Type;
use crate::subject::class::Member;

const TREE_RECIPES: &str = "testsmith.runtime.TreeRecipes";

/// Adds the recipes for a type, and tells whether it has any.
pub(super) fn add_makers(builder: &mut Builder, ty: &Type, depth: usize) -> bool {
    let Some(recipes) = builder
        .program
        .classes
        .get(TREE_RECIPES)
        .filter(|_| is_tree(builder, ty))
    else {
        return false;
    };
    let mut found = false;
    for recipe in recipes.members.iter() {
        if gives(builder.program, recipe, ty) {
            let (default_type, role) = (DEFAULT_TYPES[0], Role::Maker);
            let added = members::add_declared(
                builder,
                &recipes,
                recipe,
                Some(ty),
                default_type,
                role,
                depth,
            );
            builder.catalog.parsers.extend(added);
            found |= added.is_some();
        }
    }
    found
}

/// Whether the subject reads documents, and a value of this type is the whole of one.
pub(super) fn is_tree(builder: &Builder, ty: &Type) -> bool {
    let is_made = |recipes: &[Member]| recipes.iter().any(|it| gives(builder.program, it, ty));
    !builder.catalog.formats.is_empty()
        && (builder.program.classes.get(TREE_RECIPES)).is_some_and(|it| is_made(&it.members))
}

/// The types that a tree shares with the JDK's collections are made in other ways.
fn gives(program: Program, member: &Member, ty: &Type) -> bool {
    let is_usable = (member.recipe.as_ref())
        .is_some_and(|it| it.only.is_none_or(|only| only == program.subject.language));
    let (given, wanted) = (member.generic.result.class_name(), ty.class_name());
    is_usable
        && given.zip(wanted).is_some_and(|(given, wanted)| {
            let package = |name: &str| name.rsplit_once('.').map(|it| it.0.to_owned());
            given == wanted
                || (package(given) == package(wanted) && program.classes.is_subclass(given, wanted))
        })
}
