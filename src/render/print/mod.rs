//! Turns the syntax tree into text: first into tokens, then through the imports into wrapped lines.
//!
//! This file prints what Java and Kotlin write alike. Each has a [`Printer`] for the rest.

mod document;
mod imports;
mod wrap;

pub(crate) use document::Origin;
pub(super) use document::{Document, Extent};
pub(super) use imports::{Imports, Namespace};
pub(super) use wrap::{CONTINUATION, Wrapping};

use self::document::Token;
use self::wrap::LongLine;
use super::tree::{
    Annotation, Body, Call, Class, Expr, Fragment, Member, Method, Name, Stmt, Symbol, Type,
    Variable,
};

pub(super) const INDENT: usize = 4;

/// The parts of the syntax that differ between languages.
pub(super) trait Printer {
    /// A name as the language must write it.
    fn identifier(&self, name: &str) -> String;
    /// Whether every file sees the class or the function of this name in this package.
    fn is_built_in(&self, package: &str, name: &str) -> bool;
    fn wrapping(&self) -> Wrapping;
    /// What ends a statement.
    fn terminator(&self) -> &'static str;

    /// The call that closes a value after a block, in a language whose `try` takes no resources.
    fn closing_call(&self) -> Option<&'static str> {
        None
    }

    /// A call from its name on.
    fn call(&self, out: &mut Document, call: &Call);
    fn cast(&self, out: &mut Document, ty: &Type, value: &Expr);
    fn class_literal(&self, out: &mut Document, ty: &Type);
    fn class_of(&self, out: &mut Document, value: &Expr);
    fn lambda(&self, out: &mut Document, parameters: &[String], body: &Body);
    /// An anonymous class, up to its opening brace.
    fn object_head(&self, out: &mut Document, supertype: &Expr);

    /// A declaration from its modifiers on, without a terminator.
    fn variable(&self, out: &mut Document, variable: &Variable);
    /// A method after its annotations.
    fn method(&self, out: &mut Document, method: &Method);
    /// What follows the signature of a method or an accessor.
    fn body(&self, out: &mut Document, body: &Body);
    fn comment(&self, out: &mut Document, text: &str);
    /// A class after its annotations, up to its opening brace.
    fn class_head(&self, out: &mut Document, class: &Class);
    /// The `import` lines, in groups that blank lines set apart.
    fn imports(&self, imports: &Imports) -> Vec<Vec<String>>;
}

impl dyn Printer {
    /// A whole source file. Each line comes with its origin.
    pub fn file(&self, class: &Class, namespace: &Namespace) -> Vec<(String, Origin)> {
        let mut out = Document::default();
        out.new_line();
        self.annotations(&mut out, &class.annotations);
        self.class_head(&mut out, class);
        out.indented(INDENT, |out| self.members(out, &class.members));
        out.new_line();
        out.code("}");

        let imports = self.imports_of(&out, namespace);
        let package = Some(namespace.package).filter(|it| !it.is_empty());
        let package = package.map(|it| format!("package {}{}", self.path(it), self.terminator()));
        let groups = [Vec::from_iter(package)]
            .into_iter()
            .chain(self.imports(&imports));
        let head = groups
            .filter(|it| !it.is_empty())
            .flat_map(|it| it.into_iter().chain([String::new()]));
        head.map(|line| (line, None))
            .chain(self.lines(&out, &imports))
            .collect()
    }

    /// The lines of a part of a file, as if the file had imported what they use.
    pub fn excerpt(&self, document: &Document, namespace: &Namespace) -> Vec<String> {
        let imports = self.imports_of(document, namespace);
        self.lines(document, &imports)
            .into_iter()
            .map(|it| it.0)
            .collect()
    }

    pub fn extent(&self, expression: &Expr) -> Extent {
        let mut out = Document::default();
        self.expression(&mut out, expression);
        out.extent()
    }

    fn imports_of(&self, document: &Document, namespace: &Namespace) -> Imports {
        Imports::choose(document.symbols(), namespace, |package, name| {
            self.is_built_in(package, name)
        })
    }

    fn lines(&self, document: &Document, imports: &Imports) -> Vec<(String, Origin)> {
        let mut lines = Vec::new();
        for line in &document.lines {
            let mut long = LongLine::new(line.indent, self.wrapping());
            for token in &line.tokens {
                match token {
                    Token::Code(code) => long.push_code(code),
                    Token::Atom(atom) => long.push_atom(atom),
                    Token::Symbol(symbol) => long.push_atom(&self.path(&imports.name_of(symbol))),
                }
            }
            lines.extend(long.wrap().into_iter().map(|text| (text, line.origin)));
        }
        lines
    }

    /// Names with dots between them.
    pub fn path(&self, path: &str) -> String {
        let names: Vec<_> = path.split('.').map(|it| self.identifier(it)).collect();
        names.join(".")
    }

    /// The members of a top-level class, each after a blank line.
    pub fn members(&self, out: &mut Document, members: &[Member]) {
        for member in members {
            if let Member::Test(number, _) = member {
                out.origin = Some((*number, None));
            }
            out.new_line();
            self.member(out, member);
            out.origin = None;
        }
    }

    /// Starts a new line.
    pub fn member(&self, out: &mut Document, member: &Member) {
        out.new_line();
        match member {
            Member::Field(field) => self.statement(out, &Stmt::Declare(field.clone())),
            Member::Method(method) | Member::Test(_, method) => {
                if let Some(comment) = &method.comment {
                    self.comment(out, comment);
                    out.new_line();
                }
                self.annotations(out, &method.annotations);
                self.method(out, method);
            }
            Member::Property(name, ty, getter, setter) => {
                self.property(out, name, ty, getter, setter.as_ref())
            }
            Member::Template(fragments) => self.template(out, fragments),
        }
    }

    fn property(
        &self,
        out: &mut Document,
        name: &str,
        ty: &Type,
        getter: &Body,
        setter: Option<&Body>,
    ) {
        out.code(if setter.is_some() {
            "override var "
        } else {
            "override val "
        });
        self.word(out, name);
        out.code(": ");
        self.ty(out, ty);
        let Some(setter) = setter else {
            out.code(" get()");
            return self.body(out, getter);
        };
        out.indented(INDENT, |out| {
            for (head, body) in [("get()", getter), ("set(value)", setter)] {
                out.new_line();
                out.code(head);
                self.body(out, body);
            }
        });
    }

    /// Each is followed by a new line.
    fn annotations(&self, out: &mut Document, annotations: &[Annotation]) {
        for Annotation(class, arguments) in annotations {
            out.code("@");
            self.ty(out, class);
            if !arguments.is_empty() {
                self.list(out, "(", arguments, ")");
            }
            out.new_line();
        }
    }

    /// Statements in braces, each on a line of its own.
    pub fn block(&self, out: &mut Document, statements: &[Stmt]) {
        out.code("{");
        out.indented(INDENT, |out| self.statements(out, statements));
        out.new_line();
        out.code("}");
    }

    /// Each starts a new line.
    pub fn statements(&self, out: &mut Document, statements: &[Stmt]) {
        for statement in statements {
            if !matches!(statement, Stmt::Assertion(..) | Stmt::Building(_)) {
                out.new_line();
            }
            self.statement(out, statement);
        }
    }

    pub fn statement(&self, out: &mut Document, statement: &Stmt) {
        match statement {
            Stmt::Expr(value) => self.expression(out, value),
            Stmt::Return(value) => self.prefixed(out, "return ", value),
            Stmt::Declare(variable) => {
                self.annotations(out, &variable.annotations);
                self.variable(out, variable);
            }
            Stmt::Blank => return,
            Stmt::Building(statements) => return self.statements(out, statements),
            Stmt::Try {
                resources,
                body,
                finally,
            } => return self.try_block(out, resources, body, finally),
            Stmt::Assertion(number, statements) => {
                let outside = out.origin;
                out.origin = outside.map(|(test, _)| (test, Some(*number)));
                self.statements(out, statements);
                out.origin = outside;
                return;
            }
        }
        out.code(self.terminator());
    }

    fn try_block(
        &self,
        out: &mut Document,
        resources: &[Variable],
        body: &[Stmt],
        finally: &[Stmt],
    ) {
        if let ([resource], [], Some(closing)) = (resources, finally, self.closing_call()) {
            self.variable(out, resource);
            out.new_line();
            self.word(out, &resource.name);
            out.code(closing);
            return self.block(out, body);
        }
        out.code("try ");
        if let [first, others @ ..] = resources {
            out.code("(");
            self.variable(out, first);
            for resource in others {
                out.code(";");
                out.indented(CONTINUATION, Document::new_line);
                self.variable(out, resource);
            }
            out.code(") ");
        }
        self.block(out, body);
        if !finally.is_empty() {
            out.code(" finally ");
            self.block(out, finally);
        }
    }

    pub fn expression(&self, out: &mut Document, expression: &Expr) {
        match expression {
            Expr::Literal(token) => out.atom(token),
            Expr::Variable(name) => self.word(out, name),
            Expr::Type(ty) => self.ty(out, ty),
            Expr::Field(target, name) => {
                self.target(out, target.as_deref(), false);
                self.name(out, name);
            }
            Expr::SafeField(target, name) => {
                self.suffixed(out, target, "?.");
                self.word(out, name);
            }
            Expr::Call(call) => {
                self.target(out, call.target.as_ref(), call.starts_line);
                self.call(out, call);
            }
            Expr::Index(target, indices) => {
                self.operand(out, target);
                self.list(out, "[", indices, "]");
            }
            Expr::Operation(operator, operands) => self.operation(out, *operator, operands),
            Expr::Assign(target, value) => {
                self.expression(out, target);
                self.prefixed(out, " = ", value);
            }
            Expr::Cast(ty, value) => self.cast(out, ty, value),
            Expr::NonNull(value) => self.suffixed(out, value, "!!"),
            Expr::Named(name, value) => {
                self.word(out, name);
                self.prefixed(out, " = ", value);
            }
            Expr::Spread(array) => {
                out.code("*");
                self.operand(out, array);
            }
            Expr::Throw(exception) => self.prefixed(out, "throw ", exception),
            Expr::ClassLiteral(ty) => self.class_literal(out, ty),
            Expr::ClassOf(value) => self.class_of(out, value),
            Expr::Array(ty, elements) => {
                out.code("new ");
                self.ty(out, ty);
                self.list(out, " {", elements, "}");
            }
            Expr::SizedArray(ty, length) => self.sized_array(out, ty, *length),
            Expr::Initializer(elements) => self.list(out, "{", elements, "}"),
            Expr::Lambda(parameters, body) => self.lambda(out, parameters, body),
            Expr::Object(supertype, members) => {
                self.object_head(out, supertype);
                out.indented(INDENT, |out| {
                    members.iter().for_each(|it| self.member(out, it))
                });
                if !members.is_empty() {
                    out.new_line();
                }
                out.code("}");
            }
            Expr::Template(fragments) => self.template(out, fragments),
        }
    }

    /// An expression that an operator or a suffix applies to as a whole.
    pub fn operand(&self, out: &mut Document, expression: &Expr) {
        match needs_brackets(expression) {
            true => self.list(out, "(", [expression], ")"),
            false => self.expression(out, expression),
        }
    }

    pub fn prefixed(&self, out: &mut Document, prefix: &str, expression: &Expr) {
        out.code(prefix);
        self.expression(out, expression);
    }

    pub fn suffixed(&self, out: &mut Document, expression: &Expr, suffix: &str) {
        self.operand(out, expression);
        out.code(suffix);
    }

    pub fn list<'a>(
        &self,
        out: &mut Document,
        open: &str,
        items: impl IntoIterator<Item = &'a Expr>,
        close: &str,
    ) {
        out.code(open);
        out.separated(items, ", ", |out, item| self.expression(out, item));
        out.code(close);
    }

    /// What a member belongs to, with the dot.
    fn target(&self, out: &mut Document, target: Option<&Expr>, dot_starts_line: bool) {
        if let Some(target) = target {
            self.operand(out, target);
            if dot_starts_line {
                out.indented(CONTINUATION, Document::new_line);
            }
            out.code(".");
        }
    }

    fn operation(&self, out: &mut Document, operator: char, operands: &[Expr]) {
        out.separated(
            operands.iter().enumerate(),
            &format!(" {operator} "),
            |out, (at, operand)| match at > 0 && operand.is_negative() {
                true => self.expression(out, operand),
                false => self.operand(out, operand),
            },
        );
    }

    fn sized_array(&self, out: &mut Document, ty: &Type, length: usize) {
        let (mut element, mut dimensions) = (ty, 0);
        while let Type::Array(inner) = element {
            (element, dimensions) = (inner, dimensions + 1);
        }
        out.code("new ");
        self.ty(out, element);
        out.code(&format!("[{length}]"));
        (1..dimensions).for_each(|_| out.code("[]"));
    }

    fn template(&self, out: &mut Document, fragments: &[Fragment]) {
        for fragment in fragments {
            match fragment {
                Fragment::Source(source) => out.source(source),
                Fragment::Values(values) => self.list(out, "", values, ""),
                Fragment::Operand(value) => self.operand(out, value),
                Fragment::TypeArguments(types) if types.is_empty() => {}
                Fragment::TypeArguments(types) => self.type_arguments(out, types),
            }
        }
    }

    pub fn word(&self, out: &mut Document, name: &str) {
        out.atom(&self.identifier(name));
    }

    pub fn name(&self, out: &mut Document, name: &Name) {
        match name {
            Name::Plain(name) => self.word(out, name),
            Name::Symbol(symbol) => out.symbol(symbol.clone()),
            Name::Constructor(ty) => self.ty(out, ty),
        }
    }

    pub fn ty(&self, out: &mut Document, ty: &Type) {
        match ty {
            Type::Class {
                name,
                outer,
                arguments,
            } => {
                let nested = match outer {
                    Some(outer) => {
                        self.ty(out, outer);
                        vec![name.simple_name()]
                    }
                    None => {
                        out.symbol(Symbol::Class(name.outermost()));
                        name.nested().collect()
                    }
                };
                for name in nested {
                    out.code(".");
                    self.word(out, name);
                }
                if !arguments.is_empty() {
                    self.type_arguments(out, arguments);
                }
            }
            Type::Plain(name) => out.atom(name),
            Type::Array(element) => {
                self.ty(out, element);
                out.code("[]");
            }
            Type::Bounded(words, bound) => {
                out.code(&format!("{words} "));
                self.ty(out, bound);
            }
            Type::Nullable(inner) => {
                let is_function = matches!(**inner, Type::Function { .. });
                out.code(if is_function { "(" } else { "" });
                self.ty(out, inner);
                out.code(if is_function { ")?" } else { "?" });
            }
            Type::Function {
                receiver,
                parameters,
                result,
            } => {
                if let Some(receiver) = receiver {
                    self.ty(out, receiver);
                    out.code(".");
                }
                out.code("(");
                out.separated(parameters, ", ", |out, ty| self.ty(out, ty));
                out.code(") -> ");
                self.ty(out, result);
            }
        }
    }

    pub fn type_arguments(&self, out: &mut Document, types: &[Type]) {
        out.code("<");
        out.separated(types, ", ", |out, ty| self.ty(out, ty));
        out.code(">");
    }

    /// The text of some statements, for tests of the code that builds them.
    #[cfg(test)]
    pub fn text_of(&self, statements: &[Stmt]) -> String {
        let mut out = Document::default();
        self.statements(&mut out, statements);
        self.text(&out)
    }

    /// Its text in a file that has imported all that it uses.
    pub fn text_of_member(&self, member: &Member) -> String {
        let mut out = Document::default();
        self.member(&mut out, member);
        self.text(&out)
    }

    fn text(&self, out: &Document) -> String {
        let namespace = Namespace {
            package: "",
            own_name: "",
            neighbours: &[],
        };
        self.excerpt(out, &namespace).join("\n")
    }

    #[cfg(test)]
    pub fn text_of_value(&self, value: Expr) -> String {
        self.text_of(&[Stmt::Expr(value)])
            .trim_end_matches(';')
            .into()
    }
}

/// Whether a suffix or an operator would apply to only a part of the expression.
fn needs_brackets(expression: &Expr) -> bool {
    let is_cast = |(at, fragment): (usize, &Fragment)| match fragment {
        Fragment::Source(source) => {
            (at == 0 && source.starts_with('(')) || source.ends_with(" as ")
        }
        _ => false,
    };
    match expression {
        Expr::Operation(..) | Expr::Assign(..) | Expr::Cast(..) | Expr::Object(..) => true,
        Expr::Array(..) | Expr::SizedArray(..) => true,
        Expr::Template(fragments) => fragments.iter().enumerate().any(is_cast),
        _ => expression.is_negative(),
    }
}
