//! Kotlin's side of the writer: the trees for its calls, literals and stubs, and its printer.

mod assertions;
mod blocks;
mod calls;
mod helpers;
mod literals;
mod names;
mod printer;
mod stubs;
mod types;
mod typing;

use std::collections::BTreeSet;

use self::printer::PRINTER;
use super::Style;
use super::assertions::Table;
use super::dialect::{Dialect, Literals};
use super::print::Printer;
use super::scope::Scope;
use super::tree::{Annotation, Body, Call, Expr, Fragment, Helper, Member, Stmt, Type, Variable};
use super::usage::Usage;
use crate::catalog::OperationId;
use crate::suite::Restorer;
use crate::testcase::Statement;

/// The warnings that a test whose types are all written out may cause.
const CAST_WARNINGS: [&str; 2] = ["UNCHECKED_CAST", "USELESS_CAST"];

pub(super) struct Kotlin;

impl Dialect for Kotlin {
    fn printer(&self) -> &'static dyn Printer {
        PRINTER
    }

    fn assertion_table(&self, usage: &Usage) -> Table {
        assertions::table(usage.options.style)
    }

    fn reserved_names(&self, usage: &Usage) -> Vec<String> {
        names::reserved(usage)
    }

    fn expression(&self, scope: &Scope, position: usize) -> Expr {
        let usage = scope.usage;
        let expression = match &usage.statements[position] {
            Statement::Literal(ty, value) => self.literal(&usage.catalog[*ty], value),
            Statement::Call(id, _) => {
                calls::call(scope, position, &usage.catalog[*id]).unwrap_or_else(Expr::null)
            }
        };
        expression.non_null_if(
            typing::is_declared_nullable(usage, position)
                && typing::must_be_present(usage, position),
        )
    }

    fn can_inline(&self, usage: &Usage, position: usize) -> bool {
        let is_stub = usage
            .operation(position)
            .is_some_and(|it| it.is_stub() || it.is_block());
        !is_stub
            || typing::is_lambda_argument(usage, position)
            || blocks::is_absorbed(usage, position)
    }

    /// A block of several lines is easier to read outside the brackets of an assertion.
    fn needs_variable(&self, scope: &Scope, position: usize) -> bool {
        scope.usage.statements[position]
            .uses()
            .any(|at| PRINTER.extent(&scope.values[at]).is_multiline)
    }

    fn variable_type(&self, usage: &Usage, position: usize) -> Type {
        let ty = typing::own_type(usage, position);
        match &ty.arguments[..] {
            [receiver, result] if blocks::is_block(usage, position) => Type::Function {
                receiver: Some(types::of(receiver).into()),
                parameters: Vec::new(),
                result: types::of(result).into(),
            },
            _ => types::of(&ty),
        }
    }

    fn is_nullable(&self, usage: &Usage, position: usize) -> bool {
        typing::is_declared_nullable(usage, position) && !typing::must_be_present(usage, position)
    }

    fn recorder(&self, name: &str) -> Variable {
        let element = vec![Type::named("kotlin.String")];
        let ty = Type::named("kotlin.collections.MutableList").with_arguments(element.clone());
        Variable::new(
            ty,
            name,
            Expr::from(Call::new(None, "mutableListOf", []).with_types(element)),
        )
    }

    fn action(&self, _: &Usage, call: Expr) -> Expr {
        match PRINTER.extent(&call).is_multiline {
            true => Expr::Lambda(Vec::new(), Body::Lines(vec![Stmt::Expr(call)])),
            false => call.deferred(),
        }
    }

    fn read_setting(&self, scope: &Scope, _: &Restorer, getter: OperationId) -> Expr {
        calls::of_setting(&scope.usage.catalog[getter], None).unwrap_or_else(Expr::null)
    }

    fn write_setting(&self, scope: &Scope, restorer: &Restorer, saved: Option<Expr>) -> Expr {
        let catalog = scope.usage.catalog;
        let setter = &catalog[restorer.setter];
        let value = match &restorer.value {
            Some(Statement::Literal(ty, value)) => Some(self.literal(&catalog[*ty], value)),
            Some(Statement::Call(getter, _)) => {
                let is_nullable = catalog[*getter]
                    .kotlin
                    .iter()
                    .any(|it| it.result.is_nullable);
                saved.map(|value| {
                    value.non_null_if(is_nullable && !setter.accepts_null(setter.inputs.len() - 1))
                })
            }
            None => saved,
        };
        calls::of_setting(setter, value).unwrap_or_else(Expr::null)
    }

    /// They let a test compile even where warnings are errors.
    fn test_annotations(&self, usage: &Usage) -> Vec<Annotation> {
        let calls = || {
            usage
                .scenario
                .test
                .operations()
                .filter_map(|id| usage.catalog[id].kotlin.as_ref())
        };
        let opt_ins: BTreeSet<_> = calls().flat_map(|it| &it.opt_ins).collect();
        let opt_ins = opt_ins
            .into_iter()
            .map(|it| class_reference(it.into(), "::class"));
        let deprecation = calls().any(|it| it.is_deprecated).then_some("DEPRECATION");
        let warnings = deprecation
            .into_iter()
            .chain(CAST_WARNINGS.into_iter().filter(|_| usage.options.explicit));
        let warnings = warnings.map(|it| Expr::Literal(format!("\"{it}\"")));
        let mut annotations = vec![
            Annotation::new("kotlin.OptIn", Vec::from_iter(opt_ins)),
            Annotation::new("kotlin.Suppress", Vec::from_iter(warnings)),
        ];
        annotations.retain(|Annotation(_, arguments)| !arguments.is_empty());
        annotations
    }

    fn annotation_array(&self, value: Expr) -> Expr {
        let [open, close] = ["[", "]"].map(|it| Fragment::Source(it.into()));
        Expr::Template(vec![open, Fragment::Values(vec![value]), close])
    }

    fn temp_dir(&self, style: &Style) -> Member {
        helpers::temp_dir(style)
    }

    fn helper_methods(&self, used: &BTreeSet<Helper>, style: &Style) -> Vec<Member> {
        helpers::functions(used, style)
    }
}

/// A type with a suffix that starts with `::class`.
fn class_reference(ty: Type, suffix: &str) -> Expr {
    Expr::Template(vec![
        Fragment::Operand(Expr::Type(ty)),
        Fragment::Source(suffix.into()),
    ])
}
