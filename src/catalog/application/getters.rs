//! Chains of getters, by which a result or an argument of a mock is checked field by field.

use serde_json::json;

use super::{Accessor, Getters};
use crate::catalog::methods::is_inspector;
use crate::catalog::resolver::Resolver;
use crate::catalog::{Kind, Operation, OperationId, Role, TypeId};
use crate::java::signature;
use crate::java::types::Type;
use crate::subject::class::package_of;
use crate::subject::classes::{Inherited, is_identifier};

const MAX_LENGTH: usize = 3;
const MAX_CHAINS: usize = 48;
const MAX_CAPTURED: usize = 400;
/// How many classes are expected of an argument whose parameter takes any, as an event's does.
const MAX_KINDS: usize = 4;
/// How many of a list's elements are looked at.
const ELEMENTS: i64 = 2;

#[derive(Clone)]
struct Chain {
    source: String,
    accessors: Vec<Accessor>,
    /// As the agent's `Getters` takes them.
    steps: Vec<i64>,
    result: Type,
}

impl Resolver<'_> {
    /// Tells whether the type needs no other inspectors.
    pub(in crate::catalog) fn add_getters(&mut self, id: TypeId) -> bool {
        let ty = self.catalog[id].java.clone();
        let is_platform = self.classes.of(&ty).is_none_or(|it| it.platform);
        if self.toolkit().is_none() || (is_platform && !is_holder(&ty)) {
            return false;
        }
        // Nothing looks at a mock, nor at a framework's object that a test only hands over.
        let is_result = |it: &Operation| it.role == Role::Target && it.result == id;
        if !self.is_own(&ty) && !self.catalog.operations.iter().any(is_result) {
            return true;
        }
        let is_bean = self
            .catalog
            .bean()
            .is_some_and(|it| self.catalog[it].result == id);
        let mut chains = self.chains(&ty);
        // Anything more than a plain getter of the subject might call a mock.
        chains.retain(|chain| {
            let getter = chain.source[1..].split('(').next();
            !is_bean
                || self.code.methods.iter().any(|it| {
                    it.in_subject
                        && Some(&*it.name) == getter
                        && it.calls.is_empty()
                        && it.fields_written.is_empty()
                })
        });
        let mut inspectors: Vec<_> = chains
            .into_iter()
            .filter_map(|it| self.add_chain(id, it, None))
            .collect();
        if let Some(bean) = self.catalog.bean().filter(|_| is_bean) {
            inspectors.extend(self.add_captures(bean));
        }
        let is_enough = is_bean || !inspectors.is_empty();
        self.catalog.types[id.index()].inspectors = inspectors;
        is_enough
    }

    /// For each object that the subject hands to a mock.
    fn add_captures(&mut self, bean: OperationId) -> Vec<OperationId> {
        let mut handed = Vec::new();
        let methods = self.catalog[bean].part().map_or(&[][..], |it| &it.methods);
        for (number, method) in methods.iter().enumerate().filter(|it| !it.1.is_varargs) {
            let calls = method
                .callers
                .iter()
                .flat_map(|&it| &self.code.methods[it].calls);
            let made = calls.filter_map(|(owner, name, descriptor)| match name.as_str() {
                "<init>" => Some(Type::named(owner)),
                "build" => Some(signature::member(descriptor)?.result),
                _ => None,
            });
            let is_failure = |ty: &Type| {
                self.classes
                    .as_supertype(ty, "java.lang.Throwable")
                    .is_some()
            };
            let made: Vec<_> = made.filter(|it| !is_failure(it)).collect();
            for (position, parameter) in method.parameters.iter().enumerate() {
                let Some(declared) = parameter.map(|it| &self.catalog[it].java) else {
                    continue;
                };
                let is_concrete = |ty: &&Type| self.is_own(ty) || is_holder(ty);
                let fitting = made
                    .iter()
                    .filter(|it| self.classes.is_assignable(it, declared));
                let types = [declared].into_iter().chain(fitting).filter(is_concrete);
                let types = types.take(if is_concrete(&declared) { 1 } else { MAX_KINDS });
                handed.extend(types.map(|it| (number, position, it.clone())));
            }
        }
        let (receiver, mut added) = (self.catalog[bean].result, Vec::new());
        for (method, position, ty) in handed {
            let Some(captured) = self.nameable(&ty).filter(|_| added.len() < MAX_CAPTURED) else {
                continue;
            };
            for chain in self.chains(&ty) {
                added.extend(self.add_chain(receiver, chain, Some((method, position, captured))));
            }
        }
        added
    }

    fn add_chain(
        &mut self,
        receiver: TypeId,
        chain: Chain,
        captured: Option<(usize, usize, TypeId)>,
    ) -> Option<OperationId> {
        let mut plan = json!({ "steps": chain.steps });
        if let Some((method, argument, ty)) = captured {
            plan["method"] = method.into();
            plan["argument"] = argument.into();
            plan["captured"] = self.catalog[ty].java.erased().to_string().into();
        }
        let name = chain
            .source
            .rsplit('.')
            .next()?
            .split('(')
            .next()?
            .to_owned();
        let part = Operation::plain(
            Kind::Getters(Getters {
                steps: chain.accessors,
                chain: chain.source,
                captured,
            }),
            None,
            vec![receiver],
            TypeId::VOID,
        );
        let result = self.nameable(&chain.result)?;
        let id = self.add_part(part, result, plan, (Role::Inspector, usize::MAX / 2))?;
        self.catalog.operations[id.index()].name = name;
        Some(id)
    }

    /// The shortest come first.
    fn chains(&mut self, ty: &Type) -> Vec<Chain> {
        let root = Chain {
            source: String::new(),
            accessors: Vec::new(),
            steps: Vec::new(),
            result: ty.clone(),
        };
        let mut chains = self.extensions(&root);
        let mut next = 0;
        while let Some(chain) = chains
            .get(next)
            .filter(|_| chains.len() < MAX_CHAINS)
            .cloned()
        {
            next += 1;
            if chain.steps.len() < MAX_LENGTH
                && (self.is_own(&chain.result) || is_holder(&chain.result))
            {
                chains.extend(self.extensions(&chain));
            }
        }
        chains.truncate(MAX_CHAINS);
        chains
    }

    fn extensions(&mut self, chain: &Chain) -> Vec<Chain> {
        let extended = |source: String, accessor: Accessor, step: i64, result: Type| Chain {
            accessors: [&chain.accessors[..], &[accessor]].concat(),
            source: format!("{}.{source}", chain.source),
            steps: chain.steps.iter().copied().chain([step]).collect(),
            result,
        };
        let ty = &chain.result;
        let Some(class) = self.classes.of(ty) else {
            return Vec::new();
        };
        if ty.is("java.util.List") {
            let element = ty
                .arguments()
                .first()
                .map(Type::without_wildcard)
                .filter(|it| self.is_own(it));
            let at = |index: i64| {
                element.map(|it| {
                    extended(
                        format!("get({index})"),
                        Accessor::Element(index as usize),
                        -1 - index,
                        it.clone(),
                    )
                })
            };
            return (0..ELEMENTS).filter_map(at).collect();
        }
        let is_wanted = |inherited: &&Inherited| {
            let member = inherited.member();
            is_inspector(inherited, ty)
                && member.name != "toString"
                && is_identifier(&member.name)
                && member.erased.throws.is_empty()
                && !member.access.is_deprecated()
                && self.classes.may_access(&inherited.class, member.access)
                && !self
                    .subject
                    .rules
                    .forbids(&inherited.class.name, &member.name)
        };
        let members = self.classes.instance_members(ty);
        let wanted: Vec<_> = members.iter().filter(is_wanted).collect();
        let step = |inherited: &Inherited| {
            let (member, (signature, bindings)) = (inherited.member(), inherited.signature());
            let (kind, brackets) = if member.is_field() {
                ("read", "")
            } else {
                ("method", "()")
            };
            let number = self.link_method(&class, member, kind);
            extended(
                format!("{}{brackets}", member.name),
                if member.is_field() {
                    Accessor::Field(member.name.clone())
                } else {
                    Accessor::Method(member.name.clone())
                },
                number as i64,
                signature.result.substitute(&bindings),
            )
        };
        wanted.into_iter().map(step).collect()
    }

    /// A class of the project's that holds data. A framework's are not looked into.
    fn is_own(&self, ty: &Type) -> bool {
        let Some(class) = self.classes.of(ty) else {
            return false;
        };
        let entry = |name: &str| self.index.get(name).map(|it| it.entry);
        let segments = class
            .package()
            .split('.')
            .zip(package_of(&self.subject.name).split('.'));
        let is_near = entry(&class.name) == entry(&self.subject.name)
            || segments.take_while(|it| it.0 == it.1).count() > 2;
        is_near
            && !class.platform
            && !class.access.is_abstract()
            && !class.access.is_enum()
            && class.wiring.is_none()
    }
}

fn is_holder(ty: &Type) -> bool {
    ty.is("java.util.List") || ty.is("java.util.Optional")
}
