//! Lists the members that one build declares and the next does not.

use super::bytecode::{Bytecode, Field, Method};
use crate::java::signature;

impl Bytecode {
    /// The classes, methods and constants that a test could use here, but not in a newer build.
    pub fn lost_in(&self, new: &Self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let is_local = |class: &str| {
            class
                .split('$')
                .skip(1)
                .any(|it| it.starts_with(char::is_numeric))
        };
        let mut lost = Vec::new();
        for (name, class) in self
            .0
            .iter()
            .filter(|it| is_wanted(it.0) && !is_local(it.0))
        {
            if !new.0.contains_key(name) {
                let outer = self.top_level(name);
                lost.extend((outer == name || new.0.contains_key(outer)).then(|| name.clone()));
                continue;
            }
            // The compiler copies a constant into a test, which then cannot show that it has changed.
            let is_changed = |old: &&Field| {
                let mut fields = new.0[name].fields.iter();
                !old.is_private
                    && old.constant.is_some()
                    && fields.any(|field| field.name == old.name && field.constant != old.constant)
            };
            let constants = class.fields.iter().filter(is_changed);
            lost.extend(constants.map(|field| format!("{name}.{} with its old value", field.name)));
            let callable = class
                .methods
                .iter()
                .filter(|it| !it.is_private && !it.is_synthetic && it.name() != "<clinit>");
            lost.extend(
                callable
                    .filter(|it| !new.offers(name, &it.signature, 0))
                    .map(|it| display_name(name, it)),
            );
        }
        lost
    }

    fn offers(&self, class: &str, signature: &str, depth: usize) -> bool {
        let Some(class) = self.0.get(class).filter(|_| depth < self.0.len()) else {
            return ["toString()", "hashCode()", "equals(Ljava/lang/Object;)"]
                .iter()
                .any(|it| signature.starts_with(it));
        };
        class
            .methods
            .iter()
            .any(|it| it.signature == signature && !it.is_private)
            || (!signature.starts_with('<')
                && class
                    .supertypes
                    .iter()
                    .any(|it| self.offers(it, signature, depth + 1)))
    }
}

/// Formats a method as in `com.acme.Ledger.post(String, int[])`.
fn display_name(class: &str, method: &Method) -> String {
    let descriptor = &method.signature[method.name().len()..];

    let name = if method.name() == "<init>" {
        format!("new {class}")
    } else {
        format!("{class}.{}", method.name())
    };
    format!("{name}({})", signature::brief_parameters(descriptor))
}
