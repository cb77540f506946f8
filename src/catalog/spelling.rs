//! Types as Java source, with each class name marked so that a file can choose its imports later.

use crate::java::source::{ClassName, SourceType};
use crate::java::template::{Piece, Template};
use crate::java::types::Type;
use crate::subject::classes::Classes;

/// These control characters surround a qualified top-level class. Literals always escape them.
pub(crate) const OPEN: char = '\u{1}';
pub(crate) const CLOSE: char = '\u{2}';

pub(crate) fn mark(top_level_class: &str) -> String {
    format!("{OPEN}{top_level_class}{CLOSE}")
}

impl ClassName {
    pub fn marked(&self) -> String {
        self.nested()
            .fold(mark(&self.outermost().to_string()), |text, name| {
                text + "." + name
            })
    }
}

impl Template {
    pub fn marked(&self) -> String {
        let text = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Class(name) => name.marked(),
            _ => String::new(),
        };
        self.pieces.iter().map(text).collect()
    }
}

pub(super) fn marked(ty: &SourceType) -> String {
    match ty {
        SourceType::Array(element) => marked(element) + "[]",
        SourceType::Extends(bound) => format!("? extends {}", marked(bound)),
        SourceType::Super(bound) => format!("? super {}", marked(bound)),
        SourceType::Class {
            name,
            outer,
            arguments,
        } => {
            let mut text = match outer {
                Some(outer) => format!("{}.{}", marked(outer), name.simple_name()),
                None => name.marked(),
            };
            if !arguments.is_empty() {
                text += &format!(
                    "<{}>",
                    Vec::from_iter(arguments.iter().map(marked)).join(", ")
                );
            }
            text
        }
        _ => ty.to_string(),
    }
}

pub(super) fn spell(classes: &Classes, ty: &Type) -> Option<String> {
    classes.source_type(ty).as_ref().map(marked)
}
