//! Writes tests that go through MockMvc: its set-up, a request, and what is expected of the response.

mod expectations;
mod request;
mod status;

pub(super) use expectations::expecting;
pub(super) use request::{Change, changes, perform};
pub(super) use status::{status_name, status_of};

use super::dialect::Literals;
use super::java::Java;
use super::mockito::Mocks;
use super::scope::Scope;
use super::tree::{Expr, Name, Type, Variable};
use super::variables::Variables;
use crate::java::source::ClassName;
use crate::search::Problem;
use crate::subject::web::Controller;
use crate::testcase::units;

const MOCK_MVC: &str = "mockMvc";

/// The MockMvc that the suite's set-up makes, if the set-up makes the subject.
pub(super) fn shared_mock_mvc(problem: &Problem) -> Option<Variable> {
    let catalog = &problem.catalog;
    let is_shared = catalog[catalog.injection()?].injection()?.is_shared;
    let controller = problem.code.controller.as_ref();
    let controller = controller.filter(|_| is_shared && catalog.has_requests())?;
    let subject = Mocks::new(catalog, &mut Variables::default()).subject;
    Some(mock_mvc(controller, Expr::Variable(subject)))
}

/// The MockMvc that a test must make before the statement at a position, if that is its first
/// request and the suite has none.
pub(super) fn own_mock_mvc(scope: &Scope, position: usize) -> Option<Variable> {
    let usage = scope.usage;
    let is_request = |at: &usize| usage.operation(*at).is_some_and(|it| it.request.is_some());
    let is_first = (0..=position).find(is_request) == Some(position);
    if !is_first || (usage.options.has_fixture && shared_mock_mvc(usage.problem).is_some()) {
        return None;
    }
    let subject = scope.value(usage.statements[position].uses().next()?);
    Some(mock_mvc(usage.problem.code.controller.as_ref()?, subject))
}

/// The variable for a standalone MockMvc around the subject. The agent's `Server` sets up the same.
fn mock_mvc(controller: &Controller, subject: Expr) -> Variable {
    let mut links: Vec<(&str, Vec<Expr>)> = Vec::new();
    if !controller.advice.is_empty() {
        let construct = |class: &String| {
            let (package, path) = class.rsplit_once('.').unwrap_or(("", class));
            let class = ClassName::new(package, &path.replace('$', "."));
            Expr::construct(Type::from(&class), [])
        };
        let advice = controller.advice.iter().map(construct);
        links.push(("setControllerAdvice", advice.collect()));
    }
    if controller.takes_pageable {
        let class = "org.springframework.data.web.PageableHandlerMethodArgumentResolver";
        let resolver = Expr::construct(Type::named(class), []);
        links.push(("setCustomArgumentResolvers", vec![resolver]));
    }
    if controller.has_views {
        // Without a prefix, Spring rejects a view that is named as its own path is.
        let class = "org.springframework.web.servlet.view.InternalResourceViewResolver";
        let resolver = Expr::construct(Type::named(class), [string("/views/"), string("")]);
        links.push(("setViewResolvers", vec![resolver]));
    }
    let start = Expr::class("org.springframework.test.web.servlet.setup.MockMvcBuilders")
        .call("standaloneSetup", [subject]);
    let is_long = !links.is_empty();
    links.push(("build", Vec::new()));
    let ty = Type::named("org.springframework.test.web.servlet.MockMvc");
    Variable::new(ty, MOCK_MVC, chain(start, links, is_long))
}

/// Calls on a builder, each on a line of its own if `is_long`.
fn chain(start: Expr, links: Vec<(&str, Vec<Expr>)>, is_long: bool) -> Expr {
    let link = |chain: Expr, (name, arguments)| match is_long {
        true => chain.call_below(name, arguments),
        false => chain.call(name, arguments),
    };
    links.into_iter().fold(start, link)
}

fn string(text: &str) -> Expr {
    Java.string(&units(text))
}

fn function(class: &'static str, name: &str, arguments: impl Into<Vec<Expr>>) -> Expr {
    Expr::function(Name::of_static(class, name), arguments)
}
