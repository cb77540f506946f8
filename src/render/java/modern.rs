//! Uses the JDK's newer ways to make collections, paths and texts, where a suite's release has them.

use crate::render::tree::{Call, Expr, Fragment, Helper, Name, Stmt};
use crate::render::walk::roots;

/// The older factories, each with the interface whose `of` takes its place, and the release from which it does.
const FACTORIES: [(&str, &str, &str, u32); 8] = [
    ("java.nio.file.Paths", "get", "java.nio.file.Path", 11),
    ("java.util.Arrays", "asList", "java.util.List", 9),
    ("java.util.Collections", "emptyList", "java.util.List", 9),
    (
        "java.util.Collections",
        "singletonList",
        "java.util.List",
        9,
    ),
    ("java.util.Collections", "emptySet", "java.util.Set", 9),
    ("java.util.Collections", "singleton", "java.util.Set", 9),
    ("java.util.Collections", "emptyMap", "java.util.Map", 9),
    ("java.util.Collections", "singletonMap", "java.util.Map", 9),
];

/// A collection that a test expects is only compared, so either kind does. One that it passes in
/// changes only if `includes_inputs`, since the new kind can be neither changed nor asked for null.
/// Tells whether such an input has changed.
pub(in crate::render) fn modernise(
    statements: &mut [Stmt],
    release: u32,
    includes_inputs: bool,
) -> bool {
    let mut has_new_input = false;
    for root in roots(statements) {
        root.visit(&mut |part| {
            match part {
                Expr::Call(call) => modernise_call(call, release),
                Expr::Template(fragments) if includes_inputs => {
                    has_new_input |= modernise_recipe(fragments, release)
                }
                _ => {}
            }
            true
        });
    }
    has_new_input
}

fn modernise_call(call: &mut Call, release: u32) {
    if call.name == Helper::Repeat.into() && release >= 11 {
        call.target = Some(call.arguments.remove(0));
        call.name = "repeat".into();
    }
    for (class, method, interface, _) in FACTORIES.into_iter().filter(|it| it.3 <= release) {
        if call.target == Some(Expr::class(class))
            && call.name == Name::from(method)
            && can_hold(&call.arguments)
        {
            (call.target, call.name) = (Some(Expr::class(interface)), "of".into());
        }
    }
}

fn modernise_recipe(fragments: &mut [Fragment], release: u32) -> bool {
    let is_held =
        |fragment: &Fragment| !matches!(fragment, Fragment::Values(values) if !can_hold(values));
    if !fragments.iter().all(is_held) {
        return false;
    }
    for (class, method, interface, _) in FACTORIES.into_iter().filter(|it| it.3 <= release) {
        let call = |class, method: &str| {
            [
                Fragment::Operand(Expr::class(class)),
                Fragment::Source(format!(".{method}(")),
            ]
        };
        if let Some(at) = fragments
            .windows(2)
            .position(|it| *it == call(class, method))
        {
            fragments[at..at + 2].clone_from_slice(&call(interface, "of"));
            return true;
        }
    }
    false
}

/// The new collections hold no null, and `of` would take a lone array for its elements.
fn can_hold(elements: &[Expr]) -> bool {
    elements.iter().all(|element| match element {
        Expr::Cast(_, inner) => can_hold(std::slice::from_ref(inner)),
        Expr::Array(..) | Expr::SizedArray(..) => false,
        other => *other != Expr::null(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::dialect::Literals;
    use crate::render::java::{Java, PRINTER};

    fn written(value: Expr, release: u32, includes_inputs: bool) -> String {
        let mut statements = [Stmt::Expr(value)];
        modernise(&mut statements, release, includes_inputs);
        PRINTER.text_of(&statements)
    }

    #[test]
    fn an_expected_list_is_modern_from_java_9_on_unless_it_holds_null() {
        let list = |element: &str| Java.list(vec![Expr::literal(element)]);

        assert_eq!(written(list("1"), 9, false), "List.of(1);");
        assert_eq!(written(list("1"), 8, true), "Collections.singletonList(1);");
        assert_eq!(
            written(list("null"), 9, true),
            "Collections.singletonList(null);"
        );
    }

    #[test]
    fn an_input_is_modern_only_on_request() {
        let recipe = Expr::Template(vec![
            Fragment::Operand(Expr::class("java.util.Arrays")),
            Fragment::Source(".asList(".into()),
            Fragment::Values(vec![Expr::literal(1)]),
            Fragment::Source(")".into()),
        ]);

        assert_eq!(written(recipe.clone(), 17, true), "List.of(1);");
        assert_eq!(written(recipe, 17, false), "Arrays.asList(1);");
    }
}
