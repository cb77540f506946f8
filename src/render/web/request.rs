//! Writes a request with MockMvc's builders.

use super::{MOCK_MVC, chain, function, string};
use crate::catalog::{Catalog, Choice, Request, RequestField};
use crate::java::types::{Primitive, Type as JavaType};
use crate::render::tree::{Expr, Type};
use crate::render::usage::Usage;
use crate::subject::web::Place;
use crate::testcase::{Literal, Statement};

const BUILDERS: &str = "org.springframework.test.web.servlet.request.MockMvcRequestBuilders";
/// The widest piece of a JSON body that is written as one string.
const MAX_PIECE: usize = 56;

/// How a test departs from the usual request in one field.
pub(in crate::render) enum Change<'a> {
    Choice(&'a Choice),
    Literal(&'a Statement),
}

/// For each field of the request at a position, how the test changes it.
pub(in crate::render) fn changes<'a>(
    statements: &'a [Statement],
    position: usize,
    request: &'a Request,
) -> Vec<Option<Change<'a>>> {
    let given = |slot: Option<usize>| {
        let statement = &statements[statements[position].inputs()[slot?].position()?];
        Some((statement, statement.literal()?))
    };
    let picked = |slot: Option<usize>, choices: &'a [Choice]| match given(slot)?.1 {
        Literal::Integer(number) => Choice::among(choices, *number),
        _ => None,
    };
    let change = |field: &'a RequestField| {
        let choice = picked(field.fault, &field.faults).or(picked(field.input, &field.choices));
        let literal = given(field.input).filter(|it| *it.1 != Literal::Null);
        choice
            .map(Change::Choice)
            .or(literal.map(|it| Change::Literal(it.0)))
    };
    request.fields.iter().map(change).collect()
}

/// The call of `perform` for the request at a position.
pub(in crate::render) fn perform(usage: &Usage, position: usize, request: &Request) -> Expr {
    let changes = changes(usage.statements, position, request);
    let value = |(field, change): (&RequestField, Option<Change>)| match change {
        None => field.usual.clone(),
        Some(Change::Choice(choice)) => choice.text.clone(),
        Some(Change::Literal(statement)) => text_of(statement, usage.catalog),
    };
    let values: Vec<_> = request.fields.iter().zip(changes).map(value).collect();

    let mut path = request.path.clone();
    let mut links = Vec::new();
    for (field, value) in request.fields.iter().zip(&values) {
        let Some(value) = value else { continue };
        let text = match field.is_relative {
            true => years_from_now(value).call("toString", []),
            false => string(value),
        };
        let pair = vec![string(&field.name), text];
        match field.place {
            Place::Path => path = path.replace(&format!("{{{}}}", field.name), value),
            Place::Parameter | Place::Form => links.push(("param", pair)),
            Place::Header => links.push(("header", pair)),
            Place::Cookie => {
                let class = Type::named("org.springframework.mock.web.MockCookie");
                links.push(("cookie", vec![Expr::construct(class, pair)]));
            }
            Place::Principal => links.push(("principal", vec![string(value).deferred()])),
            Place::Text => links.push(("content", vec![string(value)])),
            Place::Json => {}
        }
    }
    let content_type = request.content_type.as_deref().map(|name| match name {
        "application/json" => {
            Expr::class("org.springframework.http.MediaType").field("APPLICATION_JSON")
        }
        _ => string(name),
    });
    links.extend(content_type.map(|it| ("contentType", vec![it])));
    links.extend(json(request, &values).map(|it| ("content", vec![it])));

    let start = function(BUILDERS, &request.verb.to_lowercase(), [string(&path)]);
    let is_long = links.len() > 1;
    Expr::variable(MOCK_MVC).call("perform", [chain(start, links, is_long)])
}

fn text_of(statement: &Statement, catalog: &Catalog) -> Option<String> {
    let is_boolean = catalog[statement.ty(catalog)].java == JavaType::Primitive(Primitive::Boolean);
    match statement.literal()? {
        Literal::Integer(flag) if is_boolean => Some((*flag != 0).to_string()),
        Literal::Integer(number) => Some(number.to_string()),
        Literal::Text(text) => Some(String::from_utf16_lossy(text)),
        Literal::Null | Literal::Float(_) => None,
    }
}

fn years_from_now(years: &str) -> Expr {
    let today = Expr::class("java.time.LocalDate").call("now", []);
    match years.strip_prefix('-') {
        Some(years) => today.call("minusYears", [Expr::literal(years)]),
        None => today.call("plusYears", [Expr::literal(years)]),
    }
}

/// The JSON body, as a sum of strings that each fit on a line.
fn json(request: &Request, values: &[Option<String>]) -> Option<Expr> {
    let (pieces, end) = request.json(values)?;
    let (mut parts, mut line) = (Vec::new(), String::new());
    for (before, at) in pieces {
        let (field, value) = (&request.fields[at], values[at].as_deref()?);
        let (ending, start) = before.split_at(before.find(", ").map_or(0, |comma| comma + 2));
        let member = match field {
            _ if field.is_relative => format!("{start}\""),
            _ if field.is_text => format!("{start}{}", serde_json::Value::from(value)),
            _ => format!("{start}{value}"),
        };
        line += ending;
        if !ending.is_empty() && line.len() + member.len() > MAX_PIECE {
            parts.push(string(&std::mem::take(&mut line)));
        }
        line += &member;
        if field.is_relative {
            parts.extend([string(&line), years_from_now(value)]);
            line = "\"".into();
        }
    }
    parts.push(string(&(line + &end)));
    Some(Expr::concatenation(parts))
}
