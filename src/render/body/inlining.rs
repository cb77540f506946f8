//! Which values are written where they are used, rather than given a variable.

use super::{Body, is_wrapped};
use crate::catalog::spelling::{CLOSE, OPEN};
use crate::catalog::{Kind, LiteralKind, Throws};
use crate::render::imports::TOP_LEVEL;
use crate::testcase::Literal;

/// The longest expression that is written inside another rather than given a name.
const MAX_INLINE: usize = 70;

impl Body<'_> {
    pub(super) fn is_inline(&self, position: usize, expression: &str) -> bool {
        let statement = &self.statements[position];
        let ty = &self.catalog[statement.ty(self.catalog)];
        let is_short = expression.chars().count() - qualifiers(expression) <= MAX_INLINE
            && !expression.contains('\n');
        let user = self.sole_user(position).and_then(|(user, slot)| {
            Some((
                user,
                slot,
                &self.catalog[self.statements[user].operation()?],
            ))
        });
        // A stub's answer is evaluated at each call, and so must be the same value each time.
        let is_argument = user
            .is_some_and(|(_, slot, user)| user.slot(slot).is_none() && !user.is_receiver(slot));
        let Some(operation) = statement.operation().map(|id| &self.catalog[id]) else {
            let is_array = matches!(ty.literal, Some(LiteralKind::Bytes | LiteralKind::Chars))
                && !statement.is_null();
            return if is_array {
                is_argument && is_short
            } else {
                is_short
                    || self.uses[position] == 0
                    || statement
                        .literal()
                        .is_some_and(|it| !matches!(it, Literal::Text(_)))
            };
        };
        let is_plain = statement.uses().all(|used| !self.is_named[used]);
        match &operation.kind {
            _ if self.uses[position] == 0 => false,
            _ if ty.source.is_none() || self.spread[position] => true,
            Kind::Read { is_constant: true } | Kind::ClassLiteral => true,
            _ if self.scenario.details.values.contains_key(&position)
                && self.uses[position] == 1 =>
            {
                true
            }
            // A value that is only handed on needs no name, unless it would hide inside a stubbing.
            _ if (matches!(operation.kind, Kind::Recipe(_) | Kind::Constructor)
                || operation.part().is_some())
                && user.is_some_and(|(.., it)| {
                    it.part().is_some()
                        || (self.catalog.policy.inlines_elements
                            && matches!(it.kind, Kind::Array | Kind::Recipe(_)))
                })
                && !matches!(&operation.kind, Kind::Recipe(it) if it.inline) =>
            {
                let takes_no_mock = is_plain || matches!(operation.kind, Kind::Recipe(_));
                is_argument
                    && is_short
                    && takes_no_mock
                    && !operation.makes_file()
                    && (!self.explicit || ty.java.arguments().is_empty())
            }
            Kind::Recipe(recipe) if recipe.inline => {
                is_plain && operation.throws == Throws::Nothing || operation.inputs.is_empty()
            }
            Kind::Recipe(_) => {
                is_argument
                    && is_short
                    && is_plain
                    && !operation.has_effect()
                    && operation.throws == Throws::Nothing
                    && self.syntax.can_inline(self, position, expression)
            }
            Kind::Array => {
                is_argument && is_short && self.syntax.can_inline(self, position, expression)
            }
            _ if operation.is_stub() => self.syntax.can_inline(self, position, expression),
            _ if operation.is_block() => self.syntax.can_inline(self, position, expression),
            // A chain of calls on a builder, as long as nothing else happens in between.
            Kind::Method | Kind::Constructor => user.is_some_and(|(user, slot, next)| {
                let is_adjacent = (position + 1..user).all(|between| {
                    self.statements[between]
                        .literal()
                        .is_some_and(|it| !matches!(it, Literal::Text(text) if text.len() > 16))
                });
                let is_throwing = user == self.scenario.focus && is_wrapped(self.scenario);
                next.is_receiver(slot)
                    && matches!(next.kind, Kind::Method)
                    && is_adjacent
                    && !is_throwing
                    && user <= self.scenario.focus
                    && ty.java.arguments().is_empty()
                    && (ty.simple_name.ends_with("Builder")
                        || (operation.has_receiver && next.result == operation.result))
            }),
            _ => false,
        }
    }
}

/// How many characters of an expression are package names that an import will remove.
fn qualifiers(expression: &str) -> usize {
    let marked = expression.split([OPEN, TOP_LEVEL]).skip(1);
    marked
        .filter_map(|it| it.split(CLOSE).next()?.rfind('.'))
        .map(|dot| dot + 3)
        .sum()
}
