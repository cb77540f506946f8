//! Everything that a statement can do, with generics resolved before the search.
//!
//! During a search, the catalog is a closed, immutable table. Breeding only looks things up in it, so a test
//! compiles by construction, and threads share it freely.

pub(crate) mod application;
mod extension;
mod hints;
mod instantiate;
mod kotlin;
mod legacy;
mod link;
mod methods;
mod policy;
mod producers;
mod resolver;
pub(crate) mod spelling;
mod stand_in;
mod stubs;

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use serde::Serialize;

pub(crate) use application::{Accessor, DataObject, Getters, Injection, InjectionStep, Supply};
pub(crate) use extension::{Callee, Extension};
pub(crate) use hints::{Constants, Hints, MAX_TEXT};
pub(crate) use kotlin::{KotlinCall, KotlinInput, KotlinType, Projection};
pub(crate) use legacy::{Kind, Slot, Stub};
pub(crate) use policy::Policy;
pub(crate) use resolver::resolve;
pub(crate) use stand_in::{
    Callback, DefaultException, InputPurpose, OptionalInput, ScriptedMethod, StandIn, StandInForm,
};

use crate::java::source::{ClassName, SourceType};
use crate::java::types::{Primitive, STRING, Type};
use crate::subject::class::Recipe;
use crate::subject::kotlin::Form;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct TypeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct OperationId(u32);

impl TypeId {
    pub const VOID: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl OperationId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Default)]
pub(crate) struct Catalog {
    types: Vec<ValueType>,
    operations: Vec<Operation>,
    /// What the agent must link, in the order of the numbers that statements use.
    pub members: Vec<Member>,
    /// The operations that may run the subject's code.
    pub targets: Vec<OperationId>,
    /// Constructors of the library's writers, whose output may suit the subject as input.
    pub writers: Vec<OperationId>,
    pub application: Option<application::Application>,
    pub policy: Policy,
    /// Targets that no test may call, since they would use a dependency that nothing can make.
    pub withdrawn: Vec<OperationId>,
    ledger: resolver::Ledger,
}

/// The kinds of value that a test writes out in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LiteralKind {
    Primitive(Primitive),
    Text,
    Bytes,
    Chars,
}

impl LiteralKind {
    fn of(ty: &Type) -> Option<Self> {
        match ty {
            Type::Primitive(primitive) => Some(Self::Primitive(*primitive)),
            Type::Array(element) if **element == Type::Primitive(Primitive::Byte) => {
                Some(Self::Bytes)
            }
            Type::Array(element) if **element == Type::Primitive(Primitive::Char) => {
                Some(Self::Chars)
            }
            _ => ty.is(STRING).then_some(Self::Text),
        }
    }
}

/// A type without variables, and how to come by its values.
#[derive(Clone)]
pub(crate) struct ValueType {
    pub java: Type,
    /// None if a test cannot name it.
    pub source_type: Option<SourceType>,
    /// Without type arguments, as it must be in an array creation or a class literal.
    pub erased_type: Option<SourceType>,
    pub source: Option<String>,
    /// The spelling that is legal after `new` in an array creation.
    pub erased_source: Option<String>,
    /// Only for tests in Kotlin.
    pub kotlin: Option<KotlinType>,
    pub simple_name: String,
    nesting: usize,
    pub literal: Option<LiteralKind>,
    /// Operations that give a value of this type, each with the sum of the weights so far.
    pub makers: Vec<(OperationId, f32)>,
    /// Makers that are targets, and so may give one of the subject's own implementations.
    pub origins: Vec<OperationId>,
    /// Narrower types that are worth passing instead: literals, and those that the subject tests for.
    pub stand_ins: Vec<TypeId>,
    /// Operations that can be called on a value of this type.
    pub methods: Vec<OperationId>,
    /// Methods without parameters that show a value's state, the most telling first.
    pub inspectors: Vec<OperationId>,
    pub contract: Contract,
    /// The least nesting of calls that makes a value. None if there is no way.
    pub height: Option<u8>,
    accepts: FixedBitSet,
}

/// The methods of a type whose behaviour the JDK prescribes, where the type overrides them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contract {
    pub equals: Option<OperationId>,
    /// Present with `equals`, even if it is `Object`'s.
    pub hash_code: Option<OperationId>,
    pub compare_to: Option<OperationId>,
    pub to_string: Option<OperationId>,
}

/// A member with all its types known.
#[derive(Clone)]
pub(crate) struct Operation {
    pub kind: OperationKind,
    pub member: usize,
    pub name: String,
    /// The class that a call names, or the type of a cast, a class literal or a stand-in.
    pub owner_type: Option<SourceType>,
    pub owner: String,
    pub has_receiver: bool,
    /// The receiver, then the parameters, then the optional inputs. For an array, its element type.
    pub inputs: Vec<TypeId>,
    /// What the last inputs are for.
    pub optional_inputs: Vec<OptionalInput>,
    /// The stand-ins that it makes: its result, or the dependencies that it injects.
    pub stand_ins: Vec<StandIn>,
    /// The methods of those stand-ins that a test can script.
    pub scripted_methods: Vec<ScriptedMethod>,
    legacy: Arc<legacy::Legacy>,
    pub result: TypeId,
    pub type_arguments: Vec<TypeId>,
    pub is_varargs: bool,
    /// The erased parameters of the other overloads, and whether each is varargs.
    pub rivals: Vec<(Vec<TypeId>, bool)>,
    pub throws: Throws,
    pub role: Role,
    pub is_declared_in_subject: bool,
    /// It is a detail of another class, open to the test only because they share a package.
    pub is_internal: bool,
    pub is_public: bool,
    pub height: Option<u8>,
    /// Present in every operation, if the tests are in Kotlin.
    pub kotlin: Option<Arc<KotlinCall>>,
}

#[derive(Clone)]
pub(crate) enum OperationKind {
    Constructor,
    Method,
    Read {
        is_constant: bool,
    },
    Write,
    ClassLiteral,
    Array,
    /// Only seeds bring casts and elements of arrays.
    Cast,
    Element,
    Recipe(Recipe),
    /// Gives a lambda, a subclass or a mock, whose methods answer as the test scripts them.
    StandIn,
    Injection(Injection),
    DataObject(DataObject),
    Getters(Getters),
}

/// Why an operation is in the catalog. One that serves several ends has the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Role {
    /// A seed uses it. The search keeps it there, and never chooses it.
    Quoted,
    Inspector,
    Modifier,
    Maker,
    Target,
}

/// What a test must declare in order to make a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Throws {
    #[default]
    Nothing,
    Exception,
    Throwable,
}

/// An erased member, as the agent links it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Member {
    pub kind: &'static str,
    pub owner: String,
    pub name: String,
    pub descriptor: String,
    pub has_receiver: bool,
    pub on_interface: bool,
    /// A seed calls the JDK directly, so the call is guarded as one in the subject would be.
    pub is_guarded: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub slots: Vec<MemberSlot>,
    /// How the agent puts a part of an application together.
    #[serde(skip_serializing_if = "serde_json::Value::is_null")]
    plan: serde_json::Value,
    #[serde(flatten)]
    kotlin: kotlin::Linkage,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct MemberSlot {
    name: String,
    descriptors: Vec<String>,
    shown: Vec<usize>,
    is_abstract: bool,
    failure: String,
    /// Kotlin forbids it to answer null.
    is_non_null: bool,
    /// It has no result in Kotlin, where the JVM expects `Unit`.
    gives_unit: bool,
}

impl Catalog {
    pub fn accepts(&self, wanted: TypeId, given: TypeId) -> bool {
        self[wanted].accepts.contains(given.index())
    }

    /// How many statements a reader would accept in order to be spared this operation. A real
    /// object is preferred to a stub, a public member to an internal one, and a flat type to a nested.
    pub fn awkwardness(&self, id: OperationId) -> usize {
        let operation = &self[id];
        let stub = match &operation.kind {
            Kind::StandIn if operation.is_mock() => {
                4 * usize::from(self[operation.result].makers.len() > 1)
            }
            Kind::StandIn => {
                let methods = &operation.scripted_methods;
                methods.iter().filter(|it| it.is_abstract).count() + methods.len().min(1)
            }
            Kind::DataObject(data) => usize::from(!data.is_favoured),
            _ => 0,
        };
        2 * stub
            + 2 * usize::from(operation.is_internal)
            + 16 * usize::from(operation.is_tampering())
            + self[operation.result].nesting.saturating_sub(2)
    }

    /// Whether it belongs in a test where nothing takes its value. In application code, an object
    /// that is only constructed is left over from a stub.
    pub fn is_worth_running(&self, id: OperationId) -> bool {
        let operation = &self[id];
        operation.has_effect()
            && (self.policy.keeps_unused_objects
                || operation.role != Role::Maker
                || operation.has_receiver)
    }

    /// What gives the receiver of a member of one of Kotlin's objects or companions.
    pub fn singleton_of(&self, id: OperationId) -> Option<OperationId> {
        let ty = *self[id].inputs.first().filter(|_| self[id].has_receiver)?;
        let mut makers = self[ty].makers.iter().map(|it| it.0);
        makers.find(|&it| self[it].is_singleton() && self[it].result == ty)
    }

    pub fn operation_ids(&self) -> impl Iterator<Item = OperationId> + use<> {
        (0..self.operations.len() as u32).map(OperationId)
    }

    pub fn type_ids(&self) -> impl Iterator<Item = TypeId> + use<> {
        (0..self.types.len() as u32).map(TypeId)
    }
}

impl Operation {
    pub fn input_type(&self, position: usize) -> TypeId {
        self.inputs[if matches!(self.kind, Kind::Array) {
            0
        } else {
            position
        }]
    }

    /// Whether the tests' language lets an input of a reference type be null.
    pub fn accepts_null(&self, position: usize) -> bool {
        self.injection().is_none()
            && self
                .kotlin_input(position)
                .is_none_or(|it| it.ty.is_nullable)
    }

    pub fn kotlin_input(&self, position: usize) -> Option<&KotlinInput> {
        self.kotlin
            .as_ref()?
            .inputs
            .get(if matches!(self.kind, Kind::Array) {
                0
            } else {
                position
            })
    }

    /// It gives a lambda that makes a call, and makes none itself.
    pub fn is_block(&self) -> bool {
        self.kotlin.as_ref().is_some_and(|it| it.is_block)
    }

    /// It gives one of Kotlin's objects or companions.
    pub fn is_singleton(&self) -> bool {
        self.kotlin
            .as_ref()
            .is_some_and(|it| it.form == Form::Instance)
    }

    /// Whether running it can matter when nothing takes its value.
    pub fn has_effect(&self) -> bool {
        match &self.kind {
            Kind::Constructor | Kind::Method | Kind::Write => !self.is_block(),
            Kind::StandIn => self.stand_in_form() == Some(StandInForm::Subclass),
            Kind::Injection(_) | Kind::Getters(_) => true,
            Kind::DataObject(_) => false,
            Kind::Recipe(_) => self.makes_file(),
            Kind::Read { .. } | Kind::ClassLiteral | Kind::Array | Kind::Cast | Kind::Element => {
                false
            }
        }
    }

    /// It assigns a field that no outsider could, and so may make a state that cannot occur.
    pub fn is_tampering(&self) -> bool {
        matches!(self.kind, Kind::Write) && !self.is_public
    }

    pub fn makes_file(&self) -> bool {
        static FILES: std::sync::LazyLock<ClassName> =
            std::sync::LazyLock::new(|| ClassName::top_level("java.nio.file.Files"));
        matches!(&self.kind, Kind::Recipe(recipe) if recipe.in_java.mentions(&FILES))
    }

    pub fn is_receiver(&self, position: usize) -> bool {
        self.has_receiver && position == 0
    }
}

impl std::ops::Index<TypeId> for Catalog {
    type Output = ValueType;

    fn index(&self, id: TypeId) -> &ValueType {
        &self.types[id.index()]
    }
}

impl std::ops::Index<OperationId> for Catalog {
    type Output = Operation;

    fn index(&self, id: OperationId) -> &Operation {
        &self.operations[id.index()]
    }
}
