//! Prints the parts of the syntax tree that Java writes in its own way.

use crate::render::literals::ascii;
use crate::render::print::{CONTINUATION, Document, Imports, Printer, Wrapping};
use crate::render::tree::{Body, Call, Class, Expr, Method, Name, Type, Variable};

pub(in crate::render) const PRINTER: &dyn Printer = &JavaPrinter;

struct JavaPrinter;

impl Printer for JavaPrinter {
    fn identifier(&self, name: &str) -> String {
        ascii(name)
    }

    fn is_built_in(&self, package: &str, _: &str) -> bool {
        package == "java.lang"
    }

    fn wrapping(&self) -> Wrapping {
        Wrapping {
            brace_depth: 1,
            breaks_after_plus: false,
        }
    }

    fn terminator(&self) -> &'static str {
        ";"
    }

    fn call(&self, out: &mut Document, call: &Call) {
        let type_arguments = |out: &mut Document| {
            if let Some(types) = &call.type_arguments {
                PRINTER.type_arguments(out, types);
            }
        };
        match &call.name {
            Name::Constructor(Type::Plain(inner_class)) => {
                out.code("new ");
                PRINTER.word(out, inner_class);
                type_arguments(out);
            }
            Name::Constructor(class) => {
                out.code("new ");
                PRINTER.ty(out, class);
                type_arguments(out);
            }
            method => {
                type_arguments(out);
                PRINTER.name(out, method);
            }
        }
        PRINTER.list(out, "(", call.arguments.iter().chain(&call.lambda), ")");
    }

    /// After a class in brackets, a minus would be read as a subtraction.
    fn cast(&self, out: &mut Document, ty: &Type, value: &Expr) {
        out.code("(");
        PRINTER.ty(out, ty);
        out.code(") ");
        match matches!(value, Expr::Operation(..))
            || (value.is_negative() && !matches!(ty, Type::Plain(_)))
        {
            true => PRINTER.operand(out, value),
            false => PRINTER.expression(out, value),
        }
    }

    fn class_literal(&self, out: &mut Document, ty: &Type) {
        PRINTER.ty(out, ty);
        out.code(".class");
    }

    fn class_of(&self, out: &mut Document, value: &Expr) {
        PRINTER.suffixed(out, value, ".getClass()");
    }

    fn lambda(&self, out: &mut Document, parameters: &[String], body: &Body) {
        match parameters {
            [only] => out.code(&format!("{only} ->")),
            _ => out.code(&format!("({}) ->", parameters.join(", "))),
        }
        self.body(out, body);
    }

    fn object_head(&self, out: &mut Document, supertype: &Expr) {
        PRINTER.suffixed(out, supertype, " {");
    }

    fn variable(&self, out: &mut Document, variable: &Variable) {
        variable
            .modifiers
            .iter()
            .for_each(|it| out.code(&format!("{it} ")));
        PRINTER.ty(out, &variable.ty);
        out.code(" ");
        PRINTER.word(out, &variable.name);
        match &variable.value {
            // An array's type need not be said twice.
            Some(Expr::Array(ty, elements)) if *ty == variable.ty => {
                PRINTER.list(out, " = {", elements, "}")
            }
            Some(value) => PRINTER.prefixed(out, " = ", value),
            None => {}
        }
    }

    fn method(&self, out: &mut Document, method: &Method) {
        if method.is_override {
            out.code("@");
            PRINTER.ty(out, &Type::named("java.lang.Override"));
            out.code(" ");
        }
        out.code(visibility(method.is_public));
        if method.is_private_static {
            out.code("private static ");
        }
        match &method.result {
            Some(result) => PRINTER.ty(out, result),
            None => out.code("void"),
        }
        out.code(" ");
        PRINTER.word(out, &method.name);
        out.code("(");
        out.separated(&method.parameters, ", ", |out, parameter| {
            PRINTER.ty(out, &parameter.ty);
            out.code(if parameter.is_varargs { "... " } else { " " });
            PRINTER.word(out, &parameter.name);
        });
        out.code(")");
        if let Some(exception) = &method.throws {
            out.code(" throws ");
            PRINTER.ty(out, exception);
        }
        self.body(out, &method.body);
    }

    fn body(&self, out: &mut Document, body: &Body) {
        match body {
            Body::Value(value) => PRINTER.prefixed(out, " ", value),
            Body::ValueBelow(value) => {
                out.indented(CONTINUATION, Document::new_line);
                PRINTER.expression(out, value);
            }
            Body::OneLine(statements) if statements.is_empty() => out.code(" {}"),
            Body::OneLine(statements) => {
                out.code(" { ");
                out.separated(statements, " ", |out, it| PRINTER.statement(out, it));
                out.code(" }");
            }
            Body::Lines(statements) => {
                out.code(" ");
                PRINTER.block(out, statements);
            }
        }
    }

    fn comment(&self, out: &mut Document, text: &str) {
        out.atom(&format!("// {}", ascii(text)));
    }

    fn class_head(&self, out: &mut Document, class: &Class) {
        out.code(&format!(
            "{}class {} {{",
            visibility(class.is_public),
            ascii(&class.name)
        ));
    }

    fn imports(&self, imports: &Imports) -> Vec<Vec<String>> {
        let statics = imports
            .statics
            .iter()
            .map(|(class, name)| format!("import static {class}.{name};"));
        let classes = imports
            .others
            .iter()
            .map(|class| format!("import {};", ascii(class)));
        vec![statics.collect(), classes.collect()]
    }
}

fn visibility(is_public: bool) -> &'static str {
    if is_public { "public " } else { "" }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::print::Namespace;
    use crate::render::tree::{Annotation, Member, Stmt};

    #[test]
    fn brackets_follow_precedence() {
        let sum = Expr::concatenation(["a", "b"].map(Expr::variable));
        let object = || Type::named("java.lang.Object");
        let array = Expr::SizedArray(Type::Array(Type::Array(object().into()).into()), 2);
        for (expression, source) in [
            (sum.clone().call("length", []), "(a + b).length()"),
            (sum.cast(object()), "(Object) (a + b)"),
            (Expr::literal(-1).cast(object()), "(Object) (-1)"),
            (
                Expr::null().cast(object()).call("hashCode", []),
                "((Object) null).hashCode()",
            ),
            (
                Expr::Index(array.into(), vec![Expr::literal(0)]),
                "(new Object[2][])[0]",
            ),
        ] {
            assert_eq!(PRINTER.text_of_value(expression), source);
        }
    }

    #[test]
    fn a_file_imports_what_its_tree_names_and_knows_where_each_line_comes_from() {
        let check = Expr::function(
            Name::of_static("org.junit.Assert", "assertNull"),
            [Expr::variable("größe")],
        );
        let test = Method {
            annotations: vec![Annotation::new("org.junit.Test", [])],
            ..Method::new(
                "runs",
                Body::Lines(vec![Stmt::Assertion(3, vec![Stmt::Expr(check)])]),
            )
        };
        let class = Class {
            annotations: vec![],
            is_public: true,
            name: "LabTest".into(),
            members: vec![Member::Test(7, test)],
        };

        let lines = PRINTER.file(
            &class,
            &Namespace {
                package: "lab",
                own_name: "LabTest",
                neighbours: &[],
            },
        );

        let lines: Vec<_> = lines
            .iter()
            .map(|(text, origin)| (text.as_str(), *origin))
            .collect();
        let in_test = Some((7, None));
        assert_eq!(
            lines,
            [
                ("package lab;", None),
                ("", None),
                ("import static org.junit.Assert.assertNull;", None),
                ("", None),
                ("import org.junit.Test;", None),
                ("", None),
                ("public class LabTest {", None),
                ("", in_test),
                ("    @Test", in_test),
                ("    void runs() {", in_test),
                (r"        assertNull(gr\u00f6\u00dfe);", Some((7, Some(3)))),
                ("    }", in_test),
                ("}", None),
            ]
        );
    }
}
