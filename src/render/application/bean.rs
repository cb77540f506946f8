//! Spells the construction and the injection of a class.

use super::Cast;
use super::mockito::{mock_declaration, mocked_constructions};
use super::reflection::REFLECTS;
use super::static_name;
use crate::catalog::application::{Bean, Step, Supply};
use crate::catalog::spelling::{CLOSE, mark};
use crate::catalog::{Catalog, Operation};
use crate::render::body::{Body, is_unchecked};
use crate::render::literals::string;
use crate::testcase::units;

/// One object's injection, in a test or in the set-up of all.
pub(super) struct Injection<'a> {
    pub catalog: &'a Catalog,
    pub operation: &'a Operation,
    pub bean: &'a Bean,
    pub mocks: &'a [String],
    /// By input: the value that the test gives it.
    pub given: Vec<Option<String>>,
}

impl Injection<'_> {
    fn values(&self, supplies: &[Supply]) -> String {
        let value = |supply: &Supply| match supply {
            Supply::Mock(mock) => self.mocks[*mock].clone(),
            Supply::Input(input) => self.given[*input].clone().unwrap_or_default(),
            Supply::Setting(input, preset) => self.given[*input].clone().unwrap_or(preset.marked()),
            Supply::Fixed(source) => source.marked(),
        };
        supplies.iter().map(value).collect::<Vec<_>>().join(", ")
    }

    pub fn construction(&self) -> String {
        let is_generic = !self.catalog[self.operation.result]
            .java
            .arguments()
            .is_empty();
        let diamond = if is_generic { "<>" } else { "" };
        format!(
            "new {}{diamond}({})",
            self.catalog[self.bean.constructor].owner,
            self.values(&self.bean.arguments)
        )
    }

    /// Without the semicolon.
    pub fn step(&self, step: &Step, object: &str) -> String {
        let (name, values) = (&step.name, self.values(&step.supplies));
        if let Some(owner) = step.hidden_in.as_ref().map(|it| it.marked()) {
            let name = string(&units(name));
            return format!(
                "{REFLECTS}setHiddenField{CLOSE}({object}, {owner}.class, {name}, {values})"
            );
        }
        match (step.is_open, step.is_field) {
            (true, true) => format!("{object}.{name} = {values}"),
            (true, false) => format!("{object}.{name}({values})"),
            (false, is_field) => {
                let helper = if is_field { "setField" } else { "invokeMethod" };
                let helper = match self
                    .catalog
                    .application
                    .as_ref()
                    .is_some_and(|it| it.toolkit.has_spring_test)
                {
                    true => format!(
                        "{}.{helper}",
                        mark("org.springframework.test.util.ReflectionTestUtils")
                    ),
                    false => format!("{REFLECTS}{helper}{CLOSE}"),
                };
                let comma = if values.is_empty() { "" } else { ", " };
                format!(
                    "{helper}({object}, {}{comma}{values})",
                    string(&units(name))
                )
            }
        }
    }

    /// Whether a step takes something that this test gives.
    fn is_own(&self, step: &Step) -> bool {
        let is_given = |it: &Supply| matches!(it, Supply::Input(at) | Supply::Setting(at, _) if self.given[*at].is_some());
        step.supplies.iter().any(is_given)
    }
}

impl Body<'_> {
    /// Writes what the suite's set-up has not done, and gives the object's name.
    pub(super) fn add_bean(&mut self, position: usize, bean: &Bean) -> String {
        let (catalog, statement) = (self.catalog, &self.statements[position]);
        let Some(operation) = self.operation(position) else {
            return String::new();
        };
        let is_subject = statement.operation() == catalog.bean();
        let is_focus = position == self.scenario.focus;
        let has_initialiser = bean.steps.last().is_some_and(|it| it.supplies.is_empty());
        let is_set_up =
            is_subject && self.has_fixture && bean.is_shared && (!is_focus || has_initialiser);
        let Cast { subject, mocks } = &self.staging.cast;
        let (mut name, mocks) = (subject.clone(), mocks.clone());
        let own_mocks = operation
            .part()
            .into_iter()
            .flat_map(|it| &it.mocks)
            .zip(&mocks);
        for (mock, name) in own_mocks.filter(|it| !it.0.is_static) {
            if !self.has_fixture {
                self.push(mock_declaration(catalog, mock.ty, "", name));
            }
        }
        self.begin_static_block(position, &mocks);
        self.add_stubs(position, &mocks);

        let given = statement
            .inputs()
            .iter()
            .map(|it| it.position().map(|at| self.expressions[at].clone()));
        let injection = Injection {
            catalog,
            operation,
            bean,
            mocks: &mocks,
            given: given.collect(),
        };
        let is_outcome =
            is_focus && (self.scenario.thrown.is_some() || is_unchecked(self.scenario));
        if is_outcome
            && !has_initialiser
            && (self.scenario.thrown.is_some() || bean.steps.is_empty())
        {
            self.add_outcome(&injection.construction());
            return name;
        }
        if !is_subject {
            name = self.declare(position, injection.construction());
        } else if !is_set_up {
            let source = catalog[operation.result]
                .source
                .as_deref()
                .unwrap_or_default();
            self.push(format!("{source} {name} = {};", injection.construction()));
        }
        for (at, step) in bean.steps.iter().enumerate() {
            let action = injection.step(step, &name);
            if is_outcome && at + 1 == bean.steps.len() {
                self.add_outcome(&action);
            } else if !is_set_up || step.supplies.is_empty() || injection.is_own(step) {
                self.push(action + ";");
            }
        }
        name
    }

    /// Mocks the classes whose static methods the test may call, and the constructions
    /// that no set-up has.
    fn begin_static_block(&mut self, position: usize, names: &[String]) {
        let Some(part) = self.operation(position).and_then(Operation::part) else {
            return;
        };
        let scope = self
            .problem
            .hints
            .scope_of(self.scenario.test.operations(), self.catalog);
        let is_called = |mock: usize| {
            let mut methods = part
                .methods
                .iter()
                .enumerate()
                .filter(|it| it.1.mock == mock);
            methods.any(|(number, it)| {
                self.scenario.details.received(position, number).is_some()
                    || it.callers.iter().any(|&it| scope.contains(it))
            })
        };
        let mocks = part
            .mocks
            .iter()
            .enumerate()
            .filter(|it| it.1.is_static && is_called(it.0));
        let mut resources: Vec<_> = mocks
            .map(|(at, mock)| {
                let class = self.catalog[mock.ty]
                    .erased_source
                    .as_deref()
                    .unwrap_or_default();
                format!(
                    "{}<{class}> {} = {}({class}.class)",
                    mark("org.mockito.MockedStatic"),
                    names[at],
                    static_name("mockStatic")
                )
            })
            .collect();
        if !self.has_fixture && self.statements[position].operation() == self.catalog.bean() {
            let constructions = mocked_constructions(self.catalog).into_iter();
            resources
                .extend(constructions.map(|[ty, name, value]| format!("{ty} {name} = {value}")));
        }
        if !resources.is_empty() {
            self.push(format!("try ({}) {{", resources.join(";\n        ")));
            self.staging.static_block = Some(self.lines.len());
        }
    }
}
