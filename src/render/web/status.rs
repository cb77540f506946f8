//! The words for HTTP's status codes.

use crate::runner::{Aspect, Fact, Value};
use crate::testcase::Literal;

/// As MockMvc's matchers name them after `is`, in every version of Spring.
const NAMES: [(i64, &str); 21] = [
    (200, "Ok"),
    (201, "Created"),
    (202, "Accepted"),
    (204, "NoContent"),
    (301, "MovedPermanently"),
    (302, "Found"),
    (303, "SeeOther"),
    (304, "NotModified"),
    (400, "BadRequest"),
    (401, "Unauthorized"),
    (403, "Forbidden"),
    (404, "NotFound"),
    (405, "MethodNotAllowed"),
    (406, "NotAcceptable"),
    (409, "Conflict"),
    (410, "Gone"),
    (412, "PreconditionFailed"),
    (415, "UnsupportedMediaType"),
    (429, "TooManyRequests"),
    (500, "InternalServerError"),
    (503, "ServiceUnavailable"),
];

pub(in crate::render) fn status_name(code: i64) -> Option<&'static str> {
    NAMES.iter().find(|it| it.0 == code).map(|it| it.1)
}

pub(in crate::render) fn status_of(fact: &Fact) -> Option<i64> {
    match (fact.aspect, &fact.value) {
        (Aspect::Status, Value::Primitive(_, Literal::Integer(code))) => Some(*code),
        _ => None,
    }
}
