//! Reads the methods, lines and calls of a project's own class files, without a JVM.

mod digest;
mod parse;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::jar::read_files;
use crate::Result;

/// Classes by binary name.
#[derive(Default)]
pub(crate) struct Bytecode(pub BTreeMap<String, ClassFile>);

#[derive(Default)]
pub(crate) struct ClassFile {
    pub supertypes: Vec<String>,
    pub source_name: Option<String>,
    /// An annotation marks the class as generated, by JaCoCo's rule.
    pub is_generated: bool,
    /// The class is concrete, and its annotations say that a container injects its dependencies.
    pub is_injected: bool,
    /// It has MapStruct's `@Mapper`.
    pub is_mapper: bool,
    pub methods: Vec<Method>,
    pub fields: Vec<Field>,
    /// A hash of all bytes of the class file.
    pub digest: u64,
    /// A hash of its modifiers and annotations.
    pub declaration: u64,
}

pub(crate) struct Field {
    pub name: String,
    pub is_static: bool,
    pub is_private: bool,
    /// A hash of its modifiers and annotations.
    pub declaration: u64,
    /// A hash of its value, if it is a compile-time constant.
    pub constant: Option<u64>,
}

/// What an instruction refers to, other than a method.
#[derive(PartialEq, Eq)]
pub(crate) enum Reference {
    Read { owner: String, field: String },
    Write { owner: String, field: String },
    Class(String),
    Text(String),
}

pub(crate) struct Instruction {
    pub line: u32,
    /// A hash that is the same for the same instruction in another compilation.
    pub hash: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Call {
    pub owner: String,
    /// The name, then the descriptor.
    pub signature: String,
    pub line: u32,
}

#[derive(Default)]
pub(crate) struct Method {
    /// The name, then the descriptor.
    pub signature: String,
    pub is_private: bool,
    pub is_static: bool,
    pub is_synthetic: bool,
    pub is_generated: bool,
    /// It handles requests, so its annotations are behaviour however short it is.
    pub is_handler: bool,
    /// It does more than move values between parameters, fields and constructors.
    pub has_logic: bool,
    /// The number of branches before JaCoCo's filters, which serves only as a measure of size.
    pub branches: usize,
    pub lines: BTreeSet<u32>,
    pub calls: Vec<Call>,
    /// What the instructions refer to, each with its line.
    pub references: Vec<(u32, Reference)>,
    pub instructions: Vec<Instruction>,
    /// A hash of the declaration and the code. Changes to comments and layout do not affect it.
    pub behaviour: u64,
}

impl Method {
    pub fn name(&self) -> &str {
        self.signature.split('(').next().unwrap_or_default()
    }
}

impl Bytecode {
    /// Reads the wanted classes of some jars and folders. If several have the same name, the first
    /// is taken.
    pub fn read(entries: &[PathBuf], is_wanted: impl Fn(&str) -> bool + Sync) -> Result<Self> {
        let name_of = |path: &str| {
            Some(path.strip_suffix(".class")?.replace(['/', '\\'], "."))
                // A hyphen marks `package-info`, but Kotlin's files hide from Java behind a leading one.
                .filter(|it| !it.replace(".-", ".").contains('-') && is_wanted(it))
        };
        let mut classes = BTreeMap::new();
        for entry in entries.iter().rev() {
            let parse = |path: &str, bytes: Option<&[u8]>| {
                Some((name_of(path)?, ClassFile::parse(bytes?).ok()?))
            };
            let found = read_files(entry, |it| name_of(it).is_some(), parse)?;
            classes.extend(found.into_iter().flatten());
        }
        Ok(Self(classes))
    }

    /// The outermost class around one. A dollar sign alone does not make a class nested.
    pub fn top_level<'a>(&self, class: &'a str) -> &'a str {
        let mut outers = class.match_indices('$').map(|(at, _)| &class[..at]);
        outers.find(|it| self.0.contains_key(*it)).unwrap_or(class)
    }

    /// Whether a class is another one, or inherits from it.
    pub fn is_subtype(&self, class: &str, ancestor: &str) -> bool {
        self.ancestry(class).contains(ancestor)
    }

    /// A class with all its supertypes, as far as the bytecode has them.
    pub fn ancestry<'a>(&'a self, class: &'a str) -> BTreeSet<&'a str> {
        let (mut open, mut seen) = (vec![class], BTreeSet::from([class]));
        while let Some(next) = open.pop() {
            let parents = self.0.get(next).into_iter().flat_map(|own| &own.supertypes);
            open.extend(
                parents
                    .map(String::as_str)
                    .filter(|parent| seen.insert(*parent)),
            );
        }
        seen
    }

    /// The mapper that MapStruct generated a class for.
    pub fn mapper_of(&self, class: &str) -> Option<&str> {
        let is_mapper = |name: &&String| self.0.get(*name).is_some_and(|it| it.is_mapper);
        let mapper = self.0.get(class)?.supertypes.iter().find(is_mapper)?;
        Some(mapper)
    }

    pub fn subjects(&self) -> impl Iterator<Item = &str> {
        self.0
            .keys()
            .map(String::as_str)
            .filter(|it| self.top_level(it) == *it)
    }

    /// A class and those nested in it.
    pub fn family<'a>(
        &'a self,
        class: &str,
    ) -> impl Iterator<Item = (&'a String, &'a ClassFile)> + use<'a> {
        self.0
            .get_key_value(class)
            .into_iter()
            .chain(self.0.range(format!("{class}$")..format!("{class}%")))
    }

    /// The methods of a class and of those nested in it, each with the name of its class.
    pub fn methods<'a>(
        &'a self,
        class: &str,
    ) -> impl Iterator<Item = (&'a str, &'a Method)> + use<'a> {
        self.family(class)
            .flat_map(|(name, it)| it.methods.iter().map(move |method| (name.as_str(), method)))
    }
}
