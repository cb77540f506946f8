//! One class's declarations, as the agent describes them.

use serde::Deserialize;

use super::kotlin::{Declaration, KotlinClass};
use super::recipe::Recipe;
use super::wiring::Wiring;
use crate::java::signature::{self, Parameter, Signature};
use crate::java::types::{Bindings, Name, Type};

pub(super) const STATIC: u32 = 0x8;
pub(super) const ABSTRACT: u32 = 0x400;

/// The access flags of a class file.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Access(pub(super) u32);

impl Access {
    pub fn is_public(self) -> bool {
        self.0 & 0x1 != 0
    }
    pub fn is_private(self) -> bool {
        self.0 & 0x2 != 0
    }
    pub fn is_protected(self) -> bool {
        self.0 & 0x4 != 0
    }
    pub fn is_static(self) -> bool {
        self.0 & STATIC != 0
    }
    pub fn is_final(self) -> bool {
        self.0 & 0x10 != 0
    }
    pub fn is_varargs(self) -> bool {
        self.0 & 0x80 != 0
    }
    pub fn is_interface(self) -> bool {
        self.0 & 0x200 != 0
    }
    pub fn is_abstract(self) -> bool {
        self.0 & ABSTRACT != 0
    }
    pub fn is_synthetic(self) -> bool {
        self.0 & 0x1000 != 0
    }
    pub fn is_deprecated(self) -> bool {
        self.0 & 0x20000 != 0
    }
    pub fn is_enum(self) -> bool {
        self.0 & 0x4000 != 0
    }
}

#[derive(Deserialize)]
pub(crate) struct Description {
    pub platform: bool,
    pub access: Access,
    pub sealed: bool,
    pub signature: String,
    pub simple_name: Option<String>,
    pub outer: Option<String>,
    pub members: Vec<MemberDescription>,
    #[serde(default)]
    pub is_hidden: bool,
    pub kotlin: Option<KotlinClass>,
    pub wiring: Option<Wiring>,
    #[serde(default)]
    pub is_data: bool,
    #[serde(default)]
    pub fields: Vec<Field>,
    pub implementation: Option<String>,
}

/// An instance field, which may be private.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Field {
    pub name: String,
    pub access: Access,
    descriptor: String,
    signature: Option<String>,
    /// Bean Validation or JPA demands something of it.
    #[serde(default)]
    pub is_constrained: bool,
    /// An object is invalid until the field is set.
    #[serde(default)]
    pub needs_value: bool,
    /// A text or a number that would then do.
    pub example: Option<String>,
}

impl Field {
    pub fn ty(&self) -> Option<Type> {
        signature::field(self.signature.as_deref().unwrap_or(&self.descriptor))
    }
}

#[derive(Deserialize)]
pub(crate) struct MemberDescription {
    name: String,
    access: Access,
    descriptor: String,
    signature: Option<String>,
    #[serde(default)]
    exceptions: Vec<String>,
    kotlin: Option<Declaration>,
    recipe: Option<Recipe>,
}

#[derive(Debug)]
pub(crate) struct Class {
    pub name: Name,
    pub platform: bool,
    pub access: Access,
    pub sealed: bool,
    /// None for a local or anonymous class.
    pub simple_name: Option<String>,
    pub outer: Option<Name>,
    /// Those of the enclosing instances come first.
    pub variables: Vec<Parameter>,
    pub inherited_variables: usize,
    pub supertypes: Vec<Type>,
    pub members: Vec<Member>,
    /// The tests' language cannot name it, though the JVM could.
    pub is_hidden: bool,
    /// Only for tests in Kotlin, and a class that was compiled from it.
    pub kotlin: Option<KotlinClass>,
    /// Only for a class that a container manages, or that is shaped like a service.
    pub wiring: Option<Wiring>,
    /// Only for one of MapStruct's mappers: the class that was generated for it.
    pub implementation: Option<String>,
    /// It is an entity, a record or a value.
    pub is_data: bool,
    /// Its own. Empty for a class of the JDK.
    pub fields: Vec<Field>,
}

/// A field, constructor or method that is neither private nor synthetic.
#[derive(Debug)]
pub(crate) struct Member {
    pub name: String,
    pub access: Access,
    pub descriptor: String,
    /// As in source: without the enclosing instance that an inner class's constructor takes.
    pub generic: Signature,
    pub erased: Signature,
    /// With one, the name, flags and signatures are the source's, and only the descriptor the JVM's.
    pub kotlin: Option<Declaration>,
    pub recipe: Option<Recipe>,
}

impl Class {
    /// Whether it is injected or mocked. A bean that only holds values, such as a form's, is not.
    pub fn is_collaborator(&self) -> bool {
        let injects = |wiring: &Wiring| {
            wiring
                .points
                .iter()
                .any(|it| it.name != "<init>" || it.descriptor != "()V")
        };
        let has_setter = self.members.iter().any(|it| it.name.starts_with("set"));
        self.wiring
            .as_ref()
            .is_some_and(|it| injects(it) || !(self.is_data && has_setter))
    }

    pub fn new(
        name: Name,
        description: Description,
        outer_variables: &[Parameter],
    ) -> Option<Self> {
        let (own, supertypes) = signature::class(&description.signature)?;
        let is_inner = description.outer.is_some() && !description.access.is_static();
        let inherited = if is_inner { outer_variables } else { &[] };
        let members = description.members.into_iter();
        let members = members
            .filter_map(|member| Member::new(member, &name, is_inner))
            .collect();
        Some(Self {
            name,
            is_hidden: description.is_hidden,
            wiring: description.wiring,
            implementation: description.implementation,
            is_data: description.is_data,
            fields: description.fields,
            kotlin: description.kotlin,
            platform: description.platform,
            access: description.access,
            sealed: description.sealed,
            simple_name: description.simple_name,
            outer: description.outer.map(Name::from),
            variables: [inherited, &own].concat(),
            inherited_variables: inherited.len(),
            supertypes,
            members,
        })
    }

    /// Whether a constructor is there only for JPA or the like, and leaves the object empty.
    pub fn is_only_for_frameworks(&self, constructor: &Member) -> bool {
        let is_hidden = |it: &Member| !it.access.is_public() && it.erased.parameters.is_empty();
        let is_other_way = |it: &Member| match it.is_constructor() {
            true => !is_hidden(it),
            false => !it.is_field() && it.access.is_static() && it.erased.result.is(&self.name),
        };
        constructor.is_constructor()
            && is_hidden(constructor)
            && self.members.iter().any(is_other_way)
    }

    /// Whether a member is the `valueOf` or the `values` that the compiler gives an enum.
    pub fn is_enum_lookup(&self, member: &Member) -> bool {
        let is_by_name =
            member.name == "valueOf" && member.descriptor.starts_with("(Ljava/lang/String;)");
        self.access.is_enum()
            && (is_by_name || (member.name == "values" && member.descriptor.starts_with("()[")))
    }

    pub fn package(&self) -> &str {
        package_of(&self.name)
    }

    /// The class of the instance that each of its own needs.
    pub fn enclosing(&self) -> Option<&Name> {
        self.outer.as_ref().filter(|_| !self.access.is_static())
    }

    /// The class as its own code sees it, with its variables as arguments.
    pub fn own_type(&self) -> Type {
        let variables = self
            .variables
            .iter()
            .map(|variable| Type::Variable(variable.name.clone()));
        Type::Class(self.name.clone(), variables.collect())
    }

    /// What one of this class's types makes of its variables. None for the raw type.
    pub fn bindings(&self, ty: &Type) -> Option<Bindings> {
        let names = self.variables.iter().map(|variable| variable.name.clone());
        (ty.arguments().len() == self.variables.len())
            .then(|| names.zip(ty.arguments().iter().cloned()).collect())
    }
}

impl Member {
    fn new(description: MemberDescription, owner: &str, in_inner_class: bool) -> Option<Self> {
        let mut erased = signature::member(&description.descriptor)?;
        if in_inner_class && description.name == "<init>" && !erased.parameters.is_empty() {
            erased.parameters.remove(0);
        }
        if let Some(declaration) = &description.kotlin {
            declaration.drop_markers(&mut erased);
        }
        let thrown = description.exceptions.iter();
        erased.throws = thrown
            .map(|name| Type::named(&name.replace('/', ".")))
            .collect();
        let generic = description.signature.as_deref().and_then(signature::member);
        let generic = generic.filter(|it| it.parameters.len() == erased.parameters.len());
        let mut member = Self {
            kotlin: description.kotlin,
            name: description.name,
            access: description.access,
            descriptor: description.descriptor,
            generic: generic.unwrap_or_else(|| erased.clone()),
            erased,
            recipe: description.recipe,
        };
        if let Some(class) = member.recipe.as_ref().and_then(|it| it.gives.as_ref()) {
            member.generic.result = Type::named(class);
        }
        member.restore_source(owner);
        Some(member)
    }

    pub fn is_field(&self) -> bool {
        !self.descriptor.starts_with('(')
    }

    pub fn is_constructor(&self) -> bool {
        self.name == "<init>"
    }

    pub fn needs_receiver(&self) -> bool {
        !self.access.is_static() && !self.is_constructor()
    }
}

/// Whether a class is anonymous, or declared inside a method. The compiler numbers those.
pub(crate) fn is_local(binary_name: &str) -> bool {
    let own = binary_name.rsplit('$').next();
    own.is_some_and(|it| it.starts_with(char::is_numeric))
}

pub(crate) fn package_of(binary_name: &str) -> &str {
    binary_name
        .rsplit_once('.')
        .map_or("", |(package, _)| package)
}
