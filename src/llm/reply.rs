//! Finds what is of use in a model's reply: code, rationales and mutants.

use super::CallStart;
use crate::seeding::java::text;
use crate::source::syntax::Node;
use crate::source::tokens::tokens;

/// A longer reply is cut, and then read as any truncated one is.
const MAX_REPLY: usize = 200_000;
const CODE_STARTS: [&str; 10] = [
    "def ", "from ", "package ", "import ", "@", "public ", "class ", "void ", "//", "/*",
];

fn without_thoughts(reply: &str) -> &str {
    let reply = reply.rsplit("</think>").next().unwrap_or(reply);
    let end = (0..=reply.len().min(MAX_REPLY)).rfind(|&it| reply.is_char_boundary(it));
    &reply[..end.unwrap_or(0)]
}

/// The fenced blocks of code or, if there are none, everything from the first line of code on.
pub(crate) fn code(reply: &str) -> String {
    let lines: Vec<_> = without_thoughts(reply).lines().collect();
    let (mut language, mut fenced): (Option<&str>, _) = (None, Vec::new());
    for line in &lines {
        match (line.trim().strip_prefix("```"), language) {
            (Some(named), None) => language = Some(named.trim_matches('`').trim()),
            (Some(_), Some(_)) => language = None,
            (None, Some(named))
                if named.is_empty()
                    || ["java", "python", "py"]
                        .iter()
                        .any(|it| named.eq_ignore_ascii_case(it)) =>
            {
                fenced.push(*line)
            }
            _ => {}
        }
    }
    if !fenced.is_empty() {
        return fenced.join("\n");
    }
    let is_code = |line: &&str| {
        CODE_STARTS
            .iter()
            .any(|it| line.trim_start().starts_with(it))
            || line.trim_end().ends_with([';', '{'])
    };
    let code = lines
        .into_iter()
        .skip_while(|it| !is_code(it))
        .take_while(|it| !it.trim().starts_with("```"));
    code.collect::<Vec<_>>().join("\n")
}

/// The statement that results when a reply finishes a call. Some servers repeat the start of the
/// call, and some do not.
pub(crate) fn completed(call_start: &CallStart, reply: &str) -> String {
    let reply = without_thoughts(reply);
    let rest = reply.split_once(&call_start.call).map_or(reply, |it| it.1);
    let call = format!(
        "{}{}",
        call_start.call,
        rest.lines().next().unwrap_or_default()
    );
    let end = tokens(&call)
        .find(|it| it.text == ";")
        .map_or(call.len(), |it| it.range.end);
    format!("{}\n{}", call_start.declaration, &call[..end])
}

/// Whether a test is of an `edge` case or a `basic` one, and why it was written.
pub(crate) fn rationale(method: Node) -> (&'static str, String) {
    let shown = method
        .annotation(&["DisplayName"])
        .and_then(|it| it.element("value"));
    let inside = || {
        tokens(method.text())
            .find(|it| it.text.starts_with("//"))
            .map(|it| it.text)
    };
    let text = match (method.comment().map(Node::text).or_else(inside), shown) {
        (Some(comment), _) => comment.replace(['/', '*'], " "),
        (None, Some(name)) => String::from_utf16_lossy(&text(name.text())),
        (None, None) => method.name().replace('_', " "),
    };
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let (label, rest) = text.split_once(':').unwrap_or_default();
    let label = label.to_lowercase();
    let kind = if label.starts_with("edge") {
        "edge"
    } else {
        "basic"
    };
    let text = if label.starts_with(kind) {
        rest.trim()
    } else {
        &text
    };
    (
        kind,
        text.chars()
            .filter(|it| !it.is_control())
            .take(200)
            .collect(),
    )
}

/// Each `LINE: code`, which replaces that line of the source.
pub(crate) fn mutants(reply: &str) -> Vec<(usize, String)> {
    let mutant = |line: &str| {
        let line = line
            .trim()
            .trim_start_matches(['-', '*', ' ', '`'])
            .trim_start_matches(['L', 'l', 'I', 'i', 'N', 'n', 'E', 'e', ' ']);
        let (number, code) = line.split_once(':')?;
        Some((
            number.trim().parse().ok()?,
            code.trim().trim_matches('`').to_owned(),
        ))
    };
    without_thoughts(reply).lines().filter_map(mutant).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_found_in_fences_after_prose_and_in_an_unclosed_fence() {
        assert_eq!(
            code("Sure:\n```xml\n<a/>\n```\n```Java\na();\n```\nAnd\n```\nb("),
            "a();\nb("
        );
        assert_eq!(
            code("<think>x();</think>Here it is:\n@Test void t() {}\n```"),
            "@Test void t() {}"
        );
        assert_eq!(code("I can't help with that."), "");
    }

    #[test]
    fn a_completion_ends_with_its_statement_whether_or_not_it_repeats_the_opening() {
        let call_start = CallStart {
            method: "f".into(),
            call: "A.f(\"".into(),
            declaration: "A a1;".into(),
        };

        for reply in ["a;b\"); A.g();\nmore", "A.f(\"a;b\");"] {
            assert_eq!(completed(&call_start, reply), "A a1;\nA.f(\"a;b\");");
        }
    }

    #[test]
    fn mutants_are_numbered_lines_among_other_text() {
        assert_eq!(
            mutants("Mutants:\n```\n12: return a ? b : c;\n- Line 7: `i--;`\n```"),
            [(12, "return a ? b : c;".into()), (7, "i--;".into())]
        );
    }
}
