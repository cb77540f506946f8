//! Visits the expressions and the declarations of a syntax tree, in the order of the source.

use super::tree::{Body, Expr, Fragment, Member, Stmt, Variable};

/// The outermost expressions of some statements.
pub(super) fn roots(statements: &mut [Stmt]) -> Vec<&mut Expr> {
    fn own(statement: &mut Stmt) -> Vec<&mut Expr> {
        match statement {
            Stmt::Expr(value) | Stmt::Return(value) => vec![value],
            Stmt::Declare(variable) => Vec::from_iter(&mut variable.value),
            Stmt::Blank => Vec::new(),
            Stmt::Assertion(_, inner) | Stmt::Building(inner) => roots(inner),
            Stmt::Try {
                resources,
                body,
                finally,
            } => {
                let resources = resources.iter_mut().flat_map(|it| &mut it.value);
                resources.chain(roots(body)).chain(roots(finally)).collect()
            }
        }
    }
    statements.iter_mut().flat_map(own).collect()
}

/// The local variables of some statements, but for those inside lambdas and anonymous classes.
pub(super) fn declarations(statements: &mut [Stmt]) -> Vec<&mut Variable> {
    fn own(statement: &mut Stmt) -> Vec<&mut Variable> {
        match statement {
            Stmt::Declare(variable) => vec![variable],
            Stmt::Assertion(_, inner) | Stmt::Building(inner) => declarations(inner),
            Stmt::Try {
                resources, body, ..
            } => resources.iter_mut().chain(declarations(body)).collect(),
            Stmt::Expr(_) | Stmt::Return(_) | Stmt::Blank => Vec::new(),
        }
    }
    statements.iter_mut().flat_map(own).collect()
}

/// Every expression in some statements, each before its parts.
pub(super) fn expressions(statements: &[Stmt]) -> Vec<Expr> {
    let mut statements = statements.to_vec();
    roots(&mut statements)
        .into_iter()
        .flat_map(|it| it.with_parts())
        .collect()
}

impl Expr {
    /// Calls `visit` on this expression and then, if it answers true, on its parts.
    pub fn visit(&mut self, visit: &mut impl FnMut(&mut Self) -> bool) {
        if visit(self) {
            self.parts().into_iter().for_each(|it| it.visit(visit));
        }
    }

    /// This expression and all that are inside it.
    pub fn with_parts(&self) -> Vec<Self> {
        let mut all = Vec::new();
        self.clone().visit(&mut |part| {
            all.push(part.clone());
            true
        });
        all
    }

    fn parts(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Literal(_)
            | Self::Variable(_)
            | Self::Type(_)
            | Self::ClassLiteral(_)
            | Self::SizedArray(..) => Vec::new(),
            Self::Field(target, _) => Vec::from_iter(target.as_deref_mut()),
            Self::SafeField(inner, _)
            | Self::Cast(_, inner)
            | Self::NonNull(inner)
            | Self::Named(_, inner)
            | Self::Spread(inner)
            | Self::Throw(inner)
            | Self::ClassOf(inner) => vec![inner],
            Self::Call(call) => {
                let arguments = call.arguments.iter_mut().chain(&mut call.lambda);
                call.target.iter_mut().chain(arguments).collect()
            }
            Self::Index(target, indices) => [&mut **target].into_iter().chain(indices).collect(),
            Self::Operation(_, all) | Self::Array(_, all) | Self::Initializer(all) => {
                all.iter_mut().collect()
            }
            Self::Assign(target, value) => vec![target, value],
            Self::Lambda(_, body) => of_body(body),
            Self::Object(supertype, members) => {
                let members = members.iter_mut().flat_map(of_member);
                [&mut **supertype].into_iter().chain(members).collect()
            }
            Self::Template(fragments) => fragments.iter_mut().flat_map(of_fragment).collect(),
        }
    }
}

fn of_body(body: &mut Body) -> Vec<&mut Expr> {
    match body {
        Body::Value(value) | Body::ValueBelow(value) => vec![value],
        Body::OneLine(statements) | Body::Lines(statements) => roots(statements),
    }
}

fn of_member(member: &mut Member) -> Vec<&mut Expr> {
    match member {
        Member::Field(field) => Vec::from_iter(&mut field.value),
        Member::Method(method) | Member::Test(_, method) => of_body(&mut method.body),
        Member::Property(_, _, getter, setter) => [getter]
            .into_iter()
            .chain(setter)
            .flat_map(of_body)
            .collect(),
        Member::Template(fragments) => fragments.iter_mut().flat_map(of_fragment).collect(),
    }
}

fn of_fragment(fragment: &mut Fragment) -> Vec<&mut Expr> {
    match fragment {
        Fragment::Values(values) => values.iter_mut().collect(),
        Fragment::Operand(value) => vec![value],
        Fragment::Source(_) | Fragment::TypeArguments(_) => Vec::new(),
    }
}
