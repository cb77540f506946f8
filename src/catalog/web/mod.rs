//! The operations that send a controller requests, in place of calls of its handlers.

mod request;
mod samples;

use std::sync::Arc;

pub(crate) use request::{Choice, Request, RequestField};

use super::resolve::builder::Builder;
use super::{
    Catalog, InputPurpose, LinkedMember, Operation, OperationKind, OptionalInput, Role, Throws,
    TypeId,
};
use crate::java::types::{Primitive, STRING, Type};
use crate::subject::class::Member;
use crate::subject::code::MethodId;
use crate::subject::web::{Controller, Field, Handler, Place};

const RESULT: &str = "org.springframework.test.web.servlet.ResultActions";
const NOT_NULL: [&str; 3] = ["NotNull", "NotBlank", "NotEmpty"];

impl Catalog {
    /// Whether any test can send a request.
    pub fn has_requests(&self) -> bool {
        self.targets.iter().any(|&id| self[id].request.is_some())
    }
}

fn controller<'a>(builder: &Builder<'a>) -> Option<&'a Controller> {
    let is_made = builder.catalog.injection().is_some();
    builder.program.code.controller.as_ref().filter(|_| is_made)
}

/// Whether tests reach a member of the subject through requests, and so never call it.
pub(super) fn is_reached_by_request(builder: &Builder, member: &Member, owner: &str) -> bool {
    let is_it =
        |name: &str, descriptor: &str| member.name == name && member.descriptor == descriptor;
    controller(builder).is_some_and(|controller| {
        let mut handlers = controller.handlers.iter();
        let mut preparation = controller.preparation.iter();
        owner == builder.program.subject.name
            && (handlers.any(|it| is_it(&it.name, &it.descriptor))
                || preparation.any(|it| is_it(&it.1, &it.2)))
    })
}

pub(super) fn add_requests(builder: &mut Builder) {
    let Some((controller, injection)) = controller(builder).zip(builder.catalog.injection()) else {
        return;
    };
    let subject = builder.program.subject;
    let (receiver, result) = (
        builder.catalog[injection].result,
        builder.intern(&Type::named(RESULT)),
    );
    // A response is observed whole, so it needs no inspectors.
    builder.catalog.build_state.inspected.insert(result);
    for handler in &controller.handlers {
        if subject.rules.forbids(&subject.name, &handler.name) {
            continue;
        }
        let mut operation = Operation {
            name: handler.name.clone(),
            has_receiver: true,
            throws: Throws::Exception,
            role: Role::Target,
            is_declared_in_subject: true,
            ..Operation::plain(OperationKind::Method, None, vec![receiver], result)
        };
        let request = describe_request(builder, handler, &mut operation);
        let member = LinkedMember {
            has_receiver: true,
            plan: serde_json::json!(request),
            ..LinkedMember::plain("request", &subject.name, &handler.name, &handler.descriptor)
        };
        operation.request = Some(Arc::new(request));
        builder.add(operation, member, 0);
    }
}

/// Also gives the operation an optional input for each way in which a test can change the request.
fn describe_request(
    builder: &mut Builder,
    handler: &Handler,
    operation: &mut Operation,
) -> Request {
    let program = builder.program;
    let method = program.method_id(&program.subject.name, &handler.name, &handler.descriptor);
    let mut add_input = |name: &str, ty: TypeId| {
        operation.inputs.push(ty);
        operation.optional_inputs.push(OptionalInput {
            name: name.into(),
            purpose: InputPurpose::Setting,
            readers: Vec::from_iter(method),
        });
        operation.inputs.len() - 1
    };
    let number = builder.intern(&Type::Primitive(Primitive::Int));
    let mut fields = Vec::new();
    let variables = handler.path.matches('{').count();
    let mut ordinals = variables + 1..;
    for field in &handler.fields {
        // The variables count from 1 along the path, and the other fields go on from there.
        let start = handler.path.split_once(&format!("{{{}}}", field.name()));
        let ordinal = match start.filter(|_| field.place == Place::Path) {
            Some((start, _)) => start.matches('{').count() + 1,
            None => ordinals.next().unwrap_or_default(),
        };
        let sample = samples::sample(field, ordinal as i64);
        let is_string = field.descriptor == Type::named(STRING).descriptor();
        let ty = builder.intern(&match field {
            _ if is_string => Type::named(STRING),
            _ if samples::is_boolean(field) => Type::Primitive(Primitive::Boolean),
            _ => Type::Primitive(Primitive::Int),
        });
        let is_sent = is_usually_sent(builder, handler, method, field);
        let is_free = field.fixed.is_none() && !field.is_array();
        let may_be_left_out = is_sent && is_free && field.place != Place::Path;
        let omission = may_be_left_out.then(|| Choice {
            label: "no".into(),
            text: None,
        });
        let faults = Vec::from_iter(
            omission
                .into_iter()
                .chain(samples::violations(field, &sample.usual)),
        );
        let choices = sample.choices;
        fields.push(RequestField {
            place: field.place,
            name: Vec::from_iter(field.names()).join("."),
            path: field.path.clone(),
            is_text: is_string || !choices.is_empty(),
            is_relative: samples::is_relative(field),
            usual: is_sent.then(|| field.fixed.clone().unwrap_or(sample.usual)),
            input: is_free.then(|| add_input(field.name(), ty)),
            fault: (!faults.is_empty()).then(|| add_input(field.name(), number)),
            choices,
            faults,
        });
    }
    let is_whole_body = |it: &Field| it.is_array() && it.path.is_empty();
    let empty_json = match handler.fields.iter().any(is_whole_body) {
        true => "[]",
        false => "{}",
    };
    Request {
        handler: handler.key(),
        verb: handler.verb.clone(),
        path: handler.path.clone(),
        content_type: handler.content_type.clone(),
        has_dates: handler
            .fields
            .iter()
            .any(|it| it.descriptor.starts_with("Ljava/time/")),
        empty_json: handler.has_json.then_some(empty_json),
        fields,
    }
}

/// A client sends what is required, and fills in a form or a body. It leaves identifiers to the
/// server, and of a deeply nested object it sends only the first property that could name it.
fn is_usually_sent(
    builder: &Builder,
    handler: &Handler,
    method: Option<MethodId>,
    field: &Field,
) -> bool {
    if field.is_array() {
        return false;
    }
    if !matches!(field.place, Place::Form | Place::Json) {
        return field.is_required;
    }
    let depth = field.names().count();
    if handler.verb == "GET" {
        return depth == 1 && method.is_some_and(|it| is_read(builder, it, field));
    }
    let is_entered = |it: &Field| it.name() != "id";
    let holder = |it: &Field| it.path[..it.path.len().saturating_sub(1)].to_vec();
    let mut siblings = handler
        .fields
        .iter()
        .filter(|it| holder(it) == holder(field) && !it.is_array());
    let is_first = siblings
        .find(|it| is_entered(it))
        .is_some_and(|it| it.path == field.path);
    let is_needed = field.has_any(&NOT_NULL);
    let filled_depth = if field.place == Place::Json { 2 } else { 1 };
    !field.is_in_optional && (is_needed || is_first || (depth <= filled_depth && is_entered(field)))
}

/// Whether the handler itself calls the field's getter.
fn is_read(builder: &Builder, method: MethodId, field: &Field) -> bool {
    let calls = &builder.program.code.methods[method].calls;
    calls.iter().any(|(_, name, _)| {
        let mut properties = ["get", "is", ""]
            .iter()
            .filter_map(|it| name.strip_prefix(it));
        properties.any(|it| it.eq_ignore_ascii_case(field.name()))
    })
}
