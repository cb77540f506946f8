//! The ways to make a test simpler, the largest changes first. None undoes another, so shrinking ends.

use std::ops::Range;

use super::literals::{add_text_edits, plainer_numbers, tidying};
use super::naming::{add_fraction_edits, add_naming_edits, add_number_edits};
use super::{documents, files, filling};
use crate::catalog::application::is_real_object;
use crate::catalog::{
    Catalog, InputPurpose, LiteralKind, Operation, OperationId, OperationKind, TypeId,
};
use crate::java::types::{OBJECT, Primitive};
use crate::testcase::{Document, Input, Literal, MAX_LENGTH, Statement, Test, boundaries, units};

const MAX_SUBSTITUTES: usize = 3;

pub(super) enum Edit {
    Remove(Range<usize>),
    /// Use an earlier value in place of a statement's.
    Bypass {
        position: usize,
        earlier: usize,
    },
    /// Keep a call, but give those that took its result an earlier value, or else null or true.
    Detach {
        position: usize,
        earlier: Option<usize>,
    },
    /// Use a shorter recipe for the same inputs.
    Swap {
        position: usize,
        maker: OperationId,
    },
    /// Make the value in a plainer way, from plain literals.
    Remake {
        position: usize,
        maker: OperationId,
    },
    /// Use a constructor or a factory that takes only the inputs in these slots.
    Shorten {
        position: usize,
        maker: OperationId,
        slots: Vec<usize>,
    },
    DropInput {
        position: usize,
        slot: usize,
    },
    DropAnswer {
        position: usize,
        slot: usize,
    },
    /// Give an empty input a plain value. This makes a test longer, so it must spare the subject a null.
    Fill {
        position: usize,
        slot: usize,
    },
    /// Pass a plain value in place of a null, a zero or what another object gave, so that one which stays matters.
    MakePlain(usize),
    /// Give one input a copy of an object that the test uses elsewhere too.
    Copy {
        position: usize,
        slot: usize,
    },
    /// Make an argument the identifier of an entity. This too must make the test less odd.
    Align(usize, Literal),
    SetLiteral(usize, Literal),
    /// Give one input a literal of its own, in place of one that others take too.
    Unshare {
        position: usize,
        slot: usize,
        literal: Literal,
    },
    /// Pass a text where any object would do.
    PassText {
        position: usize,
        slot: usize,
        text: TypeId,
    },
    /// Delete part of a text, or overwrite it with one character.
    Blank {
        position: usize,
        range: Range<usize>,
        filler: Option<u16>,
    },
}

pub(super) fn edits(test: &Test, catalog: &Catalog) -> Vec<Edit> {
    let mut edits = Vec::new();
    let calls = || {
        (0..test.len())
            .rev()
            .filter(|&at| test.statements[at].operation().is_some())
    };
    // Dropping an optional input also drops what it was made from, so the outermost come first.
    for position in calls() {
        let filled = test.statements[position].filled(catalog);
        edits.extend(filled.map(|(slot, ..)| Edit::DropAnswer { position, slot }));
    }
    let policy = catalog.policy;
    for size in [32, 12]
        .into_iter()
        .filter(|&size| 2 * size <= test.len() && policy.removes_used_statements)
    {
        edits.extend(
            (0..test.len())
                .step_by(size)
                .rev()
                .map(|start| Edit::Remove(start..start + size)),
        );
    }
    let uses = test.use_counts();
    edits.extend(
        calls()
            .filter(|&at| uses[at] == 0 || (at + 1 < test.len() && policy.removes_used_statements))
            .map(|at| Edit::Remove(at..at + 1)),
    );
    for position in calls() {
        add_call_edits(test, catalog, position, uses[position] > 0, &mut edits);
    }
    for (position, statement) in test.statements.iter().enumerate() {
        if !files::add_file_edits(test, catalog, position, &mut edits)
            && let Statement::Literal(ty, literal) = statement
        {
            match (catalog[*ty].literal, literal) {
                (_, Literal::Null) => edits.extend(filling::making_plain(test, position, catalog)),
                (
                    Some(LiteralKind::Primitive(primitive @ (Primitive::Int | Primitive::Long))),
                    &Literal::Integer(value),
                ) => {
                    add_number_edits(
                        test,
                        catalog,
                        position,
                        value,
                        plainer_numbers(primitive, literal),
                        &mut edits,
                    );
                }
                (Some(LiteralKind::Primitive(primitive)), _) => {
                    add_fraction_edits(test, catalog, position, literal, &mut edits);
                    let values = plainer_numbers(primitive, literal).into_iter();
                    edits.extend(values.map(|value| Edit::SetLiteral(position, value)));
                }
                (Some(kind), Literal::Text(text)) => {
                    let is_named = kind == LiteralKind::Text
                        && add_naming_edits(test, catalog, position, literal, &mut edits);
                    if let Some(document) = Document::of(text, catalog) {
                        let texts = [units("a")]
                            .into_iter()
                            .chain(documents::simpler(&document, catalog));
                        edits.extend(
                            texts.map(|it| Edit::SetLiteral(position, Literal::Text(it.into()))),
                        );
                    } else if !is_named {
                        add_text_edits(position, kind, text, &mut edits);
                        edits.extend(
                            tidying(test, position, text).filter(|_| kind == LiteralKind::Text),
                        );
                    }
                }
                _ => {}
            }
        }
    }
    edits
}

fn add_call_edits(
    test: &Test,
    catalog: &Catalog,
    position: usize,
    is_used: bool,
    edits: &mut Vec<Edit>,
) {
    let Statement::Call(id, inputs) = &test.statements[position] else {
        return;
    };
    let operation = &catalog[*id];
    let needs = wanted_types(test, catalog, position);
    let fits = |ty: TypeId| needs.iter().all(|&(wanted, _)| catalog.accepts(wanted, ty));
    // If a mock gives back an object that another one holds already, no test sees it being put there.
    let is_held = |value: usize| {
        (0..test.len()).any(|at| {
            test.statements[at]
                .filled(catalog)
                .any(|it| it.1 == InputPurpose::Property && it.2 == Input::of(value))
        })
    };
    let is_data = |at: usize| {
        test.statements[at]
            .operation()
            .is_some_and(|id| catalog[id].data_object().is_some())
    };
    for (slot, purpose, input) in test.statements[position].filled(catalog) {
        let is_aliased = |value: usize| match purpose {
            InputPurpose::Answer(_) => is_held(value),
            // Nor does a test see an argument being copied, if a fake holds that very object.
            InputPurpose::Property => {
                is_real_object(&catalog[operation.result].java)
                    && test
                        .statements
                        .last()
                        .is_some_and(|it| it.inputs().contains(&input))
            }
            _ => false,
        };
        if input
            .position()
            .is_some_and(|it| is_data(it) && is_aliased(it))
        {
            edits.push(Edit::Copy { position, slot });
        }
    }
    edits.extend(copies(test, catalog, position));
    if is_used {
        let is_receiver = needs.iter().any(|&(_, is_receiver)| is_receiver);
        // A zero or a one hides a mistake in arithmetic, and what another object gave hides the value.
        let is_number = |it: &Operation| {
            matches!(it.kind, OperationKind::Read { .. })
                && ["ZERO", "ONE", "TEN"].contains(&&*it.name)
        };
        let is_derived = matches!(operation.kind, OperationKind::Method)
            && operation
                .inputs
                .iter()
                .any(|&it| catalog[it].literal.is_none())
            && (!is_receiver || operation.inputs.contains(&operation.result));
        let making_plain = filling::making_plain(test, position, catalog);
        let has_plain_value = making_plain.is_some();
        edits.extend(making_plain.filter(|_| is_number(operation) || is_derived));
        // Two inputs of one call stay two objects, so that a swap shows.
        let is_beside = |at: usize| {
            let takes = |user: &Statement, value| user.inputs().contains(&Input::of(value));
            test.statements
                .iter()
                .any(|user| takes(user, at) && takes(user, position))
        };
        let stands_in = |&at: &usize| {
            let other = &test.statements[at];
            let would_alias = (is_data(at) && is_held(at) != is_held(position))
                || (other.literal().is_none() && is_beside(at));
            let is_literal_receiver = is_receiver && other.literal().is_some();
            fits(other.ty(catalog)) && !(other.is_null() || would_alias || is_literal_receiver)
        };
        // A value that is written in place costs no line, and one that is shared would hide a swap.
        let is_in_place = match &operation.kind {
            OperationKind::Recipe(recipe) => recipe.inline,
            kind => matches!(kind, OperationKind::Read { is_constant: true }),
        };
        edits.extend(shorter_makers(operation, position, catalog).take(MAX_SUBSTITUTES));
        edits.extend(
            (0..position)
                .rev()
                .filter(|_| !is_in_place)
                .filter(stands_in)
                .take(MAX_SUBSTITUTES)
                .map(|earlier| Edit::Bypass { position, earlier }),
        );
        if matches!(operation.kind, OperationKind::Method) && operation.has_receiver {
            let is_value = !is_receiver
                && (catalog[operation.result].literal.is_some()
                    || catalog[operation.result]
                        .java
                        .class_name()
                        .is_some_and(|it| it.starts_with("java.lang.")));
            let is_plain = |&at: &usize| {
                (is_value && test.statements[at].literal().is_some()) || inputs[0] == Input::of(at)
            };
            let earlier = (0..position)
                .rev()
                .filter(stands_in)
                .filter(is_plain)
                .take(MAX_SUBSTITUTES)
                .map(Some);
            let is_flag = catalog[operation.result].literal
                == Some(LiteralKind::Primitive(Primitive::Boolean));
            let takes_null = operation.python.is_none()
                && catalog[operation.result].java.is_reference()
                && needs.iter().all(|it| catalog[it.0].java.is_reference());
            let literal = ((is_value || (has_plain_value && !is_receiver))
                && (is_flag || takes_null))
                .then_some(None);
            edits.extend(
                earlier
                    .chain(literal)
                    .map(|earlier| Edit::Detach { position, earlier }),
            );
        }
        if let OperationKind::Recipe(own) = &operation.kind {
            let is_shorter = |&id: &OperationId| {
                matches!(&catalog[id].kind, OperationKind::Recipe(other) if other.in_java.source_length() < own.in_java.source_length())
                    && catalog[id].inputs == operation.inputs
                    && fits(catalog[id].result)
            };
            let makers = catalog[needs[0].0]
                .makers
                .iter()
                .map(|it| it.0)
                .filter(is_shorter);
            edits.extend(
                makers
                    .take(MAX_SUBSTITUTES)
                    .map(|maker| Edit::Swap { position, maker }),
            );
        }
        let own = weight(test, catalog, position);
        let is_plain = |&id: &OperationId| {
            let maker = &catalog[id];
            maker.inputs.len() + 1 + catalog.awkwardness(id) < own
                && fits(maker.result)
                && !is_number(maker)
                && matches!(
                    maker.kind,
                    OperationKind::Constructor
                        | OperationKind::Method
                        | OperationKind::Read { .. }
                        | OperationKind::Recipe(_)
                )
                && maker
                    .inputs
                    .iter()
                    .all(|&input| catalog[input].literal.is_some())
        };
        let mut makers: Vec<_> = catalog[needs[0].0]
            .makers
            .iter()
            .map(|it| it.0)
            .filter(is_plain)
            .collect();
        makers.sort_by_key(|&it| catalog[it].inputs.len() + catalog.awkwardness(it));
        edits.extend(
            makers
                .into_iter()
                .take(MAX_SUBSTITUTES)
                .map(|maker| Edit::Remake { position, maker }),
        );
    }
    for slot in (0..inputs.len()).rev() {
        let wanted = &catalog[operation.input_type(slot)];
        let is_text = |it: &TypeId| catalog[*it].literal == Some(LiteralKind::Text);
        let given = inputs[slot].position().map(|at| &test.statements[at]);
        if wanted.java.is(OBJECT)
            && matches!(
                operation.kind,
                OperationKind::Constructor | OperationKind::Method
            )
            && !operation.is_receiver(slot)
            && test.len() < MAX_LENGTH
            && given.is_some_and(|it| !is_text(&it.ty(catalog)) && !it.is_null())
        {
            let text = wanted.substitutes.iter().copied().find(is_text);
            edits.extend(text.map(|text| Edit::PassText {
                position,
                slot,
                text,
            }));
        }
        if matches!(operation.kind, OperationKind::Array) {
            edits.push(Edit::DropInput { position, slot });
        } else if operation.is_stub()
            && slot >= operation.required()
            && inputs[slot] != Input::Default
        {
            edits.push(Edit::DropAnswer { position, slot });
        }
    }
}

/// Edits that give a call its own copy of a value: of one that it takes twice, or of one that is
/// written in place and that an earlier call takes too. Values that are alike would hide a swap.
fn copies(test: &Test, catalog: &Catalog, position: usize) -> impl Iterator<Item = Edit> {
    let inputs = test.statements[position].inputs();
    let is_worth_copying = move |&slot: &usize| {
        let Some(maker) = inputs[slot].position().and_then(|it| test.operation_at(it)) else {
            return false;
        };
        let (maker, is_repeated) = (&catalog[maker], inputs[..slot].contains(&inputs[slot]));
        match &maker.kind {
            OperationKind::Recipe(recipe) if recipe.inline && !maker.inputs.is_empty() => {
                let mut earlier = test.statements[..position].iter();
                is_repeated || earlier.any(|it| it.inputs().contains(&inputs[slot]))
            }
            OperationKind::Recipe(_) => is_repeated && catalog[maker.result].java.is_container(),
            OperationKind::Constructor | OperationKind::DataObject(_) | OperationKind::Method => {
                is_repeated && !maker.has_receiver
            }
            _ => false,
        }
    };
    let slots = (0..inputs.len()).filter(|_| test.len() < MAX_LENGTH);
    slots
        .filter(is_worth_copying)
        .map(move |slot| Edit::Copy { position, slot })
}

/// The overloads of a constructor or a factory that take only some of its arguments.
fn shorter_makers(
    own: &Operation,
    position: usize,
    catalog: &Catalog,
) -> impl Iterator<Item = Edit> {
    let makers = catalog[own.result].makers.iter().map(|it| it.0);
    makers.filter_map(move |maker| {
        let other = &catalog[maker];
        let is_plain = |it: &Operation| {
            matches!(it.kind, OperationKind::Constructor | OperationKind::Method)
                && !it.has_receiver
        };
        let is_overload = (&other.name, other.result) == (&own.name, own.result)
            && is_plain(own)
            && is_plain(other)
            && !other.has_better_route
            && other.inputs.len() < own.inputs.len();
        let mut left = (0..own.inputs.len()).filter(|_| is_overload);
        let slot = |ty: &TypeId| left.find(|&slot| own.inputs[slot] == *ty);
        let slots = other.inputs.iter().map(slot).collect::<Option<_>>()?;
        is_overload.then_some(Edit::Shorten {
            position,
            maker,
            slots,
        })
    })
}

/// The types as which a statement's value is used, and whether as a receiver.
fn wanted_types(test: &Test, catalog: &Catalog, position: usize) -> Vec<(TypeId, bool)> {
    let users = test.statements[position..]
        .iter()
        .filter_map(|it| Some((&catalog[it.operation()?], it.inputs())));
    let slots = users.flat_map(|(operation, inputs)| {
        let own = (0..inputs.len()).filter(move |&slot| inputs[slot] == Input::of(position));
        own.map(|slot| (operation.input_type(slot), operation.is_receiver(slot)))
    });
    slots.collect()
}

/// Roughly the number of statements that it takes to make a value.
fn weight(test: &Test, catalog: &Catalog, position: usize) -> usize {
    let statement = &test.statements[position];
    let awkwardness = statement
        .operation()
        .map_or(0, |id| catalog.awkwardness(id));
    1 + awkwardness
        + statement
            .uses()
            .map(|used| 1 + test.statements[used].inputs().len())
            .sum::<usize>()
}

impl Edit {
    pub fn apply(&self, original: &Test, catalog: &Catalog) -> Test {
        let mut test = original.clone();
        match self {
            Self::Remove(range) => test.remove(|at| range.contains(&at)),
            &Self::Bypass { position, earlier } => {
                test.statements.iter_mut().for_each(|statement| {
                    statement.renumber(|used| if used == position { earlier } else { used })
                });
                test.remove(|at| at == position);
            }
            &Self::Detach { position, earlier } => {
                let added = usize::from(earlier.is_none());
                let new = |used: usize| {
                    if used == position {
                        earlier.unwrap_or(0)
                    } else {
                        used + added
                    }
                };
                test.statements.iter_mut().for_each(|it| it.renumber(new));
                let ty = original.statements[position].ty(catalog);
                let literal = if catalog[ty].java.is_reference() {
                    Literal::Null
                } else {
                    Literal::Integer(1)
                };
                test.statements.splice(
                    ..0,
                    earlier.is_none().then_some(Statement::Literal(ty, literal)),
                );
            }
            &Self::Swap { position, maker } => {
                if let Statement::Call(id, _) = &mut test.statements[position] {
                    *id = maker;
                }
            }
            &Self::Remake { position, maker } => {
                let plain = |&ty: &TypeId| {
                    Some(Statement::Literal(
                        ty,
                        boundaries(catalog[ty].literal?).swap_remove(1),
                    ))
                };
                let literals: Vec<_> = catalog[maker].inputs.iter().filter_map(plain).collect();
                let count = literals.len();
                test.statements
                    .iter_mut()
                    .for_each(|it| it.renumber(|used| used + count));
                test.statements[position] =
                    Statement::Call(maker, (0..count).map(Input::of).collect());
                test.statements.splice(..0, literals);
                // Statements that only the old value needed are removed, or the edit would not simplify.
                let orphans: Vec<_> = original.statements[position]
                    .uses()
                    .map(|used| used + count)
                    .collect();
                let uses = test.use_counts();
                test.remove(|at| orphans.contains(&at) && uses[at] == 0);
            }
            Self::Shorten {
                position,
                maker,
                slots,
            } => {
                let old = &original.statements[*position];
                let inputs = slots.iter().map(|&slot| old.inputs()[slot]).collect();
                test.statements[*position] = Statement::Call(*maker, inputs);
            }
            &Self::DropInput { position, slot } => {
                if let Statement::Call(_, inputs) = &mut test.statements[position] {
                    inputs.remove(slot);
                }
            }
            &Self::DropAnswer { position, slot } => {
                test.statements[position].set_input(slot, Input::Default)
            }
            Self::Unshare {
                position,
                slot,
                literal,
            } => {
                let shared = original.statements[*position].inputs()[*slot].position();
                let ty = shared.map_or(TypeId::VOID, |at| original.statements[at].ty(catalog));
                let literal = Statement::Literal(ty, literal.clone());
                test = with_own_literal(original, *position, *slot, literal);
            }
            &Self::PassText {
                position,
                slot,
                text,
            } => {
                let text = Statement::Literal(text, Literal::Text(units("a").into()));
                test = with_own_literal(original, position, slot, text)
            }
            &Self::Fill { position, slot } => {
                test = filling::filled(original, position, slot, catalog)
            }
            &Self::MakePlain(position) => test = filling::made_plain(original, position, catalog),
            &Self::Copy { position, slot } => {
                let Some(object) = original.statements[position].inputs()[slot].position() else {
                    return test;
                };
                test.statements
                    .iter_mut()
                    .for_each(|it| it.renumber(|used| used + usize::from(used >= position)));
                test.statements[position].set_input(slot, Input::of(position));
                test.statements
                    .insert(position, original.statements[object].clone());
            }
            Self::SetLiteral(position, literal) | Self::Align(position, literal) => {
                test = test.with_literal(*position, literal.clone())
            }
            Self::Blank {
                position,
                range,
                filler,
            } => {
                if let Statement::Literal(_, Literal::Text(text)) = &mut test.statements[*position]
                {
                    let middle = filler
                        .map(|unit| vec![unit; range.len()])
                        .unwrap_or_default();
                    *text = [&text[..range.start], &middle, &text[range.end..]]
                        .concat()
                        .into();
                }
            }
        }
        test.prune(catalog);
        test
    }
}

fn with_own_literal(original: &Test, position: usize, slot: usize, literal: Statement) -> Test {
    let mut test = original.clone();
    for statement in &mut test.statements {
        statement.renumber(|used| used + 1);
    }
    test.statements[position].set_input(slot, Input::of(0));
    test.statements.insert(0, literal);
    test
}
