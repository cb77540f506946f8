//! What the tests of a suite share: the mocks, the subject, and the team's set-up.

use super::Cast;
use super::bean::Injection;
use super::mockito::{mock_declaration, mocked_constructions};
use crate::catalog::application::{Shape, Step, Supply};
use crate::catalog::spelling::mark;
use crate::catalog::{Catalog, Throws};
use crate::render::Junit;
use crate::render::variables::Variables;
use crate::source::Language;
use crate::subject::Subject;
use crate::subject::rules::split;

#[derive(Default)]
pub(in crate::render) struct Fixture {
    /// For the class.
    pub annotations: String,
    /// Each starts with a blank line.
    pub members: String,
}

impl Fixture {
    /// Without a catalog it has only the team's routines, under names that no person would take.
    pub fn new(subject: &Subject, catalog: Option<&Catalog>, junit: Junit) -> Self {
        let mut fixture = Self::default();
        let mut set_up = calls(&subject.rules.before_each, subject.language);
        let mut throws = !set_up.is_empty();
        let mut tear_down = calls(&subject.rules.after_each, subject.language);
        let throws_after = !tear_down.is_empty();
        if let Some(catalog) = catalog {
            for [ty, name, value] in mocked_constructions(catalog) {
                fixture.add(&format!("private {ty} {name};"));
                set_up.push(format!("{name} = {value};"));
                tear_down.insert(0, format!("{name}.close();"));
            }
            let injection = fixture.add_fields(catalog, junit, set_up.is_empty());
            throws |= !injection.is_empty()
                && catalog
                    .bean()
                    .is_some_and(|it| catalog[it].throws > Throws::Nothing);
            set_up.extend(injection);
        }
        let suffix = if catalog.is_some() {
            ""
        } else {
            "GeneratedTests"
        };
        for (moment, name, lines, throws) in [
            ("Before", "setUp", set_up, throws),
            ("After", "tearDown", tear_down, throws_after),
        ] {
            let annotation = mark(&match junit {
                Junit::Five => format!("org.junit.jupiter.api.{moment}Each"),
                Junit::Four => format!("org.junit.{moment}"),
            });
            let throws = if throws {
                format!(" throws {}", mark("java.lang.Exception"))
            } else {
                String::new()
            };
            let head = match (subject.language, junit) {
                (Language::Kotlin, _) => format!("fun {name}{suffix}()"),
                (_, Junit::Five) => format!("void {name}{suffix}(){throws}"),
                (_, Junit::Four) => format!("public void {name}{suffix}(){throws}"),
            };
            if !lines.is_empty() {
                fixture.add(&format!(
                    "@{annotation}\n{head} {{\n    {}\n}}",
                    lines.join("\n    ")
                ));
            }
        }
        fixture
    }

    fn add(&mut self, member: &str) {
        self.members += &format!("\n\n    {}", member.replace('\n', "\n    "));
    }

    /// Gives the statements that are left for the set-up. Mockito would construct the subject
    /// before any other set-up, so it may do so only if `is_first`.
    fn add_fields(&mut self, catalog: &Catalog, junit: Junit, is_first: bool) -> Vec<String> {
        let Some((application, operation)) = catalog
            .application
            .as_ref()
            .zip(catalog.bean().map(|it| &catalog[it]))
        else {
            return Vec::new();
        };
        let Some((part, Shape::Bean(bean))) = operation.part().map(|it| (it, &it.shape)) else {
            return Vec::new();
        };
        let Cast { subject, mocks } = Cast::new(catalog, &mut Variables::default());
        let fields: Vec<_> = part
            .mocks
            .iter()
            .zip(&mocks)
            .filter(|it| !it.0.is_static)
            .collect();
        let is_annotated =
            !fields.is_empty() && (junit == Junit::Four || application.toolkit.has_extension);
        if is_annotated {
            self.add_strictness(junit);
        }
        for (mock, name) in fields {
            let source = catalog[mock.ty].source.as_deref().unwrap_or_default();
            self.add(&match is_annotated {
                true => format!("@{}\nprivate {source} {name};", mark("org.mockito.Mock")),
                false => mock_declaration(catalog, mock.ty, "private final ", name),
            });
        }
        if !bean.is_shared {
            return Vec::new();
        }
        let is_automatic = is_annotated && is_first && bean.is_injectable;
        let annotation = if is_automatic {
            format!("@{}\n", mark("org.mockito.InjectMocks"))
        } else {
            String::new()
        };
        self.add(&format!(
            "{annotation}private {} {subject};",
            catalog[operation.result]
                .source
                .as_deref()
                .unwrap_or_default()
        ));

        let injection = Injection {
            catalog,
            operation,
            bean,
            mocks: &mocks,
            given: vec![None; operation.inputs.len()],
        };
        let is_left = |step: &&Step| match step.supplies[..] {
            [] => false,
            [Supply::Mock(_)] if step.is_field => !(is_automatic && bean.arguments.is_empty()),
            _ => !step
                .supplies
                .iter()
                .any(|it| matches!(it, Supply::Input(_))),
        };
        let construction =
            (!is_automatic).then(|| format!("{subject} = {}", injection.construction()));
        let steps = bean
            .steps
            .iter()
            .filter(is_left)
            .map(|it| injection.step(it, &subject));
        construction
            .into_iter()
            .chain(steps)
            .map(|it| it + ";")
            .collect()
    }

    fn add_strictness(&mut self, junit: Junit) {
        match junit {
            Junit::Five => {
                let [with, extension] = [
                    "org.junit.jupiter.api.extension.ExtendWith",
                    "org.mockito.junit.jupiter.MockitoExtension",
                ]
                .map(mark);
                self.annotations = format!("@{with}({extension}.class)\n");
            }
            Junit::Four => {
                let [rule, kind, maker, strictness] = [
                    "org.junit.Rule",
                    "org.mockito.junit.MockitoRule",
                    "org.mockito.junit.MockitoJUnit",
                    "org.mockito.quality.Strictness",
                ]
                .map(mark);
                self.add(&format!("@{rule}\npublic final {kind} mockito = {maker}.rule().strictness({strictness}.STRICT_STUBS);"));
            }
        }
    }
}

fn calls(entries: &[String], language: Language) -> Vec<String> {
    let call = |entry: &String| {
        let (class, method) = split(entry);
        let (top, nested) = class.split_at(class.find('$').unwrap_or(class.len()));
        let end = if language == Language::Java { ";" } else { "" };
        format!(
            "{}{}.{}(){end}",
            mark(top),
            nested.replace('$', "."),
            method.unwrap_or_default()
        )
    };
    entries.iter().map(call).collect()
}
