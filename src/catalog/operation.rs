//! Operations: the calls, reads and constructions that statements are made of.

use std::sync::{Arc, LazyLock};

use super::{
    DataObject, Getters, Indirect, IndirectForm, Injection, KotlinCall, OptionalInput, Request,
    ScriptedMethod, StandIn, StandInForm, TypeId,
};
use crate::java::source::{ClassName, SourceType};
use crate::subject::code::MethodId;
use crate::subject::recipe::Recipe;

/// A member with all its types known.
#[derive(Clone)]
pub(crate) struct Operation {
    pub kind: OperationKind,
    /// Its position in `Catalog::members`.
    pub member: usize,
    pub name: String,
    /// The class that a call names, or the type of a cast, a class literal or a stand-in.
    pub owner_type: Option<SourceType>,

    pub has_receiver: bool,
    /// The receiver, then the parameters, then the optional inputs. For an array, its element type.
    pub inputs: Vec<TypeId>,
    /// What the last inputs are for.
    pub optional_inputs: Vec<OptionalInput>,
    /// The stand-ins that it makes: its result, or the dependencies that it injects.
    pub stand_ins: Vec<StandIn>,
    /// The methods of those stand-ins that a test can script.
    pub scripted_methods: Vec<ScriptedMethod>,

    pub result: TypeId,
    pub type_arguments: Vec<TypeId>,
    pub is_varargs: bool,
    /// The erased parameters of the other overloads, and whether each is varargs.
    pub overloads: Vec<(Vec<TypeId>, bool)>,
    pub throws: Throws,
    pub role: Role,
    pub is_declared_in_subject: bool,
    /// It is a detail of another class, open to the test only because they share a package.
    pub is_internal: bool,
    pub is_public: bool,
    /// Another operation usually reaches its code as a person would.
    pub has_better_route: bool,
    /// The least nesting of calls that makes its inputs. None if they cannot be made.
    pub height: Option<u8>,
    /// Present in every operation, if the tests are in Kotlin.
    pub kotlin: Option<Arc<KotlinCall>>,
    /// Present in every operation, if the tests are in Python.
    pub python: Option<Arc<super::python::Plan>>,
    /// Present if the method is a handler, which a test reaches by sending this.
    pub request: Option<Arc<Request>>,
    /// Present if it is one call to the search, and something more in the written test.
    pub indirect: Option<Arc<Indirect>>,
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
    /// Only a seed or another operation uses it. The search never chooses it.
    Auxiliary,
    /// It shows a value's state.
    Inspector,
    /// It changes an input of the subject.
    Modifier,
    /// It gives an input of the subject.
    Maker,
    /// It may run the subject's code.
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

impl Operation {
    pub fn is_hash_code(&self) -> bool {
        self.is_query(["hashCode", "hash"])
    }

    /// Whether it gives the text of its receiver.
    pub fn is_to_string(&self) -> bool {
        self.is_query(["toString", "str"]) || self.is_query(["toString", "repr"])
    }

    /// Whether it takes only a receiver, and has the given name on the JVM or the one in Python.
    fn is_query(&self, names: [&str; 2]) -> bool {
        self.name == names[usize::from(self.python.is_some())]
            && self.has_receiver
            && self.inputs.len() == 1
    }

    /// An operation with no receiver, generics, overloads or exceptions.
    pub(super) fn plain(
        kind: OperationKind,
        owner_type: Option<SourceType>,
        inputs: Vec<TypeId>,
        result: TypeId,
    ) -> Self {
        Self {
            kind,
            member: 0,
            name: String::new(),

            owner_type,
            has_receiver: false,
            inputs,
            optional_inputs: Vec::new(),
            stand_ins: Vec::new(),
            scripted_methods: Vec::new(),

            result,
            type_arguments: Vec::new(),
            is_varargs: false,
            overloads: Vec::new(),
            throws: Throws::Nothing,
            role: Role::Maker,
            is_declared_in_subject: false,
            is_internal: false,
            is_public: true,
            has_better_route: false,
            height: None,
            kotlin: None,
            python: None,
            request: None,
            indirect: None,
        }
    }

    /// The assignment of the field that this operation reads.
    pub(super) fn assignment(&self) -> Self {
        Self {
            name: self.name.clone(),
            has_receiver: true,
            role: self.role.min(Role::Modifier),
            is_public: self.is_public,
            ..Self::plain(
                OperationKind::Write,
                None,
                vec![self.inputs[0], self.result],
                TypeId::VOID,
            )
        }
    }

    /// None unless the test calls a member of the subject by way of the JDK.
    pub fn called_back(&self) -> Option<&[MethodId]> {
        let indirect = self.indirect.as_ref()?;
        matches!(
            indirect.form,
            IndirectForm::RoundTrip | IndirectForm::Control { .. }
        )
        .then_some(&indirect.runs)
    }

    pub fn is_round_trip(&self) -> bool {
        matches!(
            self.indirect.as_deref(),
            Some(Indirect {
                form: IndirectForm::RoundTrip,
                ..
            })
        )
    }

    /// Its inputs must belong to the sample that the rest of the test uses.
    pub fn uses_compiler(&self) -> bool {
        let form = self.indirect.as_ref().map(|it| &it.form);
        matches!(form, Some(IndirectForm::Compiler(_)))
    }

    /// The method that the test calls on the result when it ends.
    pub fn closer(&self) -> Option<&str> {
        match &self.indirect.as_ref()?.form {
            IndirectForm::Closed { closer, .. } => Some(closer),
            _ => None,
        }
    }

    /// Whether it stands for several lines of source, and not for one member of a class.
    pub fn is_composite(&self) -> bool {
        matches!(
            self.kind,
            OperationKind::StandIn
                | OperationKind::Injection(_)
                | OperationKind::DataObject(_)
                | OperationKind::Getters(_)
        )
    }

    pub fn input_type(&self, position: usize) -> TypeId {
        self.inputs[if matches!(self.kind, OperationKind::Array) {
            0
        } else {
            position
        }]
    }

    /// Whether the tests' language lets an input of a reference type be null.
    pub fn accepts_null(&self, position: usize) -> bool {
        if let Some(plan) = &self.python {
            return plan
                .parameters
                .get(position)
                .or(plan.parameters.last())
                .is_some_and(|it| it.is_nullable);
        }
        self.injection().is_none()
            && self
                .kotlin_input(position)
                .is_none_or(|it| it.ty.is_nullable)
    }

    /// Whether running it can matter when nothing takes its value.
    pub fn has_effect(&self) -> bool {
        match &self.kind {
            OperationKind::Constructor | OperationKind::Method | OperationKind::Write => {
                !self.is_block() && !self.uses_compiler()
            }
            OperationKind::StandIn => self.stand_in_form() == Some(StandInForm::Subclass),
            OperationKind::Injection(_) | OperationKind::Getters(_) => true,
            OperationKind::DataObject(_) => false,
            OperationKind::Recipe(_) => self.makes_file(),
            OperationKind::Read { .. }
            | OperationKind::ClassLiteral
            | OperationKind::Array
            | OperationKind::Cast
            | OperationKind::Element => false,
        }
    }

    /// It assigns a field that no outsider could, and so may make a state that cannot occur.
    pub fn is_tampering(&self) -> bool {
        matches!(self.kind, OperationKind::Write) && !self.is_public
    }

    pub fn makes_file(&self) -> bool {
        static FILES: LazyLock<ClassName> =
            LazyLock::new(|| ClassName::top_level("java.nio.file.Files"));
        matches!(&self.kind, OperationKind::Recipe(recipe) if recipe.in_java.mentions(&FILES))
    }

    pub fn is_receiver(&self, position: usize) -> bool {
        self.has_receiver && position == 0
    }
}
