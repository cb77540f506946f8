//! Constructs an object and injects its dependencies, for one test or for the set-up of all.

use super::dialect::Literals;
use super::java::Java;
use super::mockito::toolkit;
use super::templates;
use super::tree::{Call, Expr, Helper, Name, Type, Variable};
use crate::catalog::{Catalog, Injection, Operation};
use crate::catalog::{InjectionStep, Supply};
use crate::testcase::units;

pub(super) struct Injector<'a> {
    pub catalog: &'a Catalog,
    pub operation: &'a Operation,
    pub injection: &'a Injection,
    /// The names of the object's mocks.
    pub mocks: &'a [String],
    /// By input: the value that the test gives it.
    pub given: Vec<Option<Expr>>,
}

impl Injector<'_> {
    pub fn construction(&self) -> Expr {
        let class = Type::or_object(&self.catalog[self.injection.constructor].owner_type);
        let call = Call::new(
            None,
            Name::Constructor(class),
            self.values(&self.injection.arguments),
        );
        match self.catalog[self.operation.result].java.arguments() {
            [] => call.into(),
            _ => call.with_diamond().into(),
        }
    }

    /// Sets a field or calls a method, through reflection if the test cannot reach it.
    pub fn step(&self, step: &InjectionStep, object: Expr) -> Expr {
        let mut values = self.values(&step.supplies);
        if step.is_open && step.hidden_in.is_none() {
            return match step.is_field {
                true => object
                    .field(&step.name)
                    .assign(values.pop().unwrap_or_else(Expr::null)),
                false => object.call(&step.name, values),
            };
        }
        let mut arguments = vec![object];
        arguments.extend(
            step.hidden_in
                .iter()
                .map(|owner| Expr::ClassLiteral(owner.into())),
        );
        arguments.push(Java.string(&units(&step.name)));
        arguments.extend(values);
        let helper = if step.is_field {
            Helper::SetField
        } else {
            Helper::InvokeMethod
        };
        match step.hidden_in {
            Some(_) => Expr::function(Helper::SetHiddenField, arguments),
            None => reflective(self.catalog, helper, arguments),
        }
    }

    /// Whether a step takes a value that this test gives.
    pub fn takes_given_value(&self, step: &InjectionStep) -> bool {
        step.supplies.iter().any(|supply| match supply {
            Supply::Input(input) | Supply::Setting(input, _) => self.given[*input].is_some(),
            Supply::Mock(_) | Supply::Mapper(_) | Supply::Fixed(_) => false,
        })
    }

    fn values(&self, supplies: &[Supply]) -> Vec<Expr> {
        let value = |supply: &Supply| match supply {
            Supply::Mock(mock) => Expr::variable(&self.mocks[*mock]),
            Supply::Mapper(mapper) => Expr::variable(&self.injection.mappers[*mapper].name),
            Supply::Input(input) => self.given[*input].clone().unwrap_or_else(Expr::null),
            Supply::Setting(input, preset) => self.given[*input]
                .clone()
                .unwrap_or_else(|| templates::constant(preset)),
            Supply::Fixed(preset) => templates::constant(preset),
        };
        supplies.iter().map(value).collect()
    }
}

/// The variables for an object's mappers, and the calls that hand the mappers to each other.
pub(super) fn mappers(catalog: &Catalog, injection: &Injection) -> (Vec<Variable>, Vec<Expr>) {
    let variable = |at: &usize| Expr::variable(&injection.mappers[*at].name);
    let (mut variables, mut calls) = (Vec::new(), Vec::new());
    for mapper in &injection.mappers {
        let arguments = Vec::from_iter(mapper.arguments.iter().map(variable));
        let value = Expr::construct((&mapper.constructed).into(), arguments);
        variables.push(Variable::new(
            (&mapper.declared).into(),
            &mapper.name,
            value,
        ));
        for (field, used) in &mapper.fields {
            let (object, field) = (Expr::variable(&mapper.name), Java.string(&units(field)));
            calls.push(reflective(
                catalog,
                Helper::SetField,
                vec![object, field, variable(used)],
            ));
        }
    }
    (variables, calls)
}

/// A call of one of the suite's helpers for reflection, or of Spring's method of the same name.
pub(super) fn reflective(catalog: &Catalog, helper: Helper, arguments: Vec<Expr>) -> Expr {
    match toolkit(catalog).is_some_and(|it| it.has_spring_test) {
        true => Expr::class("org.springframework.test.util.ReflectionTestUtils")
            .call(helper.name(), arguments),
        false => Expr::function(helper, arguments),
    }
}
