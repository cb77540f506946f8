//! Writes the facts of a response as MockMvc's matchers.

use super::{function, status_name, status_of, string};
use crate::render::scope::Scope;
use crate::render::tree::Expr;
use crate::runner::{Aspect, Fact, Value};

const MATCHERS: &str = "org.springframework.test.web.servlet.result.MockMvcResultMatchers";

/// The performed request, with an expectation for each fact.
pub(in crate::render) fn expecting(scope: &Scope, performed: Expr, facts: &[Fact]) -> Expr {
    let matchers = facts.iter().filter_map(|it| matcher(scope, it));
    matchers.fold(performed, |chain, it| chain.call_below("andExpect", [it]))
}

fn matcher(scope: &Scope, fact: &Fact) -> Option<Expr> {
    let of = |group: &str| function(MATCHERS, group, []);
    let name = string(&fact.name);
    let value = match fact.value {
        _ if !fact.is_exact() => None,
        Value::Same(earlier) => Some(scope.value(earlier)),
        _ => scope.dialect.value(&fact.value),
    };
    Some(match (fact.aspect, value) {
        (Aspect::Status, code) => match status_name(status_of(fact)?) {
            Some(name) => of("status").call(&format!("is{name}"), []),
            None => of("status").call("is", [code?]),
        },
        (Aspect::Redirect, url) => function(MATCHERS, "redirectedUrl", [url?]),
        (Aspect::Header, Some(text)) => of("header").call("string", [name, text]),
        (Aspect::Header, None) => of("header").call("exists", [name]),
        (Aspect::View, view) => of("view").call("name", [view?]),
        (Aspect::FieldError, code) => {
            let (form, field) = fact.name.split_once(' ')?;
            let (form, field) = (string(form), string(field));
            match code {
                Some(code) => of("model").call("attributeHasFieldErrorCode", [form, field, code]),
                None => of("model").call("attributeHasFieldErrors", [form, field]),
            }
        }
        (Aspect::ObjectError, _) => of("model").call("attributeHasErrors", [name]),
        (Aspect::Model, Some(value)) => of("model").call("attribute", [name, value]),
        (Aspect::Model, None) => of("model").call("attributeExists", [name]),
        (Aspect::ModelSize, size) => {
            let has_size = function("org.hamcrest.Matchers", "hasSize", [size?]);
            of("model").call("attribute", [name, has_size])
        }
        (Aspect::Attribute, value) => {
            let any = || function("org.hamcrest.Matchers", "notNullValue", []);
            of("request").call("attribute", [name, value.unwrap_or_else(any)])
        }
        (Aspect::Flash, Some(value)) => of("flash").call("attribute", [name, value]),
        (Aspect::Flash, None) => of("flash").call("attributeExists", [name]),
        (Aspect::Json, Some(value)) => {
            function(MATCHERS, "jsonPath", [name]).call("value", [value])
        }
        (Aspect::Json, None) => function(MATCHERS, "jsonPath", [name]).call("exists", []),
        (Aspect::Content, text) => of("content").call("string", [text?]),
    })
}
