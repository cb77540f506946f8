//! MapStruct's mappers as real dependencies. A mapper only copies values, so a mock of one would
//! hide the very data that a test should see.

use serde::Serialize;

use super::{decapitalised, property_of};
use crate::catalog::resolve::program::Program;
use crate::java::source::ClassName;
use crate::java::types::Type;
use crate::subject::wiring::InjectionPointKind;

/// Constructors that need each other go no deeper than this.
const MAX_DEPTH: usize = 8;

/// A mapper, or a helper that one uses. Its numbers are positions among an injection's mappers.
#[derive(Clone, Serialize)]
pub(crate) struct Mapper {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub declared: ClassName,
    #[serde(skip)]
    pub constructed: ClassName,
    /// The binary name of what is constructed.
    class: String,
    /// The descriptor of its constructor.
    constructor: String,
    /// These come before it.
    pub arguments: Vec<usize>,
    /// These are assigned once all are constructed, since two mappers may use each other.
    pub fields: Vec<(String, usize)>,
}

/// Whether the type is a mapper that needs nothing but other mappers and plain helpers.
pub(super) fn is_real(program: Program, ty: &Type) -> bool {
    let class = program.classes.of(ty);
    class.is_some_and(|it| it.implementation.is_some())
        && add(program, ty, &mut Vec::new()).is_some()
}

/// Gives the position of the type's mapper, which is added with those that it uses if it is new.
pub(super) fn add(program: Program, ty: &Type, mappers: &mut Vec<Mapper>) -> Option<usize> {
    add_within(program, ty, mappers, MAX_DEPTH)
}

fn add_within(
    program: Program,
    ty: &Type,
    mappers: &mut Vec<Mapper>,
    depth: usize,
) -> Option<usize> {
    let classes = program.classes;
    let declared = classes.of(ty)?;
    let class = classes.get(declared.implementation.as_deref().unwrap_or(&declared.name))?;
    if let Some(known) = mappers.iter().position(|it| *it.class == *class.name) {
        return Some(known);
    }
    let depth = depth.checked_sub(1)?;
    let constructors = class.members.iter().filter(|it| it.is_constructor());
    let constructor = constructors
        .filter(|it| classes.may_access(&class, it.access))
        .max_by_key(|it| it.erased.parameters.len())
        .filter(|it| {
            it.erased.throws.is_empty() && !class.access.is_abstract() && !class.platform
        })?;
    let parameters = constructor.erased.parameters.iter();
    let arguments = parameters
        .map(|it| add_within(program, it, mappers, depth))
        .collect::<Option<_>>()?;
    let position = mappers.len();
    mappers.push(Mapper {
        name: decapitalised(declared.simple_name.as_deref()?),
        declared: classes.source_name(&declared.name)?,
        constructed: classes.source_name(&class.name)?,
        class: class.name.to_string(),
        constructor: constructor.descriptor.clone(),
        arguments,
        fields: Vec::new(),
    });
    for point in class.wiring.iter().flat_map(|it| &it.points) {
        let signature = point.signature()?;
        let (name, ty) = match point.kind {
            InjectionPointKind::Field => (point.name.clone(), &signature.result),
            InjectionPointKind::Setter => (
                property_of(&point.name, "set")?,
                signature.parameters.first()?,
            ),
            InjectionPointKind::Initialiser => return None,
            _ => continue,
        };
        let used = add_within(program, ty, mappers, depth)?;
        mappers[position].fields.push((name, used));
    }
    Some(position)
}
