//! Decides which names a file imports, and which classes it must call by their full names.

use std::collections::{BTreeMap, BTreeSet};

use crate::java::source::ClassName;
use crate::render::tree::Symbol;

/// The names that a file sees without importing them.
pub(in crate::render) struct Namespace<'a> {
    pub package: &'a str,
    /// The class that the file declares.
    pub own_name: &'a str,
    /// The simple names of the package's other classes, which hide the built-in ones.
    pub neighbours: &'a [String],
}

pub(in crate::render) struct Imports {
    /// The qualified names of the imported static methods.
    pub statics: BTreeSet<(&'static str, String)>,
    /// The qualified names of the imported classes and top-level declarations.
    pub others: BTreeSet<String>,
    /// The class that each simple name stands for.
    owners: BTreeMap<String, ClassName>,
}

impl Imports {
    /// `is_built_in` tells whether the language imports a name by itself, given its package too.
    pub fn choose<'a>(
        symbols: impl Iterator<Item = &'a Symbol>,
        namespace: &Namespace,
        is_built_in: impl Fn(&str, &str) -> bool,
    ) -> Self {
        let needs_import =
            |package: &str, name: &str| package != namespace.package && !is_built_in(package, name);
        let mut imports = Self {
            statics: BTreeSet::new(),
            others: BTreeSet::new(),
            owners: BTreeMap::new(),
        };
        let mut classes = Vec::new();
        for symbol in symbols {
            match symbol {
                Symbol::Class(class) => classes.push(class),
                Symbol::Static(class, name) => {
                    imports.statics.insert((class, name.clone()));
                }
                // Functions of one name overload each other, so all of them can be imported.
                Symbol::TopLevel(package, name) if needs_import(package, name) => {
                    imports
                        .others
                        .insert(ClassName::new(package, name).to_string());
                }
                Symbol::TopLevel(..) | Symbol::Helper(_) => {}
            }
        }
        // The package's own classes come first, since one in the unnamed package has no other name.
        // JUnit's come next, and then the first use wins.
        classes.sort_by_key(|class| {
            (
                class.package() != namespace.package,
                !class.package().starts_with("org.junit"),
            )
        });
        for class in classes {
            let (package, name) = (class.package(), class.simple_name());
            let is_hidden =
                is_built_in(package, name) && namespace.neighbours.iter().any(|it| it == name);
            if is_hidden || name == namespace.own_name || imports.owners.contains_key(name) {
                continue;
            }
            imports.owners.insert(name.into(), class.clone());
            if needs_import(package, name) {
                imports.others.insert(class.to_string());
            }
        }
        imports
    }

    /// What the file calls a symbol: its simple name, or its full name if another class has that.
    pub fn name_of(&self, symbol: &Symbol) -> String {
        match symbol {
            Symbol::Class(class) if self.owners.get(class.simple_name()) != Some(class) => {
                class.to_string()
            }
            _ => simple_name(symbol).into(),
        }
    }
}

pub(super) fn simple_name(symbol: &Symbol) -> &str {
    match symbol {
        Symbol::Class(class) => class.simple_name(),
        Symbol::Static(_, name) | Symbol::TopLevel(_, name) => name,
        Symbol::Helper(helper) => helper.name(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The imports, and what the file calls each class.
    fn chosen(classes: &[&str], neighbours: &[&str]) -> (Vec<String>, Vec<String>) {
        let symbols: Vec<_> = classes
            .iter()
            .map(|it| Symbol::Class(ClassName::top_level(it)))
            .collect();
        let neighbours: Vec<_> = neighbours.iter().map(|it| it.to_string()).collect();
        let namespace = Namespace {
            package: "lab",
            own_name: "LabTest",
            neighbours: &neighbours,
        };
        let imports = Imports::choose(symbols.iter(), &namespace, |package, _| {
            package == "java.lang"
        });
        let names = symbols.iter().map(|it| imports.name_of(it)).collect();
        (Vec::from_iter(imports.others), names)
    }

    #[test]
    fn of_two_classes_with_one_name_the_second_is_qualified() {
        let (imports, names) = chosen(&["java.util.Date", "java.sql.Date"], &[]);

        assert_eq!(imports, ["java.util.Date"]);
        assert_eq!(names, ["Date", "java.sql.Date"]);
    }

    #[test]
    fn the_packages_own_classes_win_over_junit_and_java_lang() {
        let (imports, names) = chosen(
            &["org.junit.Test", "lab.Test", "java.lang.String"],
            &["Test", "String"],
        );

        assert!(imports.is_empty());
        assert_eq!(names, ["org.junit.Test", "Test", "java.lang.String"]);
    }

    #[test]
    fn a_class_with_the_suites_name_is_qualified() {
        assert_eq!(
            chosen(&["other.LabTest"], &[]),
            (vec![], vec!["other.LabTest".into()])
        );
    }
}
