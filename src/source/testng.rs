//! What TestNG makes of the members of a test class.

use super::syntax::{Node, last_part};

/// Whether a method is a test only because its class has `@Test`.
pub(crate) fn is_test_by_class(method: Node) -> bool {
    let has_other_role = |annotation: &Node| {
        let name = last_part(annotation.name());
        name.starts_with("Before") || name.starts_with("After")
    };
    let class = method.parent().and_then(Node::parent);
    class.is_some_and(|it| it.annotation(&["Test"]).is_some())
        && method.has_modifier("public")
        && method.field("type").is_some_and(|it| it.text() == "void")
        && !method.annotations().iter().any(has_other_role)
}

/// The method among `members` that gives a test its rows.
pub(crate) fn data_provider<'s>(
    test: Node<'s>,
    mut members: impl Iterator<Item = Node<'s>>,
) -> Option<Node<'s>> {
    let text = |value: Node<'s>| value.text().trim_matches('"');
    let wanted = text(test.annotation(&["Test"])?.element("dataProvider")?);
    members.find(|member| {
        member
            .annotation(&["DataProvider"])
            .is_some_and(|annotation| {
                annotation.element("name").map_or(member.name(), text) == wanted
            })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::syntax::SourceFile;

    #[test]
    fn a_class_makes_tests_of_its_public_methods_and_a_test_finds_its_rows_by_either_name() {
        let file = SourceFile::parse(
            r#"@Test public class T {
                @BeforeMethod public void open() {}
                void help() {}
                @DataProvider(name = "sizes") public Object[][] first() {}
                @DataProvider public Object[][] second() {}
                @Test(dataProvider = "sizes") public void a(int size) {}
                @Test(dataProvider = "second") public void b(int size) {}
                public void c() {}
            }"#,
        )
        .unwrap();
        let members = file.root().first().unwrap().list("body");

        let tests = members.iter().copied().filter(|&it| is_test_by_class(it));
        let provider = |test| data_provider(test, members.iter().copied()).map(Node::name);

        assert_eq!(
            Vec::from_iter(tests.map(|it| (it.name(), provider(it)))),
            [("a", Some("first")), ("b", Some("second")), ("c", None)]
        );
    }
}
