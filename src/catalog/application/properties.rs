//! The properties of a data object: those that the subject reads, and those that must be valid.

use serde_json::{Value as Json, json};

use super::{
    Assignment, DataProperty, decapitalised, getters, mocks, presets, property_of, values,
};
use crate::catalog::resolve::builder::Builder;
use crate::catalog::resolve::program::Program;
use crate::catalog::{InputPurpose, OptionalInput, TypeId};
use crate::java::types::{STRING, Type};
use crate::subject::class::{Class, Field};
use crate::subject::classes::{Inherited, is_identifier};
use crate::subject::code::MethodId;
use crate::subject::wiring::Key;

const MAX_PROPERTIES: usize = 60;
/// A builder may insist on a property that the subject never reads.
const MAX_UNREAD: usize = 10;
/// Properties that are read under another name.
const ALIASES: [(&str, &str); 2] = [("content", "reader"), ("content", "inputStream")];

pub(super) struct Property {
    pub optional: OptionalInput,
    pub ty: TypeId,
    pub written: DataProperty,
    /// How the agent sets it.
    pub plan: Json,
}

/// Collects the properties of one type.
pub(super) struct Properties<'a> {
    ty: &'a Type,
    /// A constructor's arguments are not overwritten by presets.
    has_presets: bool,
    pub found: Vec<Property>,
}

impl<'a> Properties<'a> {
    pub fn new(ty: &'a Type, has_presets: bool) -> Self {
        Self {
            ty,
            has_presets,
            found: Vec::new(),
        }
    }

    /// Adds the fluent methods of the type's builder.
    pub fn add_built(&mut self, builder: &mut Builder, builder_class: &Class) {
        let classes = builder.program.classes;
        let mut unread = 0;
        for inherited in classes.instance_members(&builder_class.own_type()) {
            let member = inherited.member();
            let is_fluent = member
                .erased
                .result
                .class_name()
                .is_some_and(|it| classes.is_subclass(&builder_class.name, it));
            if member.erased.parameters.len() != 1 || !is_fluent || inherited.class.platform {
                continue;
            }
            let name = ["set", "with"]
                .iter()
                .find_map(|it| property_of(&member.name, it))
                .unwrap_or_else(|| member.name.clone());
            let readers = readers_of(builder, self.ty, &name);
            let is_plain = member.erased.parameters[0].is(STRING)
                || member.erased.parameters[0].unboxed().is_some();
            unread += usize::from(readers.is_empty() && is_plain);
            if self.matters(builder.program, &name, &readers) || (is_plain && unread <= MAX_UNREAD)
            {
                self.add_member(builder, builder_class, &inherited, name, readers, None);
            }
        }
    }

    /// Adds what can be set on the finished object: by a setter, by a public field, by a key or,
    /// failing those, by a private field.
    pub fn add_settable(&mut self, builder: &mut Builder) {
        let classes = builder.program.classes;
        let Some(class) = classes.of(self.ty) else {
            return;
        };
        let mut members = classes.instance_members(self.ty);
        members.retain(|it| !it.class.platform);
        members.sort_by_key(|it| (it.member().is_field(), !it.member().name.starts_with("set")));
        for inherited in &members {
            let member = inherited.member();
            let name = match &member.erased.parameters[..] {
                _ if member.is_field() => (member.access.is_public() && !member.access.is_final())
                    .then(|| member.name.clone()),
                [_] => property_of(&member.name, "set"),
                [key, value] if key.is(STRING) && !value.is_array() => {
                    self.add_keyed(builder, &class, inherited);
                    None
                }
                _ => None,
            };
            if let Some(name) = name {
                let readers = readers_of(builder, self.ty, &name);
                if self.matters(builder.program, &name, &readers) {
                    self.add_member(builder, &class, inherited, name, readers, None);
                }
            }
        }
        if getters::is_project_data(builder.program, self.ty) {
            for getter in &members {
                self.add_elements(builder, &class, getter);
            }
            self.add_private_fields(builder);
        }
    }

    /// Adds two elements for a collection in a final field, which a test fills through its getter.
    fn add_elements(
        &mut self,
        builder: &mut Builder,
        class: &Class,
        getter: &Inherited,
    ) -> Option<()> {
        let classes = builder.program.classes;
        let (member, (signature, bindings)) = (getter.member(), getter.signature());
        let name =
            property_of(&member.name, "get").filter(|_| member.descriptor.starts_with("()"))?;
        fields_of(builder.program, self.ty).find(|it| it.name == name && it.access.is_final())?;
        let collection = classes.as_supertype(
            &signature.result.substitute(&bindings),
            "java.util.Collection",
        )?;
        let element = collection
            .arguments()
            .first()
            .filter(|it| !it.is_wildcard())?;
        let noun = classes.of(element)?.simple_name.clone()?;
        let readers = readers_of(builder, self.ty, &name);
        if readers.is_empty() || !classes.may_access(&getter.class, member.access) {
            return None;
        }
        let plan = json!({ "member": values::link_method(builder, class, member, "method"), "is_element": true });
        for name in [decapitalised(&noun), format!("other{noun}")] {
            let assignment = Assignment::Element(member.name.clone());
            self.add(
                builder,
                name,
                element,
                readers.clone(),
                assignment,
                plan.clone(),
            );
        }
        Some(())
    }

    /// For a method such as `setParameter(name, value)`, adds each name that the subject gets.
    fn add_keyed(&mut self, builder: &mut Builder, class: &Class, setter: &Inherited) {
        let name = &setter.member().name;
        let Some(noun) = ["set", "add"].iter().find_map(|it| name.strip_prefix(it)) else {
            return;
        };
        let ancestry = builder.program.classes.ancestry(self.ty);
        let usage = &builder.catalog.build_state.usage;
        for (key, readers) in usage.keys(builder.program.code, &ancestry, &format!("get{noun}")) {
            if let Some(Key::Text(key)) = key {
                self.add_member(builder, class, setter, key.clone(), readers, Some(key));
            }
        }
    }

    fn add_private_fields(&mut self, builder: &mut Builder) {
        let classes = builder.program.classes;
        for owner in classes.ancestry(self.ty).iter() {
            let Some(class) = classes.of(owner) else {
                continue;
            };
            for field in class.fields.iter().filter(|it| !it.access.is_final()) {
                let readers = readers_of(builder, self.ty, &field.name);
                let ty = field
                    .ty()
                    .map(|it| it.substitute(&class.bindings(owner).unwrap_or_default()));
                let Some(ty) = ty.filter(|_| !readers.is_empty()) else {
                    continue;
                };
                // Only the database gives an entity its identifier, so a person sets it this way too.
                let penalty = if field.name == "id" { 0 } else { 2 };
                let plan =
                    json!({ "owner": &*class.name, "field": field.name, "penalty": penalty });
                self.add(
                    builder,
                    field.name.clone(),
                    &ty,
                    readers,
                    Assignment::PrivateField,
                    plan,
                );
            }
        }
    }

    fn add_member(
        &mut self,
        builder: &mut Builder,
        owner: &Class,
        inherited: &Inherited,
        name: String,
        readers: Vec<MethodId>,
        key: Option<String>,
    ) {
        let Program {
            subject, classes, ..
        } = builder.program;
        let (member, (signature, bindings)) = (inherited.member(), inherited.signature());
        if !classes.may_access(&inherited.class, member.access)
            || !is_identifier(&member.name)
            || !member.erased.throws.is_empty()
            || subject.rules.forbids(&inherited.class.name, &member.name)
        {
            return;
        }
        let mut ty = signature
            .parameters
            .last()
            .unwrap_or(&signature.result)
            .substitute(&bindings);
        if let Some(key) = &key {
            ty = super::expectations::type_under_key(builder.program, &readers, key, ty);
        }
        let link = if member.is_field() { "write" } else { "method" };
        let plan =
            json!({ "member": values::link_method(builder, owner, member, link), "key": key });
        let assignment = match key {
            Some(key) => Assignment::Keyed(member.name.clone(), key),
            None if member.is_field() => Assignment::Field,
            None => Assignment::Setter(member.name.clone()),
        };
        self.add(builder, name, &ty, readers, assignment, plan);
    }

    fn add(
        &mut self,
        builder: &mut Builder,
        name: String,
        ty: &Type,
        readers: Vec<MethodId>,
        assignment: Assignment,
        mut plan: Json,
    ) {
        let is_keyed = |it: &Assignment| matches!(it, Assignment::Keyed(..));
        let is_known = |it: &Property| {
            it.optional.name == name && is_keyed(&it.written.assignment) == is_keyed(&assignment)
        };
        if self.found.len() >= MAX_PROPERTIES || self.found.iter().any(is_known) {
            return;
        }
        let Some(id) = builder.nameable(ty) else {
            return;
        };
        let is_needed = self.has_presets && assignment != Assignment::PrivateField;
        let needed = needed_field(builder.program, self.ty, &name).filter(|_| is_needed);
        let example = needed.as_ref().and_then(|it| it.example.as_deref());
        let is_plain = ty.is(STRING) || ty.unboxed().is_some() || ty.is("java.math.BigDecimal");
        let preset = example
            .filter(|_| is_plain)
            .and_then(|it| presets::preset(ty, &name, Some(it)));
        if let Some(preset) = &preset {
            plan["type"] = preset.descriptor.clone().into();
            plan["text"] = preset.text.clone().into();
        }
        let is_required = needed.is_some() && preset.is_none();
        self.found.push(Property {
            written: DataProperty {
                is_required,
                preset: preset.map(|it| it.source),
                assignment,
            },
            optional: OptionalInput {
                name,
                purpose: InputPurpose::Property,
                readers: if is_required { Vec::new() } else { readers },
            },
            ty: id,
            plan,
        });
    }

    fn matters(&self, program: Program, name: &str, readers: &[MethodId]) -> bool {
        !readers.is_empty() || (self.has_presets && needed_field(program, self.ty, name).is_some())
    }
}

/// The field of this name, if an object is invalid until it is set.
fn needed_field(program: Program, ty: &Type, name: &str) -> Option<Field> {
    fields_of(program, ty).find(|it| it.needs_value && it.name == name)
}

pub(super) fn fields_of(program: Program, ty: &Type) -> impl Iterator<Item = Field> + use<> {
    let ancestry = program.classes.ancestry(ty);
    let classes = ancestry.iter().filter_map(|it| program.classes.of(it));
    Vec::from_iter(classes.flat_map(|it| it.fields.clone())).into_iter()
}

/// The methods that call a property's getter, or read its field.
fn readers_of(builder: &Builder, ty: &Type, property: &str) -> Vec<MethodId> {
    let Program { code, classes, .. } = builder.program;
    let (usage, ancestry) = (&builder.catalog.build_state.usage, classes.ancestry(ty));
    let is_it = |name: &str| {
        name.eq_ignore_ascii_case(property)
            || ALIASES
                .iter()
                .any(|it| it.0 == property && it.1.eq_ignore_ascii_case(name))
    };
    let members = classes.instance_members(ty).into_iter();
    let getters = members.filter(|getter| {
        let member = getter.member();
        (member.descriptor.starts_with("()")
            || (member.descriptor.starts_with("(Z)") && member.name.starts_with("get")))
            && ["get", "is", ""]
                .iter()
                .any(|it| member.name.strip_prefix(it).is_some_and(is_it))
    });
    let mut readers: Vec<_> = getters
        .flat_map(|it| mocks::callers_of(builder, ty, &it))
        .collect();
    let is_field = ancestry
        .iter()
        .filter_map(|it| classes.of(it))
        .any(|it| it.members.iter().any(|it| it.is_field() && is_it(&it.name)));
    readers.extend(usage.live.iter().filter(|&&id| {
        let method = &code.methods[id];
        (is_field || ancestry.iter().any(|it| it.is(&method.class)))
            && method.fields_read.iter().any(|it| is_it(it))
    }));
    readers
}
