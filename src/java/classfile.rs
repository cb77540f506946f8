//! Reads from a class file the little that the index needs.

use noak::AccessFlags;
use noak::error::DecodeError;
use noak::reader::attributes::InnerClasses;
use noak::reader::cpool;
use noak::reader::{AttributeContent, Class};

/// A class file's major version, less this, is the Java release that it needs.
const VERSION_OFFSET: u32 = 44;

/// The annotations of methods that make beans.
const PRODUCERS: [&[u8]; 4] = [
    b"Lorg/springframework/context/annotation/Bean;",
    b"Ljakarta/enterprise/inject/Produces;",
    b"Ljavax/enterprise/inject/Produces;",
    b"Lcom/google/inject/Provides;",
];

/// A class seen from outside. Names are binary names with dots.
pub(crate) struct Header {
    pub name: String,
    pub release: u32,
    pub flags: AccessFlags,
    pub is_kotlin: bool,
    pub supertypes: Vec<String>,
    /// The class types of its usable methods' results and static fields.
    pub returned: Vec<String>,
    /// If it has methods that make beans for a container: the classes that it constructs.
    pub produced: Vec<String>,
}

impl Header {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, DecodeError> {
        let class = Class::new(bytes)?;
        let name = class_name(&class, class.this_class())?;

        let hidden = AccessFlags::PRIVATE | AccessFlags::SYNTHETIC;
        let mut descriptors = Vec::new();
        for method in class.methods() {
            let method = method?;
            if !method.access_flags().intersects(hidden) {
                descriptors.push(method.descriptor());
            }
        }
        for field in class.fields() {
            let field = field?;
            let flags = field.access_flags();
            if flags.contains(AccessFlags::STATIC) && !flags.intersects(hidden) {
                descriptors.push(field.descriptor());
            }
        }
        let mut returned = Vec::new();
        for descriptor in descriptors {
            returned.extend(result_class(
                class.pool().get(descriptor)?.content.as_bytes(),
            ));
        }
        returned.sort_unstable();
        returned.dedup();

        let mentions = |text: &[u8]| {
            class
                .pool()
                .iter()
                .any(|it| matches!(it, cpool::Item::Utf8(it) if it.content.as_bytes() == text))
        };
        Ok(Self {
            produced: match PRODUCERS.into_iter().any(mentions) {
                true => constructed(&class),
                false => Vec::new(),
            },
            release: u32::from(class.version().major).saturating_sub(VERSION_OFFSET),
            flags: declared_flags(&class, &name).unwrap_or(class.access_flags()),
            is_kotlin: mentions(b"Lkotlin/Metadata;"),
            name,
            supertypes: supertypes(&class)?,
            returned: returned.into_iter().map(dotted).collect(),
        })
    }
}

/// The classes whose constructors a class calls.
fn constructed(class: &Class) -> Vec<String> {
    let pool = class.pool();
    let owner = |item| {
        let cpool::Item::MethodRef(method) = item else {
            return None;
        };
        let name = pool.retrieve(method.name_and_type).ok()?.name;
        class_name(class, method.class)
            .ok()
            .filter(|_| name.as_bytes() == b"<init>")
    };
    pool.iter().cloned().filter_map(owner).collect()
}

/// The superclass, then the interfaces.
pub(crate) fn supertypes(class: &Class) -> Result<Vec<String>, DecodeError> {
    let superclass = class.super_class().map(Ok).into_iter();
    let all = superclass.chain(class.interfaces());
    all.map(|index| class_name(class, index?)).collect()
}

fn class_name<'a>(
    class: &Class<'a>,
    index: cpool::Index<cpool::Class<'a>>,
) -> Result<String, DecodeError> {
    Ok(dotted(class.pool().retrieve(index)?.name.as_bytes()))
}

/// The flags of a nested class as its source had them. The header calls a protected class public.
fn declared_flags(class: &Class, name: &str) -> Option<AccessFlags> {
    if !name.contains('$') {
        return None;
    }
    let nested: InnerClasses =
        class.attributes().into_iter().find_map(|attribute| {
            match attribute.ok()?.read_content(class.pool()).ok()? {
                AttributeContent::InnerClasses(nested) => Some(nested),
                _ => None,
            }
        })?;
    nested
        .classes()
        .into_iter()
        .map_while(Result::ok)
        .find(|inner| class_name(class, inner.inner_class()).is_ok_and(|inner| inner == name))
        .map(|inner| inner.inner_access_flags())
}

/// The class that a field or method descriptor yields, unless that is a primitive or an array.
fn result_class(descriptor: &[u8]) -> Option<&[u8]> {
    let result = descriptor.rsplit(|&byte| byte == b')').next()?;
    result.strip_prefix(b"L")?.strip_suffix(b";")
}

fn dotted(internal: &[u8]) -> String {
    match str::from_utf8(internal) {
        Ok(name) => name.replace('/', "."),
        // Class files spell a letter beyond U+FFFF as two surrogates.
        Err(_) => noak::MStr::from_mutf8(internal)
            .map(|name| name.chars_lossy().collect::<String>().replace('/', "."))
            .unwrap_or_default(),
    }
}
