//! Frameworks' containers and fakes, which a test uses in place of a mock of their interfaces.

use std::rc::Rc;

use super::data;
use crate::catalog::Role;
use crate::catalog::resolve::builder::{Builder, Task};
use crate::catalog::resolve::members;
use crate::catalog::resolve::program::{DEFAULT_TYPES, Program};
use crate::java::types::{STRING, Type};
use crate::subject::class::Class;

/// A class of Spring's that stands for some types.
struct RealObject {
    /// The simple names of those types.
    stands_for: &'static [&'static str],
    /// After `org.springframework.`.
    class: &'static str,
    /// Its constructors and factories, and the methods that change it: each a name and the start
    /// of a descriptor.
    members: &'static [(&'static str, &'static str)],
    /// The getters without parameters that show what the subject did to it.
    getters: &'static [&'static str],
}

/// What a real object is made from counts as no further from the subject than this.
const MAX_DEPTH: usize = 2;
const NEW: &[(&str, &str)] = &[("<init>", "()")];

const fn plain(stands_for: &'static [&'static str], class: &'static str) -> RealObject {
    RealObject {
        stands_for,
        class,
        members: NEW,
        getters: &[],
    }
}

const REAL_OBJECTS: [RealObject; 17] = [
    plain(&["Model", "ModelMap"], "ui.ExtendedModelMap"),
    RealObject {
        getters: &["getFlashAttributes"],
        ..plain(
            &["RedirectAttributes"],
            "web.servlet.mvc.support.RedirectAttributesModelMap",
        )
    },
    RealObject {
        members: &[
            ("<init>", "(Ljava/util/Map;"),
            ("reject", "(Ljava/lang/String;)"),
        ],
        getters: &["getErrorCount"],
        ..plain(&["BindingResult", "Errors"], "validation.MapBindingResult")
    },
    RealObject {
        getters: &["isComplete"],
        ..plain(&["SessionStatus"], "web.bind.support.SimpleSessionStatus")
    },
    RealObject {
        members: &[("<init>", "(Ljava/util/List;")],
        getters: &["getContent", "getTotalElements"],
        ..plain(&["Page", "Slice"], "data.domain.PageImpl")
    },
    RealObject {
        members: &[("of", "(II)")],
        ..plain(&["Pageable", "PageRequest"], "data.domain.PageRequest")
    },
    RealObject {
        members: &[("unsorted", "()"), ("by", "([Ljava/lang/String;)")],
        ..plain(&["Sort"], "data.domain.Sort")
    },
    RealObject {
        members: &[
            (
                "<init>",
                "(Ljava/lang/Object;Lorg/springframework/http/HttpStatus",
            ),
            ("ok", "(Ljava/lang/Object;)"),
        ],
        getters: &["getStatusCode", "getBody", "getHeaders"],
        ..plain(&["ResponseEntity", "HttpEntity"], "http.ResponseEntity")
    },
    RealObject {
        getters: &["getLocation"],
        ..plain(&["HttpHeaders"], "http.HttpHeaders")
    },
    plain(&["MultiValueMap"], "util.LinkedMultiValueMap"),
    plain(&["Environment"], "mock.env.MockEnvironment"),
    plain(
        &["HttpServletRequest", "ServletRequest"],
        "mock.web.MockHttpServletRequest",
    ),
    RealObject {
        getters: &[
            "getStatus",
            "getRedirectedUrl",
            "getForwardedUrl",
            "getErrorMessage",
            "getContentType",
            "getContentAsString",
        ],
        ..plain(
            &["HttpServletResponse", "ServletResponse"],
            "mock.web.MockHttpServletResponse",
        )
    },
    RealObject {
        getters: &["isInvalid"],
        ..plain(&["HttpSession"], "mock.web.MockHttpSession")
    },
    RealObject {
        members: &[(
            "<init>",
            "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;[B)",
        )],
        ..plain(&["MultipartFile"], "mock.web.MockMultipartFile")
    },
    RealObject {
        members: &[("<init>", "(Ljava/lang/String;)")],
        ..plain(
            &["GrantedAuthority"],
            "security.core.authority.SimpleGrantedAuthority",
        )
    },
    plain(&["KeyHolder"], "jdbc.support.GeneratedKeyHolder"),
];

impl RealObject {
    fn class(&self, program: Program) -> Option<Rc<Class>> {
        let name = format!("org.springframework.{}", self.class);
        program
            .index
            .get(&name)
            .and_then(|_| program.classes.get(&name))
    }
}

/// None unless the class path has the real object, and it is of the type.
fn real_object_for(program: Program, ty: &Type) -> Option<(&'static RealObject, Rc<Class>)> {
    let name = ty.class_name()?;
    let simple_name = name.rsplit('.').next()?;
    let real = REAL_OBJECTS
        .iter()
        .find(|it| it.stands_for.contains(&simple_name))?;
    let class = real.class(program)?;
    program
        .classes
        .is_subclass(&class.name, name)
        .then_some((real, class))
}

pub(in crate::catalog) fn has_real_object(program: Program, ty: &Type) -> bool {
    real_object_for(program, ty).is_some()
}

/// The getters that are worth asserting, if the type is one of the real objects.
pub(super) fn getters_of(ty: &Type) -> Option<&'static [&'static str]> {
    let name = ty.class_name()?.strip_prefix("org.springframework.")?;
    REAL_OBJECTS
        .iter()
        .find(|it| it.class == name)
        .map(|it| it.getters)
}

/// Returns false if no real object stands for the type.
pub(super) fn add_real_object(builder: &mut Builder, ty: &Type, depth: usize) -> bool {
    let Some((real, class)) = real_object_for(builder.program, ty) else {
        return false;
    };
    let is_listed = |name: &str, descriptor: &str| {
        real.members
            .iter()
            .any(|(own, start)| name == *own && descriptor.starts_with(start))
    };
    let mut made = None;
    for member in class
        .members
        .iter()
        .filter(|it| !it.needs_receiver() && is_listed(&it.name, &it.descriptor))
    {
        made = data::add_started_by(builder, &class, member, ty, depth.min(MAX_DEPTH)).or(made);
    }
    let Some(made) = made.map(|id| builder.catalog[builder.catalog[id].result].java.clone()) else {
        return false;
    };
    narrow_maps(builder, &made);
    for modifier in builder.program.classes.instance_members(&made) {
        let member = modifier.member();
        if is_listed(&member.name, &member.descriptor) {
            members::add_inherited(
                builder,
                &made,
                &modifier,
                DEFAULT_TYPES[0],
                Role::Modifier,
                depth,
            );
        }
    }
    true
}

/// A real object that keeps its state in a map gets a new one, and never another argument of the test's.
fn narrow_maps(builder: &mut Builder, made: &Type) {
    let text = Type::named(STRING);
    let (made, map) = (
        builder.intern(made),
        builder.intern(&Type::Class(
            "java.util.HashMap".into(),
            vec![text.clone(), text],
        )),
    );
    for id in builder.catalog.operation_ids() {
        let operation = &builder.catalog[id];
        if operation.result == made
            && operation
                .inputs
                .first()
                .is_some_and(|&it| builder.catalog[it].java.is("java.util.Map"))
        {
            builder.catalog.operations[id.index()].inputs[0] = map;
            builder.queue(Task::AddMakers(map), MAX_DEPTH);
        }
    }
}
