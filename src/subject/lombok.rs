//! What Lombok wrote and did not mark as generated: its checks for null and, before 1.18.34, its members.

use super::code::{Code, Goal, Method, MethodId};
use super::decision::{Decision, Term};

/// How the message of `@NonNull`'s exception ends.
pub(crate) const NULL_MESSAGE: &str = " is marked non-null but is null";
/// How many lines of annotations may stand above `@ToString`.
const MAX_ANNOTATIONS: u32 = 3;

impl Code {
    /// Lombok gives all the code of a member the line of its annotation. A person's `equals` does not
    /// share its only line with `canEqual` or `hashCode`, and their `toString` is not above all else.
    fn unmarked_lombok(&self) -> Vec<MethodId> {
        let only_line = |method: MethodId| {
            let mut lines = self.goals.iter().filter(|it| it.method == method);
            let first = lines.next()?.line;
            (first > 0 && lines.all(|it| it.line == first)).then_some(first)
        };
        let own = self.methods.iter().enumerate().filter(|it| it.1.in_subject);
        let short: Vec<_> = own
            .filter_map(|(id, method)| Some((id, method, only_line(id)?)))
            .collect();
        let is_generated = |&&(_, method, line): &&(MethodId, &Method, u32)| {
            let is_beside = |name: &str| {
                (short.iter())
                    .any(|it| (&it.1.class, &*it.1.name, it.2) == (&method.class, name, line))
            };
            let is_above = |it: &Goal| {
                self.methods[it.method].class == method.class && it.line + MAX_ANNOTATIONS < line
            };
            (is_beside("equals") && (is_beside("canEqual") || is_beside("hashCode")))
                || (writes_as_lombok(method) && !self.goals.iter().any(is_above))
        };
        short.iter().filter(is_generated).map(|it| it.0).collect()
    }

    /// Whether a goal is either branch of the check that `@NonNull` adds.
    fn is_null_check(&self, goal: &Goal) -> bool {
        let is_check = |decision: &Decision| {
            let Term::Variable { name, .. } = &decision.left else {
                return false;
            };
            let message = || Vec::from_iter(format!("{name}{NULL_MESSAGE}").encode_utf16());
            decision.throws
                && decision.right == Term::Null
                && goal.edges.iter().any(|it| it | 1 == decision.edge | 1)
                && self.methods[goal.method].texts.contains(&message())
        };
        self.decisions.iter().any(is_check)
    }

    /// Sets the goals of that code aside. They still count, as they do for JaCoCo.
    pub fn spare_lombok(&mut self) {
        let members = self.unmarked_lombok();
        let is_generated = |it: &Goal| members.contains(&it.method) || self.is_null_check(it);
        let mut are_generated = Vec::from_iter(self.goals.iter().map(is_generated)).into_iter();
        let spared = self
            .goals
            .extract_if(.., |_| are_generated.next() == Some(true));
        self.spared.extend(spared);
    }
}

/// Whether it is a `toString` whose text starts with the class's name and a bracket.
fn writes_as_lombok(method: &Method) -> bool {
    let class = method.class.rsplit('.').next().unwrap_or_default();
    let start = Vec::from_iter(format!("{}(", class.replace('$', ".")).encode_utf16());
    method.name == "toString"
        && method
            .texts
            .first()
            .is_some_and(|it| it.starts_with(&start))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::subject::code::GoalKind;

    fn spared(lines: &[(&str, u32)]) -> Vec<String> {
        let mut code = Code::default();
        for (method, &(name, line)) in lines.iter().enumerate() {
            code.methods.push(Method {
                name: name.into(),
                in_subject: true,
                ..Method::default()
            });
            code.goals.push(Goal {
                kind: GoalKind::Line,
                method,
                line,
                probes: Vec::new(),
                edges: Vec::new(),
            });
        }
        code.spare_lombok();
        code.spared
            .iter()
            .map(|it| code.methods[it.method].name.clone())
            .collect()
    }

    #[test]
    fn only_members_on_the_line_of_the_annotation_are_spared() {
        assert_eq!(
            spared(&[
                ("total", 12),
                ("equals", 5),
                ("canEqual", 5),
                ("setName", 5)
            ]),
            ["equals", "canEqual", "setName"]
        );
        assert!(spared(&[("equals", 5), ("canEqual", 9)]).is_empty());
        assert_eq!(spared(&[("equals", 5), ("hashCode", 5)]).len(), 2);
    }
}
