//! The catalog of a Python subject. Only the interpreter can look into a module, so the agent lists
//! the types and the operations, and this links them.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};

use super::resolve::link::cross_reference;
use super::{
    Catalog, Contract, DefaultException, Hints, InputPurpose, LinkedMember, LiteralKind, Operation,
    OperationId, OperationKind, OptionalInput, Policy, Role, ScriptedMethod, StandIn, StandInForm,
    TypeId, ValueType,
};
use crate::java::source::ClassName;
use crate::java::types::{OBJECT, Primitive, STRING, Type};
use crate::subject::classes::Classes;
use crate::subject::code::Code;

/// How the agent runs an operation, and how a test writes it.
///
/// In a template, `$0` is an input, `$s0` an input as a text, `$c` the call of `callee`, `$*` all
/// the inputs, and `$r` the variable of the result. `«module:path»` is a name to import.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub name: String,
    pub form: Form,
    /// For a mock, the exception that its methods may raise.
    pub template: String,
    /// For a mock, the class that it imitates.
    pub callee: String,
    pub has_receiver: bool,
    /// One for each input.
    pub parameters: Vec<Parameter>,
    /// A mock's methods whose calls are verified, and those that are awaited.
    pub commands: Vec<String>,
    pub awaited: Vec<String>,
    /// Every input has the type that an annotation gives it.
    pub is_typed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Form {
    Expression,
    Statement,
    /// A container of any number of inputs.
    Elements,
    /// A dictionary whose keys are the names of the parameters.
    Record,
    Mock,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Parameter {
    pub name: String,
    pub passing: Passing,
    pub is_optional: bool,
    pub is_nullable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Passing {
    /// After one that is left out, no other is passed by position.
    Position,
    Keyword,
    Star,
    Stars,
    /// The template has a place for it.
    Hole,
    /// An attribute of a mock, or what one of its methods returns.
    Attribute,
    Answer,
}

/// The class that an operation was seen to return, or to return a list of.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct SeenResult {
    pub module: String,
    pub path: String,
    pub is_list: bool,
}

#[derive(Deserialize)]
pub(crate) struct Description {
    /// The first is that of no value.
    types: Vec<DescribedType>,
    operations: Vec<DescribedOperation>,
}

#[derive(Deserialize)]
struct DescribedType {
    name: String,
    simple_name: String,
    literal: Option<String>,
    substitutes: Vec<u32>,
    accepts: Vec<usize>,
    inspectors: Vec<u32>,
    is_enum: bool,
}

#[derive(Deserialize)]
struct DescribedOperation {
    /// It stays the same when the catalog is described again.
    key: String,
    kind: String,
    role: String,
    /// The owner and the name of the function that it runs.
    runs: (String, String),
    is_own: bool,
    is_public: bool,
    is_awkward: bool,
    inputs: Vec<u32>,
    result: u32,
    plan: Plan,
}

impl Description {
    /// By operation.
    pub fn keys(&self) -> Vec<String> {
        self.operations.iter().map(|it| it.key.clone()).collect()
    }

    pub fn link(self) -> Catalog {
        let mut catalog = Catalog {
            policy: Policy::DYNAMIC,
            ..Catalog::default()
        };
        let count = self.types.len();
        for (number, described) in self.types.into_iter().enumerate() {
            catalog
                .enums
                .extend(described.is_enum.then_some(TypeId(number as u32)));
            catalog
                .types
                .push(value_type(described, number == 0, count));
        }
        for (member, described) in self.operations.into_iter().enumerate() {
            let (owner, name) = &described.runs;
            catalog
                .members
                .push(LinkedMember::plain("python", owner, name, "()"));
            catalog.operations.push(Operation {
                member,
                ..operation(described, &catalog)
            });
        }
        cross_reference(&mut catalog, is_maker_of, |catalog, id| {
            catalog[id].substitutes.clone()
        });
        for id in catalog.type_ids() {
            catalog.types[id.index()].contract = contract(&catalog, id);
        }
        catalog
    }
}

impl Catalog {
    pub fn type_id(&self, number: u32) -> Option<TypeId> {
        ((number as usize) < self.types.len()).then_some(TypeId(number))
    }

    pub fn operation_id(&self, number: u32) -> Option<OperationId> {
        ((number as usize) < self.operations.len()).then_some(OperationId(number))
    }
}

/// The agent has resolved each call, so no class needs to be looked up.
pub(crate) fn hints(catalog: &Catalog, code: &Code) -> Hints {
    Hints::new(catalog, code, &Classes::new(&|_| None, ""))
}

/// The search makes literals of the JVM's types, so each of Python's is given its counterpart.
fn value_type(described: DescribedType, is_void: bool, count: usize) -> ValueType {
    let is_union = !described.substitutes.is_empty();
    let java = match described.literal.as_deref() {
        _ if is_void => Type::Void,
        Some("int") => Type::Primitive(Primitive::Long),
        Some("float") => Type::Primitive(Primitive::Double),
        Some("bool") => Type::Primitive(Primitive::Boolean),
        Some("bytes") => Type::Primitive(Primitive::Byte).array(),
        Some(_) => Type::named(STRING),
        None if described.name == "builtins.any" => Type::named(OBJECT),
        None => Type::named(&described.name),
    };
    let mut accepts = FixedBitSet::with_capacity(count);
    accepts.extend(described.accepts);
    let source_type = Some(ClassName::top_level(&described.name).into());
    ValueType {
        literal: LiteralKind::of(&java),
        erased_type: source_type.clone(),
        kotlin: None,
        simple_name: described.simple_name,
        nesting: 1,
        is_closeable: false,
        is_sequence: false,
        makers: Vec::new(),
        subject_makers: Vec::new(),
        substitutes: described.substitutes.into_iter().map(TypeId).collect(),
        methods: Vec::new(),
        inspectors: described.inspectors.into_iter().map(OperationId).collect(),
        contract: Contract::default(),
        height: None,
        java,
        source_type,
        is_union,
        accepts,
    }
}

fn operation(described: DescribedOperation, catalog: &Catalog) -> Operation {
    let (plan, result) = (described.plan, TypeId(described.result));
    let inputs: Vec<_> = described.inputs.into_iter().map(TypeId).collect();
    let kind = match &*described.kind {
        "constructor" => OperationKind::Constructor,
        "constant" => OperationKind::Read { is_constant: true },
        "read" => OperationKind::Read { is_constant: false },
        "array" => OperationKind::Array,
        "stand_in" => OperationKind::StandIn,
        _ => OperationKind::Method,
    };
    let mut made = Operation {
        name: plan.name.clone(),
        has_receiver: plan.has_receiver,
        role: match &*described.role {
            "inspector" => Role::Inspector,
            "modifier" => Role::Modifier,
            "target" => Role::Target,
            _ => Role::Maker,
        },
        is_declared_in_subject: described.is_own,
        is_public: described.is_public,
        has_better_route: described.is_awkward,
        ..Operation::plain(kind, catalog[result].erased_type.clone(), inputs, result)
    };
    for (parameter, &ty) in plan
        .parameters
        .iter()
        .zip(&made.inputs)
        .filter(|it| it.0.is_optional)
    {
        let mut purpose = InputPurpose::Argument;
        if parameter.passing == Passing::Answer {
            purpose = InputPurpose::Answer(made.scripted_methods.len());
            made.scripted_methods
                .push(scripted_method(&plan, parameter, ty));
        }
        made.optional_inputs.push(OptionalInput {
            name: parameter.name.clone(),
            purpose,
            readers: Vec::new(),
        });
    }
    if plan.form == Form::Mock {
        made.stand_ins.push(StandIn {
            name: String::new(),
            ty: result,
            form: StandInForm::Subclass,
        });
    }
    Operation {
        python: Some(Arc::new(plan)),
        ..made
    }
}

fn scripted_method(plan: &Plan, parameter: &Parameter, result: TypeId) -> ScriptedMethod {
    let exception = DefaultException {
        class: ClassName::top_level(&plan.template),
        is_checked: true,
    };
    ScriptedMethod {
        name: parameter.name.clone(),
        result,
        is_abstract: true,
        exception: Some(exception).filter(|_| !plan.template.is_empty()),
        ..ScriptedMethod::default()
    }
}

/// What the subject returns is an input only where that is of one of the project's classes.
fn is_maker_of(catalog: &Catalog, maker: OperationId, wanted: TypeId) -> bool {
    let (operation, ty) = (&catalog[maker], &catalog[wanted]);
    let is_plain = !catalog[operation.result].java.is_standard()
        || catalog[operation.result].java.is("builtins.function");
    ty.literal.is_none() && !ty.java.is(OBJECT) && (operation.role == Role::Maker || is_plain)
}

fn contract(catalog: &Catalog, id: TypeId) -> Contract {
    let named = |name: &str| {
        catalog[id]
            .methods
            .iter()
            .copied()
            .find(|&it| catalog[it].name == name)
    };
    let hash_code = named("hash");
    Contract {
        equals: named("eq"),
        to_string: named("str").filter(|it| catalog[id].inspectors.contains(it)),
        hash_code,
        ..Contract::default()
    }
}
