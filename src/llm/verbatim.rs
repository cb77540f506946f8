//! Takes tests out of a reply as they stand, if they are of a kind that the final check can vouch for.

use crate::merge::ModelSuite;
use crate::render::Framework;
use crate::seeding::java::Case;
use crate::seeding::java::outline::{Outline, is_test};
use crate::source::syntax::{Node, last_part};
use crate::source::tokens::{TokenKind, tokens, words};
use crate::subject::Subject;

/// Any other annotation could run code, or skip some, where the guards do not see it.
const ANNOTATIONS: [&str; 15] = [
    "Test",
    "BeforeMethod",
    "AfterMethod",
    "BeforeEach",
    "AfterEach",
    "BeforeAll",
    "AfterAll",
    "Before",
    "After",
    "DisplayName",
    "TempDir",
    "Override",
    "SuppressWarnings",
    "SafeVarargs",
    "FunctionalInterface",
];

/// The guards watch the subject's use of the clock and the machine, but not a test's own.
const FORBIDDEN: [&str; 15] = [
    "System",
    "Runtime",
    "ProcessBuilder",
    "ProcessHandle",
    "ManagementFactory",
    "InetAddress",
    "NetworkInterface",
    "Thread",
    "MethodHandles",
    "setAccessible",
    "trySetAccessible",
    "native",
    "junit",
    "testng",
    "Assumptions",
];

/// Why some code may not be written as it stands.
pub(crate) fn objection(code: &str) -> Option<String> {
    let all: Vec<_> = tokens(code)
        .filter(|it| it.kind != TokenKind::Comment)
        .map(|it| it.text)
        .collect();
    let word = all
        .iter()
        .find(|it| FORBIDDEN.contains(it))
        .map(|it| format!("it uses {it}"));
    let mut annotations = all
        .windows(2)
        .filter(|it| it[0] == "@" && !ANNOTATIONS.contains(&it[1]));
    word.or(annotations.next().map(|it| format!("it uses @{}", it[1])))
}

/// Why a test, with the members that it needs, may not be written as it stands.
pub(crate) fn obstacle(outline: &Outline, case: Case) -> Option<String> {
    let Some(method) = case.method.filter(|it| it.annotation(&["Test"]).is_some()) else {
        return Some("it is not a plain @Test method".into());
    };
    let checks = words(method.text())
        .any(|it| it.starts_with("assert") || it.starts_with("expect") || it == "fail");
    let unchecked = (!checks).then(|| "it asserts nothing".into());
    unchecked.or_else(|| {
        support(outline, case)
            .into_iter()
            .chain([method])
            .find_map(|it| objection(it.text()))
    })
}

/// The fields, set-up, helpers and classes around a test.
fn support<'s>(outline: &Outline<'s>, case: Case) -> Vec<Node<'s>> {
    let members = outline
        .enclosing(case.owner)
        .flat_map(|it| &outline.classes[it].members)
        .copied();
    let is_support = |member: &Node| match member.kind() {
        "method_declaration" => !is_test(*member),
        "field_declaration" | "local_variable_declaration" => true,
        kind => {
            kind.ends_with("_declaration")
                && member.field("body").is_some()
                && kind != "constructor_declaration"
                && !member.descendants().any(is_test)
        }
    };
    members.filter(is_support).collect()
}

/// The tests of one class of a reply.
pub(crate) fn model_suite(
    outline: &Outline,
    cases: &[Case],
    subject: &Subject,
    framework: Framework,
) -> Option<ModelSuite> {
    let first = *cases.first()?;
    let own_name = last_part(&subject.name);
    // A copy of the subject would be tested in its place.
    let support = support(outline, first)
        .into_iter()
        .filter(|it| it.name() != own_name);
    let imports = outline.files[outline.classes[first.owner].file]
        .imports
        .iter();
    let imports = imports
        .filter(|it| !words(&it.path.replace('.', " ")).any(|it| FORBIDDEN.contains(&it)))
        .map(|import| {
            format!(
                "{}{}{}",
                if import.is_static { "static " } else { "" },
                import.path,
                if import.is_wildcard { ".*" } else { "" }
            )
        });
    let text = |method: Node| {
        method
            .comment()
            .map_or(String::new(), |it| format!("{}\n", it.text()))
            + &method.unindented()
    };
    let tests = cases
        .iter()
        .filter_map(|it| it.method)
        .map(|it| (it.name().to_owned(), text(it)));
    Some(ModelSuite::new(
        subject,
        framework,
        imports.collect(),
        support.map(Node::unindented).collect(),
        tests.collect(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seeding::java::cases;
    use crate::source::syntax::SourceFile;

    fn obstacle_in(members: &str) -> Option<String> {
        let unit = SourceFile::parse(&format!("class T {{ {members} }}")).unwrap();
        let outline = Outline::new([&unit]);
        obstacle(&outline, cases(&outline, 1)[0])
    }

    #[test]
    fn only_a_plain_test_that_asserts_and_stays_off_the_machine_may_be_quoted() {
        let sound = "@Test void t() { assertTrue(f(\"System\")); }";

        assert_eq!(obstacle_in(sound), None);
        assert_eq!(
            obstacle_in("@Test void t() { f(); }").unwrap(),
            "it asserts nothing"
        );
        assert_eq!(
            obstacle_in(&format!("@Disabled {sound}")).unwrap(),
            "it uses @Disabled"
        );
        assert_eq!(
            obstacle_in(&format!(r"{sound} void g() {{ Syst\u0065m.exit(0); }}")).unwrap(),
            "it uses System"
        );
    }
}
