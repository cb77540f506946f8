//! Prints the parts of the syntax tree that Kotlin writes in its own way.

use std::collections::BTreeSet;

use super::names::{identifier, is_imported_by_default};
use crate::render::print::{Document, Imports, Printer, Wrapping};
use crate::render::tree::{Body, Call, Class, Expr, Method, Stmt, Type, Variable};

pub(super) const PRINTER: &dyn Printer = &KotlinPrinter;

/// The imports that IntelliJ puts last, in this order.
const LAST_IMPORTS: [&str; 3] = ["java.", "javax.", "kotlin."];

struct KotlinPrinter;

impl Printer for KotlinPrinter {
    fn identifier(&self, name: &str) -> String {
        identifier(name)
    }

    fn is_built_in(&self, package: &str, name: &str) -> bool {
        is_imported_by_default(package, name)
    }

    /// A line breaks before a lambda rather than inside it. One that started with a plus would be a
    /// statement of its own.
    fn wrapping(&self) -> Wrapping {
        Wrapping {
            brace_depth: 2,
            breaks_after_plus: true,
        }
    }

    fn closing_call(&self) -> Option<&'static str> {
        Some(".use ")
    }

    fn terminator(&self) -> &'static str {
        ""
    }

    fn call(&self, out: &mut Document, call: &Call) {
        PRINTER.name(out, &call.name);
        if let Some(types) = &call.type_arguments {
            PRINTER.type_arguments(out, types);
        }
        if call.lambda.is_none() || !call.arguments.is_empty() {
            PRINTER.list(out, "(", &call.arguments, ")");
        }
        if let Some(lambda) = &call.lambda {
            PRINTER.prefixed(out, " ", lambda);
        }
    }

    fn cast(&self, out: &mut Document, ty: &Type, value: &Expr) {
        PRINTER.suffixed(out, value, " as ");
        PRINTER.ty(out, ty);
    }

    fn class_literal(&self, out: &mut Document, ty: &Type) {
        PRINTER.ty(out, ty);
        out.code("::class.java");
    }

    fn class_of(&self, out: &mut Document, value: &Expr) {
        PRINTER.suffixed(out, value, ".javaClass");
    }

    fn lambda(&self, out: &mut Document, parameters: &[String], body: &Body) {
        match body {
            Body::Value(value) | Body::ValueBelow(value) => {
                one_line(out, parameters, &[Stmt::Expr((**value).clone())])
            }
            Body::OneLine(statements) => one_line(out, parameters, statements),
            Body::Lines(statements) => PRINTER.block(out, statements),
        }
    }

    fn object_head(&self, out: &mut Document, supertype: &Expr) {
        PRINTER.prefixed(out, "object : ", supertype);
        out.code(" {");
    }

    /// The compiler infers the type of anything but a lambda.
    fn variable(&self, out: &mut Document, variable: &Variable) {
        out.code("val ");
        PRINTER.word(out, &variable.name);
        if matches!(variable.value, None | Some(Expr::Lambda(..))) {
            typed(out, &variable.ty);
        }
        if let Some(value) = &variable.value {
            PRINTER.prefixed(out, " = ", value);
        }
    }

    fn method(&self, out: &mut Document, method: &Method) {
        out.code(if method.is_override {
            "override fun "
        } else {
            "fun "
        });
        PRINTER.word(out, &method.name);
        out.code("(");
        out.separated(&method.parameters, ", ", |out, parameter| {
            out.code(if parameter.is_varargs { "vararg " } else { "" });
            PRINTER.word(out, &parameter.name);
            typed(out, &parameter.ty);
        });
        out.code(")");
        if let Some(result) = &method.result {
            typed(out, result);
        }
        self.body(out, &method.body);
    }

    fn body(&self, out: &mut Document, body: &Body) {
        if let Body::Value(value) | Body::ValueBelow(value) = body {
            return PRINTER.prefixed(out, " = ", value);
        }
        out.code(" ");
        self.lambda(out, &[], body);
    }

    fn comment(&self, out: &mut Document, text: &str) {
        out.atom(&format!("// {text}"));
    }

    fn class_head(&self, out: &mut Document, class: &Class) {
        out.code("class ");
        PRINTER.word(out, &class.name);
        out.code(" {");
    }

    fn imports(&self, imports: &Imports) -> Vec<Vec<String>> {
        let statics = imports
            .statics
            .iter()
            .map(|(class, name)| format!("{class}.{name}"));
        let names = statics.chain(imports.others.iter().map(|it| PRINTER.path(it)));
        let rank = |name: &str| LAST_IMPORTS.iter().position(|it| name.starts_with(it));
        let ordered: BTreeSet<_> = names.map(|it| (rank(&it), it)).collect();
        vec![
            ordered
                .iter()
                .map(|(_, name)| format!("import {name}"))
                .collect(),
        ]
    }
}

fn typed(out: &mut Document, ty: &Type) {
    out.code(": ");
    PRINTER.ty(out, ty);
}

fn one_line(out: &mut Document, parameters: &[String], statements: &[Stmt]) {
    if parameters.is_empty() && statements.is_empty() {
        return out.code("{}");
    }
    out.code("{ ");
    if !parameters.is_empty() {
        out.code(&format!("{} -> ", parameters.join(", ")));
    }
    out.separated(statements, "; ", |out, it| PRINTER.statement(out, it));
    out.code(if statements.is_empty() { "}" } else { " }" });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_expression_with_an_operator_gets_brackets() {
        let sum = Expr::Operation('+', vec![Expr::variable("a"), Expr::literal(-1)]);
        let text = Type::Nullable(Type::named("kotlin.String").into());
        let with_lambda = Call::new(None, "map", []).with_lambda(sum.clone().deferred());
        for (target, source) in [
            (sum, "(a + -1).size"),
            (Expr::null().cast(text), "(null as String?).size"),
            (with_lambda.into(), "map { a + -1 }.size"),
            (Expr::variable("in").non_null_if(true), "`in`!!.size"),
        ] {
            assert_eq!(PRINTER.text_of_value(target.field("size")), source);
        }
    }

    #[test]
    fn only_a_lambdas_variable_states_its_type() {
        let int = || Type::named("kotlin.Int");
        let function = Type::Function {
            receiver: None,
            parameters: vec![int(), int()],
            result: int().into(),
        };
        let lambda = Expr::Lambda(
            vec!["x".into(), "_".into()],
            Body::Value(Expr::variable("x").into()),
        );
        let variables = [
            Variable::new(int(), "one", Expr::literal(1)),
            Variable::new(function, "first", lambda),
        ];

        assert_eq!(
            PRINTER.text_of(&variables.map(Stmt::Declare)),
            "val one = 1\nval first: (Int, Int) -> Int = { x, _ -> x }"
        );
    }
}
