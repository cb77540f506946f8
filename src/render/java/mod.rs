//! Java's side of the writer: the trees for its calls, literals and stubs, and its printer.

mod calls;
mod helpers;
mod indirect;
mod literals;
mod modern;
mod printer;
mod stubs;

use std::collections::BTreeSet;

pub(super) use calls::call;
pub(super) use indirect::await_events;
pub(super) use modern::modernise;
pub(super) use printer::PRINTER;

use super::assertions::{self, Table};
use super::dialect::{Dialect, Literals};
use super::print::Printer;
use super::scope::Scope;
use super::tree::{Annotation, Body, Call, Expr, Helper, Member, Name, Stmt, Type, Variable};
use super::usage::{Usage, is_composite};
use super::{Assertions, Style};
use crate::catalog::{Operation, OperationId, OperationKind, TypeId};
use crate::java::template::Piece;
use crate::suite::Restorer;
use crate::testcase::{Literal, Statement};

pub(super) struct Java;

impl Dialect for Java {
    fn printer(&self) -> &'static dyn Printer {
        PRINTER
    }

    /// Where the compiler could not choose among another library's overloads, JUnit's will do.
    fn assertion_table(&self, usage: &Usage) -> Table {
        let style = usage.options.style;
        assertions::table(
            if usage.options.explicit {
                Assertions::Junit
            } else {
                style.assertions
            },
            style,
        )
    }

    fn reserved_names(&self, _: &Usage) -> Vec<String> {
        Vec::new()
    }

    fn expression(&self, scope: &Scope, position: usize) -> Expr {
        let (catalog, statement) = (scope.usage.catalog, &scope.usage.statements[position]);
        match statement {
            Statement::Literal(ty, value) => self.literal(&catalog[*ty], value),
            Statement::Call(id, _) if catalog[*id].is_stub() => {
                stubs::stub(scope, position, &catalog[*id])
            }
            Statement::Call(id, _) => call(scope, &catalog[*id], &Vec::from_iter(statement.uses())),
        }
    }

    fn can_inline(&self, usage: &Usage, position: usize) -> bool {
        let ty = usage.type_of(position);
        usage.operation(position).is_some_and(|operation| match &operation.kind {
            OperationKind::Recipe(recipe) => {
                let constructs = matches!(recipe.in_java.pieces.first(), Some(Piece::Text(text)) if text == "new ");
                constructs && operation.type_arguments.is_empty()
            }
            OperationKind::Array => ty.source_type == ty.erased_type,
            _ => false,
        })
    }

    /// Inside an assertion, the compiler would infer other type arguments for a generic method.
    fn needs_variable(&self, scope: &Scope, position: usize) -> bool {
        let (catalog, result) = (scope.usage.catalog, scope.usage.type_of(position));
        let is_in_result =
            |argument: &TypeId| result.java.any(&|part| *part == catalog[*argument].java);
        let operation = scope.usage.operation(position);
        result.source_type.is_some()
            && operation.is_some_and(|it| it.type_arguments.iter().any(is_in_result))
    }

    fn variable_type(&self, usage: &Usage, position: usize) -> Type {
        Type::or_object(&usage.type_of(position).source_type)
    }

    fn is_nullable(&self, _: &Usage, _: usize) -> bool {
        false
    }

    fn recorder(&self, name: &str) -> Variable {
        let ty =
            Type::named("java.util.List").with_arguments(vec![Type::named("java.lang.String")]);
        let list = Call::new(
            None,
            Name::Constructor(Type::named("java.util.ArrayList")),
            [],
        );
        Variable::new(ty, name, Expr::from(list.with_diamond()))
    }

    /// An expression such as a field's value is no statement, so it is assigned to a variable.
    fn action(&self, usage: &Usage, call: Expr) -> Expr {
        let focus = usage.scenario.focus;
        let is_statement = usage.operation(focus).is_some_and(|operation| {
            matches!(
                operation.kind,
                OperationKind::Method | OperationKind::Constructor | OperationKind::Write
            ) || is_composite(operation)
                || (operation.is_stub() && !operation.is_lambda())
        });
        if is_statement {
            return call.deferred();
        }
        let unused = Variable::new(self.variable_type(usage, focus), "unused", call);
        Expr::Lambda(Vec::new(), Body::Lines(vec![Stmt::Declare(unused)]))
    }

    fn read_setting(&self, scope: &Scope, restorer: &Restorer, getter: OperationId) -> Expr {
        let getter = &scope.usage.catalog[getter];
        setting_owner(scope, restorer, getter).call(&getter.name, [])
    }

    fn write_setting(&self, scope: &Scope, restorer: &Restorer, saved: Option<Expr>) -> Expr {
        let catalog = scope.usage.catalog;
        let setter = &catalog[restorer.setter];
        let value = match &restorer.value {
            Some(Statement::Literal(ty, Literal::Null)) if !setter.overloads.is_empty() => {
                Some(Expr::null().cast(Type::or_object(&catalog[*ty].source_type)))
            }
            Some(Statement::Literal(ty, value)) => Some(self.literal(&catalog[*ty], value)),
            _ => saved,
        };
        setting_owner(scope, restorer, setter).call(&setter.name, Vec::from_iter(value))
    }

    fn test_annotations(&self, _: &Usage) -> Vec<Annotation> {
        Vec::new()
    }

    fn annotation_array(&self, value: Expr) -> Expr {
        value
    }

    fn temp_dir(&self, style: &Style) -> Member {
        helpers::temp_dir(style)
    }

    fn helper_methods(&self, used: &BTreeSet<Helper>, style: &Style) -> Vec<Member> {
        helpers::methods(used, style)
    }
}

/// The class or the constant on which a setting is read or put back.
fn setting_owner(scope: &Scope, restorer: &Restorer, accessor: &Operation) -> Expr {
    match restorer.constant {
        Some(constant) => call(scope, &scope.usage.catalog[constant], &[]),
        None => Expr::Type(Type::or_object(&accessor.owner_type)),
    }
}
