//! The syntax tree of a written suite, for Java and for Kotlin.
//!
//! It holds only what generated tests need. Classes are named in full until the imports are chosen,
//! and the printers add the brackets that precedence requires.

use crate::java::source::{ClassName, SourceType};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Type {
    Class {
        name: ClassName,
        /// The enclosing type, where that has type arguments.
        outer: Option<Box<Type>>,
        arguments: Vec<Type>,
    },
    /// A type that needs no import, such as `int` or `?`.
    Plain(String),
    Array(Box<Type>),
    /// A type argument after words such as `? extends` or `out`.
    Bounded(&'static str, Box<Type>),
    Nullable(Box<Type>),
    Function {
        receiver: Option<Box<Type>>,
        parameters: Vec<Type>,
        result: Box<Type>,
    },
}

/// A name that the file must import or define.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Symbol {
    /// A top-level class.
    Class(ClassName),
    /// A static method, with the qualified name of its class.
    Static(&'static str, String),
    /// A function or a property that is declared directly in a package, with that package.
    TopLevel(String, String),
    Helper(Helper),
}

/// A member that a suite defines for itself if a test uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Helper {
    TempDir,
    SetField,
    SetHiddenField,
    InvokeMethod,
    /// Makes a proxy, where the project has no Mockito.
    Stub,
    Repeat,
    RoundTrip,
    Children,
    Compile,
    Find,
    PathTo,
    AssertThrows,
    AssertDoesNotThrow,
    RunSuspending,
}

/// What a call or a field access refers to.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Name {
    Plain(String),
    Symbol(Symbol),
    Constructor(Type),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expr {
    /// One token that is ready to print: a number, a quoted string, `null` or `this`.
    Literal(String),
    Variable(String),
    /// The class in `Class.member`.
    Type(Type),
    Field(Option<Box<Expr>>, Name),
    /// `value?.name`
    SafeField(Box<Expr>, &'static str),
    Call(Box<Call>),
    Index(Box<Expr>, Vec<Expr>),
    /// Operands with the same operator between them.
    Operation(char, Vec<Expr>),
    Assign(Box<Expr>, Box<Expr>),
    Cast(Type, Box<Expr>),
    /// `value!!`
    NonNull(Box<Expr>),
    /// The argument `name = value`.
    Named(String, Box<Expr>),
    /// The argument `*array`.
    Spread(Box<Expr>),
    /// In Java it can only be a whole statement.
    Throw(Box<Expr>),
    ClassLiteral(Type),
    /// The class of a value at run time.
    ClassOf(Box<Expr>),
    /// `new int[] {1, 2}`, with the array's type.
    Array(Type, Vec<Expr>),
    /// `new int[2]`, with the array's type.
    SizedArray(Type, usize),
    /// `{1, 2}`
    Initializer(Vec<Expr>),
    Lambda(Vec<String>, Body),
    /// An anonymous class: the call of its superclass's constructor or an interface, and its members.
    Object(Box<Expr>, Vec<Member>),
    /// Source that was written by hand, such as a recipe's, with its placeholders filled.
    Template(Vec<Fragment>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Call {
    pub target: Option<Expr>,
    pub name: Name,
    /// An empty list is Java's `<>`.
    pub type_arguments: Option<Vec<Type>>,
    pub arguments: Vec<Expr>,
    /// A lambda as the last argument, which Kotlin writes after the brackets.
    pub lambda: Option<Expr>,
    /// It is a link of a chain that has a line for each call.
    pub starts_line: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Fragment {
    Source(String),
    /// Expressions with commas between them.
    Values(Vec<Expr>),
    /// An expression that a suffix follows.
    Operand(Expr),
    /// Types in angle brackets.
    TypeArguments(Vec<Type>),
}

/// The body of a lambda or a method.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Body {
    Value(Box<Expr>),
    /// A value on a line of its own.
    ValueBelow(Box<Expr>),
    OneLine(Vec<Stmt>),
    Lines(Vec<Stmt>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Stmt {
    Expr(Expr),
    Declare(Variable),
    Return(Expr),
    Blank,
    Try {
        resources: Vec<Variable>,
        body: Vec<Stmt>,
        finally: Vec<Stmt>,
    },
    /// The declaration of a data object, and then the statements that set its properties.
    Building(Vec<Stmt>),
    /// The statements that make the scenario's assertion of this number.
    Assertion(usize, Vec<Stmt>),
}

/// The declaration of a local variable or a field.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Variable {
    pub annotations: Vec<Annotation>,
    pub modifiers: &'static [&'static str],
    pub ty: Type,
    pub name: String,
    pub value: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Annotation(pub Type, pub Vec<Expr>);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Member {
    Field(Variable),
    Method(Method),
    /// The test of this number.
    Test(usize, Method),
    /// An overridden property, with the bodies of its getter and of its setter.
    Property(String, Type, Body, Option<Body>),
    Template(Vec<Fragment>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Method {
    pub comment: Option<String>,
    pub annotations: Vec<Annotation>,
    pub is_public: bool,
    pub is_override: bool,
    pub is_private_static: bool,
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub result: Option<Type>,
    pub throws: Option<Type>,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Parameter {
    pub name: String,
    /// For varargs, the type of one element.
    pub ty: Type,
    pub is_varargs: bool,
}

pub(super) struct Class {
    pub annotations: Vec<Annotation>,
    pub is_public: bool,
    pub name: String,
    pub members: Vec<Member>,
}

impl Type {
    /// A top-level class, from its qualified name.
    pub fn named(qualified: &str) -> Self {
        Self::from(&ClassName::top_level(qualified))
    }

    pub fn with_arguments(self, arguments: Vec<Type>) -> Self {
        match self {
            Self::Class { name, outer, .. } => Self::Class {
                name,
                outer,
                arguments,
            },
            other => other,
        }
    }

    /// `Object` stands for a type that a test cannot name.
    pub fn or_object(ty: &Option<SourceType>) -> Self {
        ty.as_ref()
            .map_or_else(|| Self::named("java.lang.Object"), Self::from)
    }
}

impl From<&ClassName> for Type {
    fn from(name: &ClassName) -> Self {
        Self::Class {
            name: name.clone(),
            outer: None,
            arguments: Vec::new(),
        }
    }
}

impl From<&SourceType> for Type {
    fn from(ty: &SourceType) -> Self {
        let boxed = |ty: &SourceType| Box::new(Self::from(ty));
        match ty {
            SourceType::Void | SourceType::Primitive(_) | SourceType::Wildcard => {
                Self::Plain(ty.to_string())
            }
            SourceType::Class {
                name,
                outer,
                arguments,
            } => Self::Class {
                name: name.clone(),
                outer: outer.as_deref().map(boxed),
                arguments: arguments.iter().map(Self::from).collect(),
            },
            SourceType::Array(element) => Self::Array(boxed(element)),
            SourceType::Extends(bound) => Self::Bounded("? extends", boxed(bound)),
            SourceType::Super(bound) => Self::Bounded("? super", boxed(bound)),
        }
    }
}

impl Helper {
    pub fn name(self) -> &'static str {
        match self {
            Self::TempDir => "tempDir",
            Self::SetField => "setField",
            Self::SetHiddenField => "setHiddenField",
            Self::InvokeMethod => "invokeMethod",
            Self::Stub => "stub",
            Self::Repeat => "repeat",
            Self::RoundTrip => "roundTrip",
            Self::Children => "children",
            Self::Compile => "compile",
            Self::Find => "find",
            Self::PathTo => "pathTo",
            Self::AssertThrows => "assertThrows",
            Self::AssertDoesNotThrow => "assertDoesNotThrow",
            Self::RunSuspending => "runSuspending",
        }
    }
}

impl Name {
    pub fn of_static(class: &'static str, method: &str) -> Self {
        Self::Symbol(Symbol::Static(class, method.into()))
    }
}

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self::Plain(name.into())
    }
}

impl From<Helper> for Name {
    fn from(helper: Helper) -> Self {
        Self::Symbol(Symbol::Helper(helper))
    }
}

impl Expr {
    pub fn literal(token: impl ToString) -> Self {
        Self::Literal(token.to_string())
    }

    pub fn null() -> Self {
        Self::literal("null")
    }

    pub fn variable(name: &str) -> Self {
        Self::Variable(name.into())
    }

    /// A top-level class, from its qualified name.
    pub fn class(qualified: &str) -> Self {
        Self::Type(Type::named(qualified))
    }

    /// A call with no target.
    pub fn function(name: impl Into<Name>, arguments: impl Into<Vec<Expr>>) -> Self {
        Call::new(None, name, arguments).into()
    }

    pub fn construct(ty: Type, arguments: impl Into<Vec<Expr>>) -> Self {
        Self::function(Name::Constructor(ty), arguments)
    }

    /// Strings with `+` between them.
    pub fn concatenation(parts: impl IntoIterator<Item = Expr>) -> Self {
        let mut operands = Vec::new();
        for part in parts {
            match part {
                Self::Operation('+', inner) => operands.extend(inner),
                other => operands.push(other),
            }
        }
        match <[_; 1]>::try_from(operands) {
            Ok([only]) => only,
            Err(operands) => Self::Operation('+', operands),
        }
    }

    pub fn call(self, name: &str, arguments: impl Into<Vec<Expr>>) -> Self {
        Call::new(Some(self), name, arguments).into()
    }

    /// A call that starts a new line.
    pub fn call_below(self, name: &str, arguments: impl Into<Vec<Expr>>) -> Self {
        Call {
            starts_line: true,
            ..Call::new(Some(self), name, arguments)
        }
        .into()
    }

    pub fn field(self, name: &str) -> Self {
        Self::Field(Some(self.into()), name.into())
    }

    pub fn assign(self, value: Expr) -> Self {
        Self::Assign(self.into(), value.into())
    }

    /// As the argument `name = value`.
    pub fn named(self, name: &str) -> Self {
        Self::Named(name.into(), self.into())
    }

    pub fn cast(self, ty: Type) -> Self {
        Self::Cast(ty, self.into())
    }

    pub fn non_null_if(self, is_nullable: bool) -> Self {
        match is_nullable {
            true => Self::NonNull(self.into()),
            false => self,
        }
    }

    /// A lambda with no parameters that evaluates this.
    pub fn deferred(self) -> Self {
        Self::Lambda(Vec::new(), Body::Value(self.into()))
    }

    pub fn is_negative(&self) -> bool {
        matches!(self, Self::Literal(token) if token.starts_with('-'))
    }
}

impl Call {
    pub fn new(
        target: Option<Expr>,
        name: impl Into<Name>,
        arguments: impl Into<Vec<Expr>>,
    ) -> Self {
        Self {
            target,
            name: name.into(),
            type_arguments: None,
            arguments: arguments.into(),
            lambda: None,
            starts_line: false,
        }
    }

    /// With no types, it stays as it is.
    pub fn with_types(self, types: Vec<Type>) -> Self {
        Self {
            type_arguments: (!types.is_empty()).then_some(types),
            ..self
        }
    }

    pub fn with_diamond(self) -> Self {
        Self {
            type_arguments: Some(Vec::new()),
            ..self
        }
    }

    pub fn with_lambda(self, lambda: Expr) -> Self {
        Self {
            lambda: Some(lambda),
            ..self
        }
    }
}

impl From<Call> for Expr {
    fn from(call: Call) -> Self {
        Self::Call(Box::new(call))
    }
}

impl Variable {
    pub fn new(ty: Type, name: &str, value: impl Into<Option<Expr>>) -> Self {
        Self {
            annotations: Vec::new(),
            modifiers: &[],
            ty,
            name: name.into(),
            value: value.into(),
        }
    }
}

impl Annotation {
    pub fn new(class: &str, arguments: impl Into<Vec<Expr>>) -> Self {
        Self(Type::named(class), arguments.into())
    }
}

impl Method {
    pub fn new(name: &str, body: Body) -> Self {
        Self {
            comment: None,
            annotations: Vec::new(),
            is_public: false,
            is_override: false,
            is_private_static: false,
            name: name.into(),
            parameters: Vec::new(),
            result: None,
            throws: None,
            body,
        }
    }
}
