//! Mocks, with an opening for each thing that the subject could ask of them.

use serde_json::{Value as Json, json};

use super::expectations::Called;
use super::{MAX_INPUTS, Opening, Purpose};
use crate::catalog::producers::is_open;
use crate::catalog::resolver::Resolver;
use crate::catalog::{
    Kind, Operation, OperationId, Role, ScriptedMethod, StandIn, StandInForm, TypeId,
};
use crate::java::types::{Bindings, OBJECT, Type};
use crate::subject::class::Member;
use crate::subject::classes::{Inherited, is_identifier};
use crate::subject::code::MethodId;
use crate::subject::wiring::Way;

/// A method whose name starts so is called for its effect, whatever it returns.
const COMMANDS: [&str; 22] = [
    "save", "send", "delete", "remove", "publish", "persist", "merge", "update", "insert",
    "create", "add", "put", "post", "store", "write", "notify", "submit", "register", "execute",
    "charge", "issue", "cancel",
];

/// A part that is being put together, with its inputs and what the agent needs to know.
pub(super) struct Assembly {
    pub part: Operation,
    mocks: Vec<Json>,
    methods: Vec<Json>,
}

impl Assembly {
    pub fn new(inputs: Vec<TypeId>) -> Self {
        Self {
            part: Operation::plain(Kind::StandIn, None, inputs, TypeId::VOID),
            mocks: Vec::new(),
            methods: Vec::new(),
        }
    }

    /// Gives its position among the inputs, if there is room for it.
    pub fn open(&mut self, ty: TypeId, opening: Opening) -> Option<usize> {
        (self.part.inputs.len() < MAX_INPUTS).then(|| {
            self.part.inputs.push(ty);
            self.part.optional_inputs.push(opening);
            self.part.inputs.len() - 1
        })
    }

    /// Adds the openings of the next mocked method, and tells the agent where they are.
    fn open_method(
        &mut self,
        called: &Called,
        method: &ScriptedMethod,
        failures: &[TypeId],
        is_repeated: bool,
    ) -> Json {
        let number = self.part.scripted_methods.len();
        let mut open = |types: &[TypeId], purpose: Purpose| -> Vec<usize> {
            let opening = || Opening {
                name: method.name.clone(),
                readers: called.callers.clone(),
                purpose,
            };
            types
                .iter()
                .filter_map(|&ty| self.open(ty, opening()))
                .collect()
        };
        let result = Vec::from_iter(Some(method.result).filter(|&it| it != TypeId::VOID));
        let answer = open(&result, Purpose::Answer(number)).pop();
        let failures = open(failures, Purpose::Failure(number));
        let (later, passed) = match method.callback.as_ref().map(|it| &it.parameters[..]) {
            None if is_repeated => (open(&result, Purpose::Later(number)).pop(), Vec::new()),
            None => (None, Vec::new()),
            Some([]) => (None, open(&[TypeId::VOID], Purpose::Callback(number))),
            Some(parameters) => (None, open(parameters, Purpose::Callback(number))),
        };
        let descriptors = called.descriptors.iter();
        json!({
            "mock": method.stand_in,
            "keys": Vec::from_iter(descriptors.map(|it| format!("{}{it}", method.name))),
            "answer": answer,
            "later": later,
            "failures": failures,
            "passed": passed,
        })
    }

    pub fn plan(&self) -> Json {
        json!({ "mocks": self.mocks, "methods": self.methods })
    }
}

impl Resolver<'_> {
    pub(super) fn is_mockable(&self, ty: &Type) -> bool {
        let Some((toolkit, class)) = self.toolkit().zip(self.classes.of(ty)) else {
            return false;
        };
        let is = |ancestor: &str| self.classes.is_subclass(&class.name, ancestor);
        let is_value = class.platform
            && (!class.access.is_abstract()
                || is_open(ty)
                || is("java.lang.Iterable")
                || is("java.util.Map"));
        toolkit.has_mockito
            && !(is_value || class.sealed || class.access.is_enum() || is("java.lang.Record"))
            && (toolkit.mocks_finals || !class.access.is_final())
            && self.classes.can_name(ty)
            && self.is_usable(ty)
    }

    pub(in crate::catalog) fn add_mock(&mut self, wanted: &Type) -> Option<OperationId> {
        let plain = self.classes.without_wildcards(wanted);
        let ty = plain
            .filter(|it| self.classes.is_assignable(it, wanted))
            .unwrap_or_else(|| wanted.clone());
        if !self.is_mockable(&ty) {
            return None;
        }
        let mut assembly = Assembly::new(Vec::new());
        self.assemble_mock(&mut assembly, String::new(), &ty);
        let (plan, result) = (assembly.plan(), self.intern(&ty));
        self.add_part(assembly.part, result, plan, (Role::Maker, 0))
    }

    /// Gives the mock's number.
    pub(super) fn assemble_mock(
        &mut self,
        assembly: &mut Assembly,
        name: String,
        ty: &Type,
    ) -> usize {
        let mocks_finals = self.toolkit().is_some_and(|it| it.mocks_finals);
        let mut members = self.classes.instance_members(ty);
        members.retain(|it| {
            let is_identity = matches!(&*it.member().name, "equals" | "hashCode" | "toString");
            let is_final = it.member().access.is_final() && (it.class.platform || !mocks_finals);
            &*it.class.name != OBJECT && !is_identity && !is_final
        });
        self.assemble(
            assembly,
            StandIn {
                name,
                ty: TypeId::VOID,
                form: StandInForm::Mock,
            },
            ty,
            &members,
        )
    }

    /// Adds the mock only if the subject calls the class.
    pub(super) fn assemble_statics(&mut self, assembly: &mut Assembly, name: String, class: &str) {
        let Some(class) = self
            .classes
            .get(class)
            .filter(|it| self.classes.can_name_class(it))
        else {
            return;
        };
        let ty = Type::named(&class.name);
        let statics = class
            .members
            .iter()
            .enumerate()
            .filter(|it| it.1.access.is_static());
        let members: Vec<_> = statics
            .map(|(index, member)| Inherited {
                class: class.clone(),
                index,
                bindings: Some(Bindings::new()),
                descriptors: vec![member.descriptor.clone()],
            })
            .collect();
        if members
            .iter()
            .any(|it| !self.callers_of(&ty, it).is_empty())
        {
            self.assemble(
                assembly,
                StandIn {
                    name,
                    ty: TypeId::VOID,
                    form: StandInForm::StaticMock,
                },
                &ty,
                &members,
            );
        }
    }

    pub(super) fn callers_of(&self, ty: &Type, inherited: &Inherited) -> Vec<MethodId> {
        let fits = |descriptor: &str| inherited.descriptors.iter().any(|it| it == descriptor);
        self.catalog.ledger.usage.callers(
            &self.classes.ancestry(ty),
            &inherited.member().name,
            fits,
        )
    }

    fn assemble(
        &mut self,
        assembly: &mut Assembly,
        mock: StandIn,
        ty: &Type,
        members: &[Inherited],
    ) -> usize {
        assembly
            .mocks
            .push(json!({ "class": ty.class_name().map(|it| &**it), "is_static": mock.form == StandInForm::StaticMock }));
        assembly.part.stand_ins.push(StandIn {
            ty: self.intern(ty),
            ..mock
        });
        for inherited in members {
            let (member, callers) = (inherited.member(), self.callers_of(ty, inherited));
            if callers.is_empty()
                || !is_identifier(&member.name)
                || !self.classes.may_access(&inherited.class, member.access)
            {
                continue;
            }
            let is_rival = |other: &&Member| {
                other.name == member.name
                    && !other.is_field()
                    && (other.erased.parameters.len() == member.erased.parameters.len()
                        || other.access.is_varargs())
            };
            let (signature, bindings) = inherited.signature();
            let called = Called {
                is_overloaded: members
                    .iter()
                    .map(Inherited::member)
                    .filter(is_rival)
                    .count()
                    > 1,
                descriptors: &inherited.descriptors,
                member,
                signature,
                bindings,
                callers,
            };
            let selectors = self.selectors(&called);
            for selector in selectors
                .iter()
                .map(Some)
                .chain(selectors.is_empty().then_some(None))
            {
                self.assemble_method(assembly, ty, &called, selector);
            }
        }
        assembly.part.stand_ins.len() - 1
    }

    fn assemble_method(
        &mut self,
        assembly: &mut Assembly,
        mocked: &Type,
        called: &Called,
        selector: Option<&(usize, Type)>,
    ) {
        let (member, signature) = (called.member, called.signature);
        let bindings = self.bind_as_called(called, selector);
        let parameters: Vec<_> = signature
            .parameters
            .iter()
            .map(|it| it.substitute(&bindings))
            .collect();
        let mut result = signature.result.substitute(&bindings);
        let is_narrower = |it: &Type| {
            it.class_name() != result.class_name()
                && self.classes.can_name(it)
                && self.classes.is_assignable(it, &result)
        };
        if let Some(cast) = self
            .expected(called, Way::Cast)
            .into_iter()
            .find(is_narrower)
        {
            result = cast;
        }
        let fits = |ty: &Type| !is_open(&result) && self.classes.is_assignable(ty, &result);
        let may_echo = parameters.first().is_some_and(|it| {
            fits(it) && self.classes.of(it).is_some_and(|it| !it.platform)
                || signature.parameters[0] == signature.result && it.is(OBJECT)
        });
        let is_static = member.access.is_static();
        let is_fluent = !is_static && fits(mocked);
        let is_logger = mocked
            .class_name()
            .is_some_and(|it| it.ends_with("Logger") || it.ends_with(".Log"));
        let starts_with = |verb: &&str| {
            member
                .name
                .strip_prefix(verb)
                .is_some_and(|rest| !rest.starts_with(char::is_lowercase))
        };
        let is_query =
            member.name.ends_with("Query") || member.name.ends_with("Builder") || is_fluent;
        let has_variables = !signature.variables.is_empty();
        let is_inferred = selector.is_some() || matches!(signature.result, Type::Variable(_));
        let entrances = self
            .catalog
            .ledger
            .usage
            .leading_to(&called.callers)
            .into_iter();
        let (callback, calling_back) = self
            .callback(called, &parameters)
            .filter(|_| !is_logger)
            .unzip();
        let method = ScriptedMethod {
            stand_in: assembly.part.stand_ins.len() - 1,
            name: member.name.clone(),
            parameters: parameters.iter().map(|it| self.nameable(it)).collect(),
            result: self.nameable(&result).unwrap_or(TypeId::VOID),
            is_varargs: member.access.is_varargs(),
            is_overloaded: called.is_overloaded,
            is_loosely_typed: result.any(&Type::is_wildcard)
                || signature.result.captures(&bindings)
                || (has_variables && !is_inferred)
                || self
                    .classes
                    .of(mocked)
                    .is_some_and(|it| it.bindings(mocked).is_none() && !is_static),
            selector: selector.and_then(|(at, ty)| Some((*at, self.classes.source_type(ty)?))),
            throws: self.throws(member),
            is_command: !is_logger
                && (result == Type::Void || (COMMANDS.iter().any(starts_with) && !is_query)),
            callers: called.callers.clone(),
            entry_points: entrances
                .map(|it| self.code.methods[it].name.clone())
                .collect(),
            callback,
            may_echo,
            is_fluent,
            ..ScriptedMethod::default()
        };
        let failures = if is_logger {
            Vec::new()
        } else {
            self.failures(called)
        };
        let mut plan = assembly.open_method(called, &method, &failures, self.is_repeated(called));
        plan["callback"] = calling_back.into();
        plan["selector"] = selector.map(|it| it.1.to_string()).into();
        plan["selector_at"] = selector.map(|it| it.0).into();
        assembly.methods.push(plan);
        assembly.part.scripted_methods.push(method);
    }

    /// The class itself or, if it is abstract, its nearest subclass that is not.
    pub(super) fn concrete(&self, ty: &Type) -> Option<Type> {
        let class = self.classes.of(ty)?;
        if !class.access.is_abstract() {
            return Some(ty.clone());
        }
        let mut subclasses = self.subclasses(&class.name).into_iter();
        let found = subclasses.find(|it| {
            !it.access.is_abstract() && it.variables.is_empty() && self.classes.can_name_class(it)
        });
        found.map(|it| it.own_type())
    }
}
