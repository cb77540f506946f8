//! What the tests of a suite share: the mocks, the subject, and the project's own set-up routines.

use super::injection::{Injector, mappers};
use super::mockito::{self, Mocks};
use super::tree::{Annotation, Body, Expr, Member, Method, Stmt, Type, Variable};
use super::variables::Variables;
use super::{Framework, web};
use crate::catalog::{Catalog, Operation, Throws};
use crate::catalog::{InjectionStep, Supply};
use crate::java::source::ClassName;
use crate::search::Problem;
use crate::subject::Subject;
use crate::subject::rules::split;

#[derive(Default)]
pub(super) struct Fixture {
    /// Those of the suite's class.
    pub annotations: Vec<Annotation>,
    pub members: Vec<Member>,
}

/// A method that runs before or after each test.
struct Routine {
    calls: Vec<Expr>,
    throws: bool,
}

impl Fixture {
    /// Without a problem it has only the project's routines, under names that no person would take,
    /// so that they can be added to a person's class.
    pub fn new(subject: &Subject, problem: Option<&Problem>, framework: Framework) -> Self {
        let catalog = problem.map(|it| &*it.catalog);
        let mut fixture = Self::default();
        let mut set_up = Routine::calling(&subject.rules.before_each);
        let mut tear_down = Routine::calling(&subject.rules.after_each);
        if let Some(catalog) = catalog {
            for mut resource in mockito::construction_declarations(catalog) {
                let field = Expr::variable(&resource.name);
                set_up
                    .calls
                    .extend(resource.value.take().map(|it| field.clone().assign(it)));
                tear_down.calls.insert(0, field.call("close", []));
                fixture.add_field(&["private"], None, resource);
            }
            if let Some(operation) = catalog.injection().map(|it| &catalog[it]) {
                let calls =
                    fixture.add_subject(catalog, operation, framework, set_up.calls.is_empty());
                set_up.throws |= !calls.is_empty() && operation.throws > Throws::Nothing;
                set_up.calls.extend(calls);
            }
        }
        if let Some(mut mock_mvc) = problem.and_then(web::shared_mock_mvc) {
            let field = Expr::variable(&mock_mvc.name);
            set_up
                .calls
                .extend(mock_mvc.value.take().map(|it| field.assign(it)));
            fixture.add_field(&["private"], None, mock_mvc);
        }
        let suffix = if catalog.is_some() {
            ""
        } else {
            "GeneratedTests"
        };
        fixture
            .members
            .extend(set_up.method("Before", &format!("setUp{suffix}"), framework));
        fixture
            .members
            .extend(tear_down.method("After", &format!("tearDown{suffix}"), framework));
        fixture
    }

    /// Moves the fields' initialisers to the set-up, since TestNG has one instance for all tests.
    pub fn initialise_before_each_test(&mut self) {
        let (mut calls, mut fields) = (Vec::new(), 0);
        for member in &mut self.members {
            if let Member::Field(field) = member {
                let value = field.value.take();
                calls.extend(value.map(|it| Expr::variable(&field.name).assign(it)));
                (field.modifiers, fields) = (&["private"], fields + 1);
            }
        }
        match self.members.get_mut(fields) {
            Some(Member::Method(Method {
                name,
                body: Body::Lines(lines),
                ..
            })) if name == "setUp" => {
                lines.splice(..0, calls.into_iter().map(Stmt::Expr));
            }
            _ => {
                let set_up = Routine {
                    calls,
                    throws: false,
                };
                let method = set_up.method("Before", "setUp", Framework::TestNg);
                self.members.splice(fields..fields, method);
            }
        }
    }

    fn add_field(
        &mut self,
        modifiers: &'static [&'static str],
        annotation: Option<&str>,
        mut field: Variable,
    ) {
        field.modifiers = modifiers;
        field
            .annotations
            .extend(annotation.map(|it| Annotation::new(it, [])));
        self.members.push(Member::Field(field));
    }

    /// Adds the fields for the subject and its mocks, and gives the calls that are left for the set-up.
    /// Mockito would construct the subject before any other set-up, so it may do so only if `is_first`.
    fn add_subject(
        &mut self,
        catalog: &Catalog,
        operation: &Operation,
        framework: Framework,
        is_first: bool,
    ) -> Vec<Expr> {
        let mocks = Mocks::new(catalog, &mut Variables::default());
        let has_annotated_mocks = self.add_mocks(catalog, operation, &mocks.names, framework);
        let mappers = operation.injection().map(|it| mappers(catalog, it));
        let (mappers, linking) = mappers.unwrap_or_default();
        for mapper in mappers {
            self.add_field(&["private", "final"], None, mapper);
        }
        let Some(injection) = operation.injection().filter(|it| it.is_shared) else {
            return linking;
        };
        let is_automatic = has_annotated_mocks && is_first && injection.is_injectable;
        let field = Variable::new(
            Type::or_object(&catalog[operation.result].source_type),
            &mocks.subject,
            None,
        );
        self.add_field(
            &["private"],
            is_automatic.then_some("org.mockito.InjectMocks"),
            field,
        );

        let given = vec![None; operation.inputs.len()];
        let injector = Injector {
            catalog,
            operation,
            injection,
            mocks: &mocks.names,
            given,
        };
        let is_left = |step: &&InjectionStep| match step.supplies[..] {
            [] => false,
            [Supply::Mock(_)] if step.is_field => !(is_automatic && injection.arguments.is_empty()),
            _ => !step
                .supplies
                .iter()
                .any(|it| matches!(it, Supply::Input(_))),
        };
        let subject = || Expr::variable(&mocks.subject);
        let construction = (!is_automatic).then(|| subject().assign(injector.construction()));
        let steps = injection
            .steps
            .iter()
            .filter(is_left)
            .map(|it| injector.step(it, subject()));
        linking
            .into_iter()
            .chain(construction)
            .chain(steps)
            .collect()
    }

    /// Tells whether Mockito fills the fields itself.
    fn add_mocks(
        &mut self,
        catalog: &Catalog,
        operation: &Operation,
        names: &[String],
        framework: Framework,
    ) -> bool {
        let mocks: Vec<_> = operation
            .stand_ins
            .iter()
            .zip(names)
            .filter(|it| !mockito::is_static(it.0))
            .collect();
        let is_annotated = mockito::is_strict(catalog, framework);
        if is_annotated {
            self.add_strict_stubs(framework);
        }
        for (mock, name) in mocks {
            let ty = &catalog[mock.ty];
            if is_annotated {
                let field = Variable::new(Type::or_object(&ty.source_type), name, None);
                self.add_field(&["private"], Some("org.mockito.Mock"), field);
            } else {
                self.add_field(
                    &["private", "final"],
                    None,
                    mockito::declaration(catalog, ty, name),
                );
            }
        }
        is_annotated
    }

    fn add_strict_stubs(&mut self, framework: Framework) {
        match framework {
            Framework::Junit5 => {
                let extension =
                    Expr::ClassLiteral(Type::named("org.mockito.junit.jupiter.MockitoExtension"));
                self.annotations.push(Annotation::new(
                    "org.junit.jupiter.api.extension.ExtendWith",
                    [extension],
                ));
            }
            Framework::Junit4 => {
                let rule = Expr::class("org.mockito.junit.MockitoJUnit")
                    .call("rule", [])
                    .call(
                        "strictness",
                        [Expr::class("org.mockito.quality.Strictness").field("STRICT_STUBS")],
                    );
                let field = Variable::new(
                    Type::named("org.mockito.junit.MockitoRule"),
                    "mockito",
                    rule,
                );
                self.add_field(&["public", "final"], Some("org.junit.Rule"), field);
            }
            Framework::TestNg => {}
        }
    }
}

impl Routine {
    /// Each entry names a static method, as in `com.acme.Outer$Inner#reset`.
    fn calling(entries: &[String]) -> Self {
        let call = |entry: &String| {
            let (class, method) = split(entry);
            let (package, path) = class.rsplit_once('.').unwrap_or(("", class));
            let class = ClassName::new(package, &path.replace('$', "."));
            Expr::Type(Type::from(&class)).call(method.unwrap_or_default(), [])
        };
        Self {
            calls: entries.iter().map(call).collect(),
            throws: !entries.is_empty(),
        }
    }

    /// `moment` is `Before` or `After`. None if there is nothing to do.
    fn method(self, moment: &str, name: &str, framework: Framework) -> Option<Member> {
        let annotation = match framework {
            _ if self.calls.is_empty() => return None,
            Framework::Junit5 => {
                Annotation::new(&framework.annotation(&format!("{moment}Each")), [])
            }
            Framework::Junit4 => Annotation::new(&framework.annotation(moment), []),
            // Otherwise a build that runs only some groups would skip it.
            Framework::TestNg => Annotation::new(
                &framework.annotation(&format!("{moment}Method")),
                [Expr::literal(true).named("alwaysRun")],
            ),
        };
        Some(Member::Method(Method {
            annotations: vec![annotation],
            is_public: framework.needs_public(),
            throws: self.throws.then(|| Type::named("java.lang.Exception")),
            ..Method::new(
                name,
                Body::Lines(self.calls.into_iter().map(Stmt::Expr).collect()),
            )
        }))
    }
}
