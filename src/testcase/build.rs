//! Builds statements: a call, and whatever its inputs need.

use fixedbitset::FixedBitSet;

use super::statement::Inputs;
use super::{Guide, Input, Literal, MAX_LENGTH, Random, Statement, Test, units};
use crate::catalog::{
    Catalog, Constants, Hints, LiteralKind, OperationId, OperationKind, Role, TypeId, examples,
};

/// Below this nesting only the plainest makers are used, and below the next, null.
pub(super) const PLAIN_DEPTH: usize = 3;
const MAX_DEPTH: usize = 7;

const NULL_CHANCE: f32 = 0.04;
/// How often a value comes from the seeds, if they have any.
pub(super) const SEEDED_CHANCE: f32 = 0.2;
const TRIES: usize = 12;
/// About so many of a new request's inputs get the usual chance of being filled.
const CHANGEABLE_FIELDS: f32 = 6.0;

/// Makes one test. Every operator works on `test`, and draws from `random` alone.
pub(crate) struct Breeder<'a> {
    pub(super) catalog: &'a Catalog,
    pub(super) hints: &'a Hints,
    pub(super) guide: &'a Guide,
    pub(crate) random: Random,
    pub(super) test: Test,
    /// The constants of the code that the values being made are meant for.
    pub(super) context: &'a Constants,
    /// The methods that the test may run. Known only if the policy fills optional inputs.
    pub(super) scope: FixedBitSet,
    /// The scope has grown since the subject was injected, so its mocks may lack answers.
    pub(super) is_widened: bool,
    /// Inside how many optional inputs the next value is made.
    pub(super) nesting: usize,
}

impl<'a> Breeder<'a> {
    pub fn new(catalog: &'a Catalog, hints: &'a Hints, guide: &'a Guide, random: Random) -> Self {
        Self {
            catalog,
            hints,
            guide,
            random,
            test: Test::default(),
            context: &hints.own,
            scope: FixedBitSet::new(),
            is_widened: false,
            nesting: 0,
        }
    }

    /// A new test of a few calls.
    pub fn fresh(mut self) -> Test {
        let more = self.catalog.policy.further_call_chance;
        for _ in 0..=self.random.streak(more, 8) {
            self.append_target();
        }
        self.finish()
    }

    /// A new test of one call, made after the given ones.
    pub fn calling(mut self, before: &[OperationId], operation: OperationId) -> Test {
        for &earlier in before {
            self.call(earlier, None, 0);
        }
        self.call(operation, None, 0);
        self.finish()
    }

    /// Statements that make a value of a type, and the position of the one that gives it.
    pub fn making(mut self, ty: TypeId) -> Option<(Test, usize)> {
        let made = self.make(ty, 2);
        (self.test.len() <= MAX_LENGTH).then_some((self.test, made))
    }

    /// A test that calls one more method of the object that `maker` made in it.
    pub fn exercising(mut self, prefix: &Test, maker: OperationId) -> Test {
        self.test = prefix.clone();
        self.rescope();
        let made = prefix
            .statements
            .iter()
            .position(|it| it.operation() == Some(maker));
        let methods = &self.catalog[self.catalog[maker].result].methods;
        if let Some((object, &method)) = made
            .or_else(|| self.call(maker, None, 1))
            .zip(self.random.pick(methods))
        {
            self.call(method, Some(object), 1);
        }
        self.finish()
    }

    /// A test that goes on from where another stopped, with the objects that it built.
    pub fn extending(mut self, prefix: &Test, towards: &[OperationId]) -> Test {
        self.test = prefix.clone();
        self.rescope();
        for _ in 0..self.random.streak(0.45, 5) + usize::from(towards.is_empty()) {
            self.append_target();
        }
        if let Some(&target) = self.random.pick(towards) {
            self.call(target, None, 0);
        }
        self.finish()
    }

    pub(super) fn finish(mut self) -> Test {
        if self.catalog.policy.fills_optional_inputs {
            self.tidy();
        }
        if self.test.len() > MAX_LENGTH {
            self.test.prune(self.catalog);
            self.test.statements.truncate(MAX_LENGTH);
        }
        self.test.prune(self.catalog);
        if self.test.statements.is_empty() {
            self.append_target();
            self.test.statements.truncate(MAX_LENGTH);
        }
        self.test
    }

    /// Appends a call of the subject, on an object that the test has if it can.
    pub(super) fn append_target(&mut self) {
        let catalog = self.catalog;
        if self.random.chance(0.45)
            && let Some(object) = self.recent(|this, at| {
                !catalog[this.type_at(at)].methods.is_empty() && !this.test.statements[at].is_null()
            })
            && self.call_method_of(object, 0).is_some()
        {
            return;
        }
        let (guide, by_demand) = (self.guide, self.random.chance(0.75));
        let target = self.draw(false, |random| match random.weighted(&guide.demand) {
            Some(target) if by_demand => Some(target),
            _ => random.pick(&catalog.targets).copied(),
        });
        target.and_then(|target| self.call(target, None, 0));
    }

    pub(super) fn call_method_of(&mut self, object: usize, depth: usize) -> Option<usize> {
        let (catalog, hints) = (self.catalog, self.hints);
        let methods = &catalog[self.type_at(object)].methods;
        let wants_change = depth > 0 || self.random.chance(0.5);
        let method = self.draw(wants_change, |random| {
            let draws = if wants_change { 4 } else { 1 };
            let drawn = (0..draws).filter_map(|_| random.pick(methods).copied());
            drawn.min_by_key(|&method| !hints.changes_state[method.index()])
        })?;
        self.call(method, Some(object), depth)
    }

    /// Draws until the guide accepts an operation.
    pub(super) fn draw(
        &mut self,
        must_work: bool,
        mut source: impl FnMut(&mut Random) -> Option<OperationId>,
    ) -> Option<OperationId> {
        let mut drawn = None;
        for _ in 0..TRIES {
            let operation = source(&mut self.random)?;
            drawn = Some(operation);
            if self
                .random
                .chance(self.guide.acceptance(operation, must_work))
            {
                break;
            }
        }
        drawn
    }

    /// Appends a call after whatever its inputs need, and returns its position.
    pub(super) fn call(
        &mut self,
        id: OperationId,
        receiver: Option<usize>,
        depth: usize,
    ) -> Option<usize> {
        if self.catalog.policy.fills_optional_inputs
            && let Some(subject) = self.prepare_call(id)
        {
            return Some(subject);
        }
        let operation = &self.catalog[id];
        let near = &self.hints.near[operation.member];
        let outer = self.context;
        if !near.is_empty() && (depth == 0 || self.random.chance(0.5)) {
            self.context = near;
        }
        let count = match operation.kind {
            OperationKind::Array => self.array_length(depth),
            _ => operation.inputs.len(),
        };
        let inputs: Option<Inputs> = (0..count)
            .map(|slot| match receiver {
                Some(receiver) if slot == 0 => Some(Input::of(receiver)),
                _ => self.input(id, slot, depth),
            })
            .collect();
        self.context = outer;
        Some(self.push(Statement::Call(id, inputs?)))
    }

    fn array_length(&mut self, depth: usize) -> usize {
        match self.random.below(12) {
            0 => 0,
            1 if depth < PLAIN_DEPTH => self.random.below(10),
            _ => {
                1 + self
                    .random
                    .streak(if depth < PLAIN_DEPTH { 0.6 } else { 0.3 }, 6)
            }
        }
    }

    /// None if the input is a receiver that cannot be made.
    pub(super) fn input(&mut self, id: OperationId, slot: usize, depth: usize) -> Option<Input> {
        let operation = &self.catalog[id];
        let ty = operation.input_type(slot);
        if operation.is_receiver(slot) {
            return self.receiver(ty, depth).map(Input::of);
        }
        if let Some(optional) = operation.optional_input(slot) {
            // Most changes make a request invalid, so a new one has few however many fields it has.
            let share = CHANGEABLE_FIELDS / operation.inputs.len() as f32;
            if operation.request.is_some() && !self.random.chance(share) {
                return Some(Input::Default);
            }
            return Some(self.draw_optional(id, slot, optional, depth));
        }
        if self.catalog.parsers.contains(&id) {
            let text = self.document(None).unwrap_or_default();
            return Some(Input::of(
                self.push(Statement::Literal(ty, Literal::Text(text.into()))),
            ));
        }
        if operation.uses_compiler() {
            let made = match self.catalog[ty].literal {
                Some(_) => {
                    let index = Literal::Integer(self.random.streak(0.72, 30) as i64);
                    self.push(Statement::Literal(ty, index))
                }
                None => self.existing(ty).unwrap_or_else(|| self.make(ty, 0)),
            };
            return Some(Input::of(made));
        }
        // A null in a recipe only makes the JDK throw, unless the recipe is for a container.
        let holds_anything =
            !operation.is_varargs && !self.catalog[operation.result].java.arguments().is_empty();
        let holds_anything = holds_anything && self.catalog.policy.allows_null_elements;
        let nullable = self.catalog[ty].java.is_reference()
            && operation.accepts_null(slot)
            && match operation.kind {
                OperationKind::Recipe(_) => holds_anything,
                OperationKind::Array => self.catalog.policy.allows_null_elements,
                _ => true,
            };
        if nullable
            && self.random.chance(if depth == 0 {
                NULL_CHANCE * 1.5
            } else {
                NULL_CHANCE / 2.0
            })
        {
            return Some(self.null(ty));
        }
        if let Some(example) = self.example(id, slot, depth) {
            return Some(Input::of(self.push(Statement::Literal(ty, example))));
        }
        let is_element = matches!(operation.kind, OperationKind::Array);
        let reuse = match self.catalog[ty].literal {
            _ if is_element => 0.12,
            Some(LiteralKind::Primitive(_)) => 0.15,
            Some(_) => 0.3,
            None => 0.45,
        };
        if self.random.chance(reuse)
            && let Some(existing) = self.existing(ty)
        {
            return Some(Input::of(existing));
        }
        Some(Input::of(self.make(
            ty,
            depth + usize::from(!is_element || depth >= PLAIN_DEPTH),
        )))
    }

    /// Now and then, a valid text for an input such as an e-mail address. An object that the subject
    /// is only given should nearly always be valid.
    fn example(&mut self, id: OperationId, slot: usize, depth: usize) -> Option<Literal> {
        let catalog = self.catalog;
        if catalog[catalog[id].input_type(slot)].literal != Some(LiteralKind::Text) {
            return None;
        }
        let example = self
            .random
            .pick(examples(catalog.name_of_input(id, slot)?).get(1..)?)?;
        let chance = if depth == 0 { 0.3 } else { 0.7 };
        self.random
            .chance(chance)
            .then(|| Literal::Text(units(example).into()))
    }

    pub(super) fn null(&mut self, ty: TypeId) -> Input {
        Input::of(self.push(Statement::Literal(ty, Literal::Null)))
    }

    fn receiver(&mut self, ty: TypeId, depth: usize) -> Option<usize> {
        let catalog = self.catalog;
        let is_object = |this: &Self, at: usize| {
            this.test.statements[at].operation().is_some() && catalog.accepts(ty, this.type_at(at))
        };
        if self.random.chance(if depth == 0 { 0.9 } else { 0.6 })
            && let Some(existing) = self.recent(is_object)
        {
            return Some(existing);
        }
        let subject_makers = &catalog[ty].subject_makers;
        if depth < PLAIN_DEPTH
            && let Some(maker) = self.draw(true, |random| random.pick(subject_makers).copied())
        {
            return self.call(maker, None, depth + 1);
        }
        self.construct(ty, depth + 1)
    }

    /// An earlier value of a type, if there is one.
    pub(super) fn existing(&mut self, ty: TypeId) -> Option<usize> {
        let (catalog, statements) = (self.catalog, &self.test.statements);
        let fits = |&at: &usize| {
            catalog.accepts(ty, statements[at].ty(catalog)) && !statements[at].is_null()
        };
        let found = self.random.choose((0..statements.len()).filter(fits))?;
        // An `Object` that is looked up was more likely put in as a literal, so draw twice for one.
        let again = self.random.choose((0..statements.len()).filter(fits))?;
        Some(
            if statements[found].literal().is_none() && statements[again].literal().is_some() {
                again
            } else {
                found
            },
        )
    }

    /// A statement that passes a test, with a bias to the latest.
    pub(super) fn recent(&mut self, test: impl Fn(&Self, usize) -> bool) -> Option<usize> {
        let found: smallvec::SmallVec<[usize; 16]> =
            (0..self.test.len()).filter(|&at| test(self, at)).collect();
        if self.random.chance(0.35) {
            found.last().copied()
        } else {
            self.random.pick(&found).copied()
        }
    }

    /// Appends a new value of a type, or null if there is no way to make one.
    pub(super) fn make(&mut self, id: TypeId, depth: usize) -> usize {
        let catalog = self.catalog;
        let ty = &catalog[id];
        if let Some(kind) = ty.literal {
            let literal = self.literal(kind);
            return self.push(Statement::Literal(id, literal));
        }
        if ty.is_union {
            return self.make_one_of(id, depth);
        }
        let is_open = ty
            .substitutes
            .first()
            .is_some_and(|&first| catalog[first].literal.is_some());
        let chance = if ty.makers.is_empty() {
            1.0
        } else if is_open {
            0.93
        } else {
            0.2
        };
        if !ty.substitutes.is_empty()
            && self.random.chance(chance)
            && (depth < PLAIN_DEPTH || is_open)
        {
            let sibling = self
                .existing(id)
                .filter(|_| is_open && self.random.chance(0.5))
                .map(|at| self.type_at(at));
            let limit = if depth < PLAIN_DEPTH { u8::MAX } else { 0 };
            let is_near = |other: &TypeId| {
                *other != id && catalog[*other].height.is_some_and(|height| height <= limit)
            };
            let narrower = sibling.filter(is_near).or_else(|| {
                self.random
                    .choose(ty.substitutes.iter().copied().filter(is_near))
            });
            if let Some(narrower) = narrower {
                return self.make(narrower, depth + 1);
            }
        }
        self.construct(id, depth)
            .unwrap_or_else(|| self.push(Statement::Literal(id, Literal::Null)))
    }

    /// A value of one of a union's members. It is often of the same type as an earlier one, so that
    /// the two can be compared.
    fn make_one_of(&mut self, union: TypeId, depth: usize) -> usize {
        let (catalog, members) = (self.catalog, &self.catalog[union].substitutes);
        let sibling = self.existing(union).map(|at| self.type_at(at));
        let sibling = sibling
            .filter(|it| members.contains(it) && depth <= PLAIN_DEPTH && self.random.chance(0.4));
        let draws = (0..=depth.saturating_sub(PLAIN_DEPTH - 1))
            .filter_map(|_| self.random.pick(members).copied());
        let drawn = draws.min_by_key(|&it| catalog[it].height.unwrap_or(u8::MAX));
        match sibling.or(drawn) {
            Some(member) => self.make(member, depth),
            None => self.push(Statement::Literal(union, Literal::Null)),
        }
    }

    fn construct(&mut self, id: TypeId, depth: usize) -> Option<usize> {
        let catalog = self.catalog;
        let ty = &catalog[id];
        if depth > MAX_DEPTH || self.test.len() > MAX_LENGTH {
            return None;
        }
        let maker = self.draw(true, |random| match depth >= PLAIN_DEPTH {
            true => (0..4)
                .filter_map(|_| random.weighted(&ty.makers))
                .min_by_key(|&it| catalog[it].height),
            false => random.weighted(&ty.makers),
        })?;
        let mut object = self.call(maker, None, depth)?;
        // A test never calls a mock, and changes an injected object only through the calls under test.
        if catalog[maker].is_mock() || catalog[maker].injection().is_some() {
            return Some(object);
        }
        // An empty helper object rarely takes the subject far, so fill it as a person would.
        let is_builder = catalog[self.type_at(object)]
            .simple_name
            .ends_with("Builder");
        let chance = if is_builder {
            0.65
        } else if catalog[maker].role == Role::Target {
            0.25
        } else {
            0.45
        };
        for _ in 0..self
            .random
            .streak(if depth <= PLAIN_DEPTH { chance } else { 0.0 }, 6)
        {
            let result = self.call_method_of(object, depth + 1);
            object = result
                .filter(|&result| {
                    self.type_at(result) == self.type_at(object)
                        && (is_builder || self.random.chance(0.5))
                })
                .unwrap_or(object);
        }
        Some(object)
    }

    pub(super) fn literal(&mut self, kind: LiteralKind) -> Literal {
        match kind {
            LiteralKind::Primitive(primitive) => self.number(primitive),
            _ => Literal::Text(self.text(kind).into()),
        }
    }

    /// The constants to draw from: mostly those near the call being made.
    pub(super) fn constants(&mut self) -> &'a Constants {
        static NONE: Constants = Constants::NONE;
        if !self.guide.seeded.is_empty() && self.random.chance(SEEDED_CHANCE) {
            return &self.guide.seeded;
        }
        match self.random.below(10) {
            0 | 1 if self.guide.techniques.operands => &self.guide.observed,
            _ if !self.guide.techniques.constants => &NONE,
            2 => &self.hints.callees,
            3 | 4 => &self.hints.own,
            _ => self.context,
        }
    }

    pub(super) fn type_at(&self, position: usize) -> TypeId {
        self.test.statements[position].ty(self.catalog)
    }

    pub(super) fn push(&mut self, statement: Statement) -> usize {
        self.test.statements.push(statement);
        self.test.len() - 1
    }

    /// Runs `append` with the test cut short at `position`, then puts the rest back. Returns
    /// what `append` did, and where the statement that was at `position` now is.
    pub(super) fn insert_at<T>(
        &mut self,
        position: usize,
        append: impl FnOnce(&mut Self) -> T,
    ) -> (T, usize) {
        let mut rest = self.test.statements.split_off(position);
        let made = append(self);
        let added = self.test.len() - position;
        for statement in &mut rest {
            statement.renumber(|old| if old >= position { old + added } else { old });
        }
        self.test.statements.append(&mut rest);
        (made, position + added)
    }
}
