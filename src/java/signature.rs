//! Reads descriptors and generic signatures (JVMS 4.7.9.1). A malformed one gives `None`.

use super::types::{Name, OBJECT, Primitive, Type};

/// Far above real code, and low enough that no class file can overflow our stack.
const MAX_NESTING: usize = 300;

/// A type variable's declaration.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parameter {
    pub name: Name,
    pub bounds: Vec<Type>,
}

/// What a member takes and gives. A field takes nothing.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Signature {
    pub variables: Vec<Parameter>,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub throws: Vec<Type>,
}

pub(crate) fn field(text: &str) -> Option<Type> {
    Parser { rest: text }.value(0)
}

pub(crate) fn member(text: &str) -> Option<Signature> {
    let mut parser = Parser { rest: text };
    let variables = parser.variables()?;
    let mut parameters = Vec::new();
    if parser.eat('(') {
        while !parser.eat(')') {
            parameters.push(parser.value(0)?);
        }
    }
    let result = parser.value(0)?;
    let mut throws = Vec::new();
    while parser.eat('^') {
        throws.push(parser.value(0)?);
    }
    Some(Signature {
        variables,
        parameters,
        result,
        throws,
    })
}

/// A class's own type variables, and its direct supertypes.
pub(crate) fn class(text: &str) -> Option<(Vec<Parameter>, Vec<Type>)> {
    let mut parser = Parser { rest: text };
    let variables = parser.variables()?;
    let mut supertypes = Vec::new();
    while !parser.rest.is_empty() {
        supertypes.push(parser.value(0)?);
    }
    Some((variables, supertypes))
}

/// A method's parameter types without their packages, such as `String, int[]`.
pub(crate) fn brief_parameters(descriptor: &str) -> String {
    let parameters = member(descriptor).into_iter().flat_map(|it| it.parameters);
    let names: Vec<_> = parameters.map(|it| brief(&it)).collect();
    names.join(", ")
}

fn brief(ty: &Type) -> String {
    match ty {
        Type::Array(element) => brief(element) + "[]",
        Type::Class(name, _) => name.rsplit(['.', '$']).next().unwrap_or_default().into(),
        other => other.to_string(),
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, wanted: char) -> bool {
        self.rest
            .strip_prefix(wanted)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn until(&mut self, ends: &[char]) -> Option<&'a str> {
        let (word, rest) = self.rest.split_at(self.rest.find(ends)?);
        self.rest = rest;
        Some(word)
    }

    fn variables(&mut self) -> Option<Vec<Parameter>> {
        let mut variables = Vec::new();
        if self.eat('<') {
            while !self.eat('>') {
                let name = self.until(&[':'])?.into();
                let mut bounds = Vec::new();
                while self.eat(':') {
                    if !self.rest.starts_with(':') {
                        bounds.push(self.value(0)?);
                    }
                }
                if bounds.is_empty() {
                    bounds.push(Type::named(OBJECT));
                }
                variables.push(Parameter { name, bounds });
            }
        }
        Some(variables)
    }

    fn value(&mut self, depth: usize) -> Option<Type> {
        let first = self.rest.chars().next().filter(|_| depth < MAX_NESTING)?;
        self.eat(first);
        Some(match first {
            'V' => Type::Void,
            '[' => self.value(depth + 1)?.array(),
            '*' => Type::wildcard(),
            '+' => Type::Extends(Box::new(self.value(depth + 1)?)),
            '-' => Type::Super(Box::new(self.value(depth + 1)?)),
            'T' => {
                let name = self.until(&[';'])?;
                self.eat(';');
                Type::Variable(name.into())
            }
            'L' => self.class(depth)?,
            code => Type::Primitive(Primitive::ALL.into_iter().find(|it| it.code() == code)?),
        })
    }

    fn class(&mut self, depth: usize) -> Option<Type> {
        let mut name = String::new();
        let mut arguments = Vec::new();
        loop {
            name += &self.until(&['<', '.', ';'])?.replace('/', ".");
            if self.eat('<') {
                while !self.eat('>') {
                    arguments.push(self.value(depth + 1)?);
                }
            }
            if !self.eat('.') {
                return self.eat(';').then(|| Type::Class(name.into(), arguments));
            }
            name.push('$');
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_generic_method_keeps_its_bounds_and_wildcards() {
        let text =
            "<N:Ljava/lang/Number;:Ljava/lang/Comparable<TN;>;>([ILjava/util/List<-TN;>;)TN;^TX;";
        let signature = member(text).unwrap();

        assert_eq!(
            signature.variables[0].bounds[1].to_string(),
            "java.lang.Comparable<N>"
        );
        assert_eq!(signature.parameters[0].to_string(), "int[]");
        assert_eq!(
            signature.parameters[1].to_string(),
            "java.util.List<? super N>"
        );
        assert_eq!(signature.throws, [Type::Variable("X".into())]);
    }

    #[test]
    fn an_inner_class_carries_the_arguments_of_its_outer_class() {
        let parsed = field("La/Outer<TT;>.Inner<*>;").unwrap();

        assert_eq!(parsed.to_string(), "a.Outer$Inner<T, ?>");
    }

    #[test]
    fn every_truncation_of_a_signature_is_refused() {
        let text = "<T::La/B<+TT;>;>(La/Ü<TT;>.C;[J)La/D;";

        for (end, _) in text.char_indices() {
            assert_eq!(member(&text[..end]), None, "{}", &text[..end]);
        }
        assert_eq!(field(&"[".repeat(100_000)), None);
    }

    #[test]
    fn parameters_are_named_briefly() {
        let descriptor = "(J[[ILjava/util/Map$Entry;[Ljava/lang/String;)V";
        assert_eq!(
            brief_parameters(descriptor),
            "long, int[][], Entry, String[]"
        );
        assert_eq!(brief_parameters("(Lbroken"), "");
    }
}
