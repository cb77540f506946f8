//! Types as Java source, with each class name marked so that a file can choose its imports later.

use crate::java::types::{OBJECT, Type};
use crate::subject::classes::Classes;

/// These control characters surround a qualified top-level class. Literals always escape them.
pub(crate) const OPEN: char = '\u{1}';
pub(crate) const CLOSE: char = '\u{2}';

pub(crate) fn mark(top_level_class: &str) -> String {
    format!("{OPEN}{top_level_class}{CLOSE}")
}

/// The spelling of `path`, such as `Map.Entry`, in `package`.
pub(crate) fn in_package(package: &str, path: &str) -> String {
    let (top, nested) = path.split_at(path.find('.').unwrap_or(path.len()));
    let dot = if package.is_empty() { "" } else { "." };
    mark(&format!("{package}{dot}{top}")) + nested
}

/// None if a test cannot name the type.
pub(super) fn spell(classes: &Classes, ty: &Type) -> Option<String> {
    Some(match ty {
        Type::Void | Type::Primitive(_) => ty.to_string(),
        Type::Array(element) => spell(classes, element)? + "[]",
        Type::Variable(_) => return None,
        Type::Extends(limit) if limit.is(OBJECT) => "?".into(),
        Type::Extends(limit) => format!("? extends {}", spell(classes, limit)?),
        Type::Super(limit) => format!("? super {}", spell(classes, limit)?),
        Type::Class(name, arguments) => {
            let class = classes
                .get(name)
                .filter(|class| classes.can_name_class(class))?;
            let (inherited, own) =
                arguments.split_at(class.inherited_variables.min(arguments.len()));
            let mut text = match &class.outer {
                Some(outer) => {
                    let outer = spell(classes, &Type::Class(outer.clone(), inherited.to_vec()))?;
                    format!("{outer}.{}", class.simple_name.as_ref()?)
                }
                None => mark(name),
            };
            if !own.is_empty() {
                let own: Option<Vec<_>> = own
                    .iter()
                    .map(|argument| spell(classes, argument))
                    .collect();
                text += &format!("<{}>", own?.join(", "));
            }
            text
        }
    })
}
