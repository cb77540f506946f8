//! Subtyping, and choosing arguments for type variables before the search.

use super::classes::Classes;
use crate::java::signature::Parameter;
use crate::java::types::{Bindings, OBJECT, STRING, Type, bound};

/// Subtyping with wildcards is undecidable, so give up below this depth.
const MAX_DEPTH: usize = 8;

/// What to try for a variable whose bounds refuse the preferred class.
const FALLBACKS: [&str; 3] = ["java.lang.Integer", STRING, "java.util.concurrent.TimeUnit"];

impl Classes<'_> {
    /// Whether a value can be passed, with boxing but without an unchecked conversion.
    pub fn is_assignable(&self, from: &Type, to: &Type) -> bool {
        from == to || (to.is_reference() && self.is_subtype(&from.boxed(), to, 0))
    }

    fn is_subtype(&self, from: &Type, to: &Type, depth: usize) -> bool {
        match (from, to) {
            _ if from == to => true,
            _ if depth > MAX_DEPTH => false,
            (_, Type::Class(name, _)) if &**name == OBJECT => from.is_reference(),
            (Type::Array(from), Type::Array(to)) => {
                from.is_reference() && self.is_subtype(from, to, depth + 1)
            }
            (Type::Array(_), _) => to.is("java.lang.Cloneable") || to.is("java.io.Serializable"),
            (Type::Class(..), Type::Class(name, wanted)) => {
                self.as_supertype(from, name).is_some_and(|view| {
                    wanted.iter().enumerate().all(|(position, wanted)| {
                        match view.arguments().get(position) {
                            Some(given) => self.contains(wanted, given, depth + 1),
                            // A raw type converts to `A<?>`, but is no subtype of it inside brackets.
                            None => depth == 0 && *wanted == Type::wildcard(),
                        }
                    })
                })
            }
            _ => false,
        }
    }

    fn contains(&self, wanted: &Type, given: &Type, depth: usize) -> bool {
        match (wanted, given) {
            (Type::Extends(limit), Type::Super(_)) => limit.is(OBJECT),
            (Type::Extends(limit), _) => self.is_subtype(given.without_wildcard(), limit, depth),
            (Type::Super(_), Type::Extends(_)) => false,
            (Type::Super(limit), _) => self.is_subtype(limit, given.without_wildcard(), depth),
            _ => wanted == given,
        }
    }

    /// Binds the variables of `pattern` so that its values are likely to fit `target`.
    pub fn unify(&self, pattern: &Type, target: &Type, bindings: &mut Bindings) {
        match (pattern.without_wildcard(), target.without_wildcard()) {
            _ if *target == Type::wildcard() => {}
            (Type::Variable(name), value)
                if value.is_reference() && bound(bindings, name).is_none() =>
            {
                bindings.push((name.clone(), value.clone()));
            }
            (Type::Array(pattern), Type::Array(target)) => self.unify(pattern, target, bindings),
            (pattern @ Type::Class(..), Type::Class(name, arguments)) => {
                let view = self.as_supertype(pattern, name);
                for (pattern, target) in view.iter().flat_map(Type::arguments).zip(arguments) {
                    self.unify(pattern, target, bindings);
                }
            }
            _ => {}
        }
    }

    /// Gives each unbound variable a class within its bounds, `preferred` if possible, and tells
    /// whether all are then within bounds. `subtypes` lists candidates for a recursive bound.
    pub fn bind_rest(
        &self,
        variables: &[Parameter],
        bindings: &mut Bindings,
        preferred: &str,
        subtypes: &dyn Fn(&str) -> Vec<Type>,
    ) -> bool {
        let is_unbound = |bindings: &Bindings, it: &Parameter| bound(bindings, &it.name).is_none();
        loop {
            let unbound: Vec<_> = variables
                .iter()
                .filter(|it| is_unbound(bindings, it))
                .collect();
            let waits = |variable: &Parameter| {
                let others = || unbound.iter().filter(|other| other.name != variable.name);
                let is_other =
                    |part: &Type| others().any(|other| *part == Type::Variable(other.name.clone()));
                variable.bounds.iter().any(|limit| limit.any(&is_other))
            };
            let Some(next) = unbound.iter().find(|it| !waits(it)).or(unbound.first()) else {
                return variables
                    .iter()
                    .all(|variable| self.is_within_bounds(variable, bindings));
            };
            if !self.bind_one(next, bindings, preferred, subtypes) {
                return false;
            }
        }
    }

    fn bind_one(
        &self,
        variable: &Parameter,
        bindings: &mut Bindings,
        preferred: &str,
        subtypes: &dyn Fn(&str) -> Vec<Type>,
    ) -> bool {
        let limit = match &variable.bounds[0] {
            Type::Variable(other) => bound(bindings, other).map(|it| it.without_wildcard().clone()),
            limit => Some(limit.substitute(bindings)),
        };
        let Some(limit) = limit else { return false };
        let plain = [preferred].into_iter().chain(FALLBACKS).map(Type::named);
        let related = limit
            .class_name()
            .into_iter()
            .flat_map(|class| subtypes(class));
        for candidate in plain.chain([limit.clone()]).chain(related) {
            if candidate.has_variables() {
                continue;
            }
            let mut tried = bindings.clone();
            tried.push((variable.name.clone(), candidate.clone()));
            // In `<A extends Foo<A, B>, B ...>`, the choice for A settles B.
            if let Some(view) = limit
                .class_name()
                .and_then(|class| self.as_supertype(&candidate, class))
            {
                self.unify(&limit, &view, &mut tried);
            }
            if self.is_within_bounds(variable, &tried) {
                *bindings = tried;
                return true;
            }
        }
        false
    }

    /// The type with each wildcard's bound in its place. None if the class does not allow those.
    pub fn without_wildcards(&self, ty: &Type) -> Option<Type> {
        let class = self.of(ty)?;
        let arguments = ty
            .arguments()
            .iter()
            .map(|it| it.without_wildcard().clone());
        let plain = Type::Class(class.name.clone(), arguments.collect());
        let is_allowed = class.bindings(&plain).is_none_or(|bindings| {
            let mut variables = class.variables.iter();
            variables.all(|it| self.is_within_bounds(it, &bindings))
        });
        is_allowed.then_some(plain)
    }

    fn is_within_bounds(&self, variable: &Parameter, bindings: &Bindings) -> bool {
        bound(bindings, &variable.name).is_some_and(|value| {
            variable.bounds.iter().all(|limit| {
                !limit.captures(bindings) && self.is_subtype(value, &limit.substitute(bindings), 0)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::java::signature;
    use crate::subject::sample;

    fn is_assignable(from: &str, to: &str) -> bool {
        let [from, to] = [from, to].map(|text| signature::field(text).unwrap());
        Classes::new(&sample::describe, "shop").is_assignable(&from, &to)
    }

    #[test]
    fn type_arguments_are_invariant_unless_there_is_a_wildcard() {
        assert!(!is_assignable(
            "Lshop/Rule<Ljava/lang/String;>;",
            "Lshop/Rule<Ljava/lang/Object;>;"
        ));
        assert!(is_assignable(
            "Lshop/Rule<Ljava/lang/String;>;",
            "Lshop/Rule<+Ljava/lang/Object;>;"
        ));
        assert!(is_assignable(
            "Lshop/Rule<Ljava/lang/Object;>;",
            "Lshop/Rule<-Ljava/lang/String;>;"
        ));
        assert!(!is_assignable(
            "Lshop/Rule<+Ljava/lang/String;>;",
            "Lshop/Rule<-Ljava/lang/String;>;"
        ));
    }

    #[test]
    fn a_primitive_is_boxed_but_an_array_of_them_is_not() {
        assert!(is_assignable(
            "I",
            "Ljava/lang/Comparable<Ljava/lang/Integer;>;"
        ));
        assert!(!is_assignable("Ljava/lang/Integer;", "I"));
        assert!(!is_assignable("[I", "[Ljava/lang/Object;"));
        assert!(is_assignable("[[I", "[Ljava/lang/Object;"));
    }

    #[test]
    fn a_raw_type_takes_any_arguments_and_gives_none() {
        assert!(!is_assignable(
            "Lshop/Rule<Lshop/Rule;>;",
            "Lshop/Rule<+Lshop/Rule<*>;>;"
        ));
        assert!(is_assignable(
            "Lshop/Rule<Ljava/lang/String;>;",
            "Lshop/Rule;"
        ));
        assert!(!is_assignable(
            "Lshop/Rule;",
            "Lshop/Rule<Ljava/lang/String;>;"
        ));
    }

    #[test]
    fn a_wildcard_gives_way_to_its_bound_only_where_the_variable_allows_that() {
        let classes = Classes::new(&sample::describe, "shop");
        let plain = |it: &str| classes.without_wildcards(&signature::field(it).unwrap());

        assert_eq!(
            plain("Lshop/Rule<*>;"),
            signature::field("Lshop/Rule<Ljava/lang/Object;>;")
        );
        assert_eq!(plain("Lshop/Node<*>;"), None);
    }

    #[test]
    fn a_variable_gets_a_class_within_its_bounds() {
        let classes = Classes::new(&sample::describe, "shop");
        let choice = |class: &str| {
            let mut bindings = Bindings::new();
            let variables = &classes.get(class).unwrap().variables;
            assert!(
                classes.bind_rest(variables, &mut bindings, OBJECT, &|_| vec![Type::named(
                    "shop.Leaf"
                )])
            );
            bindings[0].1.to_string()
        };

        assert_eq!(choice("shop.Rule"), OBJECT);
        assert_eq!(choice("shop.Crate"), "java.lang.Integer");
        assert_eq!(choice("shop.Node"), "shop.Leaf");
    }
}
