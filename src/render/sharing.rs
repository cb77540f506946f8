//! Writes once what several tests in Java build alike: as a factory method, or as a field.
//!
//! A value that a test mentions again matters to it, and so stays in that test.

use std::cmp::Reverse;

use super::holes;
use super::java::PRINTER;
use super::tree::{
    Body, Expr, Helper, Member, Method, Name, Parameter, Stmt, Symbol, Type, Variable,
};
use super::walk::{declarations, expressions, roots};
use super::words::{capitalised, lower_camel};
use super::written::{Written, claim};

/// A factory of setters must save the tests this many lines, which is about its own length.
const MIN_SAVED: usize = 6;
/// A constructor's call gets a factory if it is this wide, and so many tests make it.
const MIN_WIDTH: usize = 70;
const MIN_CALLS: usize = 3;
const MAX_PARAMETERS: usize = 2;
/// An object becomes a field if so many tests, and two in three, make it in the same way.
const MIN_USERS: usize = 4;

/// Where an object is made: in which test, and by which of its statements.
#[derive(Clone, Copy)]
struct Place {
    test: usize,
    at: usize,
}

/// The call that makes an object, without its literals.
struct LongCall {
    place: Place,
    shape: Expr,
    literals: Vec<Expr>,
    /// For each literal, whether the test is about it.
    matters: Vec<bool>,
}

/// Has the tests call factories, and gives those. There is at most one for each class.
pub(super) fn factories(tests: &mut [Written]) -> Vec<Member> {
    let mut classes = Vec::new();
    for place in places(tests) {
        let ty = place.variable(tests).ty.clone();
        if let Type::Class { name, .. } = &ty
            && classes.iter().all(|(known, _)| known != name.simple_name())
        {
            classes.push((name.simple_name().to_owned(), ty));
        }
    }
    let mut factories = Vec::new();
    for (class, ty) in classes {
        let mut places = places(tests);
        places.retain(|it| it.variable(tests).ty == ty);
        let mut factory = Method {
            is_private_static: true,
            result: Some(ty),
            ..Method::new(&format!("new{class}"), Body::Lines(Vec::new()))
        };
        let shared = share_setters(tests, &places, &mut factory, &lower_camel(&class))
            .or_else(|| share_creation(tests, &places, &mut factory));
        factories.extend(shared.map(|()| Member::Method(factory)));
    }
    factories
}

/// Moves the object that most tests make into a field, and gives that. Tests that join
/// the class of the source `host` use only a field that it has already.
pub(super) fn field(tests: &mut [Written], host: Option<&str>) -> Option<Member> {
    // When an object is made does not matter to a test that leaves shared state alone.
    let can_move = |place: &Place| {
        let test = &tests[place.test];
        test.is_self_contained && matches!(test.statements[place.at], Stmt::Declare(_))
    };
    let movable = Vec::from_iter(places(tests).into_iter().filter(can_move));
    let users_of = |place: &Place| {
        let is_same = |other: &&Place| other.variable(tests) == place.variable(tests);
        Vec::from_iter(movable.iter().filter(is_same).copied())
    };
    let as_field = |place: &Place| Variable {
        modifiers: &["private", "final"],
        ..place.variable(tests).clone()
    };
    let is_wanted = |users: &Vec<Place>| match host {
        Some(host) => host.contains(&PRINTER.text_of_member(&Member::Field(as_field(&users[0])))),
        None => users.len() >= MIN_USERS && 3 * users.len() >= 2 * tests.len(),
    };
    let users = movable
        .iter()
        .map(users_of)
        .filter(is_wanted)
        .min_by_key(|it| Reverse(it.len()))?;
    let field = as_field(&users[0]);
    let is_hidden = |test: &Written| {
        test.method
            .parameters
            .iter()
            .any(|it| it.name == field.name)
    };
    if tests.iter().any(is_hidden) {
        return None;
    }
    for (number, test) in tests.iter_mut().enumerate() {
        match users.iter().find(|it| it.test == number) {
            Some(place) => {
                test.statements.remove(place.at);
                test.statements
                    .dedup_by(|next, last| *next == Stmt::Blank && next == last);
                if test.statements.first() == Some(&Stmt::Blank) {
                    test.statements.remove(0);
                }
            }
            None => rename(test, &field.name),
        }
    }
    Some(Member::Field(field))
}

/// The objects that are made from constants alone, outside any block and with no checked exception.
fn places(tests: &[Written]) -> Vec<Place> {
    let places = tests.iter().enumerate().flat_map(|(test, written)| {
        (0..written.statements.len()).map(move |at| Place { test, at })
    });
    let is_creation = |place: &Place| matches!(place.statements(tests), [Stmt::Declare(it), ..] if is_creation(it));
    let is_unchecked = |place: &Place| {
        !tests[place.test]
            .throwing
            .contains(&place.variable(tests).ty)
    };
    places.filter(is_creation).filter(is_unchecked).collect()
}

fn is_creation(variable: &Variable) -> bool {
    let Some(value @ Expr::Call(call)) = &variable.value else {
        return false;
    };
    (matches!(call.name, Name::Constructor(_)) || call.name == "build".into()) && is_constant(value)
}

fn is_constant(value: &Expr) -> bool {
    let is_the_tests = |part: &Expr| {
        matches!(
            part,
            Expr::Variable(_)
                | Expr::Object(..)
                | Expr::Field(_, Name::Symbol(Symbol::Helper(Helper::TempDir)))
        )
    };
    !value.with_parts().iter().any(is_the_tests)
}

impl Place {
    /// The declaration, and then the calls of the object's setters.
    fn statements(self, tests: &[Written]) -> &[Stmt] {
        match &tests[self.test].statements[self.at] {
            Stmt::Building(statements) => statements,
            other => std::slice::from_ref(other),
        }
    }

    fn variable(self, tests: &[Written]) -> &Variable {
        match &self.statements(tests)[0] {
            Stmt::Declare(variable) => variable,
            _ => unreachable!("a place is that of a declaration"),
        }
    }

    /// The setters that are given a constant, each with that.
    fn setters(self, tests: &[Written]) -> Vec<(String, Expr)> {
        self.statements(tests).iter().filter_map(setter).collect()
    }

    /// Whether the rest of the test mentions a value. Other objects often have the same texts by
    /// chance, so a text counts only where the test stubs, acts or asserts.
    fn is_about(self, tests: &[Written], value: &Expr) -> bool {
        let is_text = matches!(value, Expr::Literal(token) if token.starts_with('"'));
        let mut statements = tests[self.test].statements.iter().enumerate();
        statements.any(|(at, statement)| {
            let is_set_up = match statement {
                Stmt::Declare(variable) => is_creation(variable),
                other => matches!(other, Stmt::Building(_)),
            };
            at != self.at
                && !(is_text && is_set_up)
                && expressions(std::slice::from_ref(statement)).contains(value)
        })
    }

    /// Has the object made by a call of a factory, and leaves out some of its setters.
    fn replace(self, tests: &mut [Written], call: Expr, set: &[(String, Expr)]) {
        let statement = &mut tests[self.test].statements[self.at];
        if let Stmt::Building(statements) = statement {
            statements.retain(|it| setter(it).is_none_or(|it| !set.contains(&it)));
        }
        declarations(std::slice::from_mut(statement))[0].value = Some(call);
    }
}

fn setter(statement: &Stmt) -> Option<(String, Expr)> {
    let Stmt::Expr(Expr::Call(call)) = statement else {
        return None;
    };
    match (&call.target, &call.name, &call.arguments[..]) {
        (Some(Expr::Variable(_)), Name::Plain(name), [value])
            if name.starts_with("set") && is_constant(value) =>
        {
            Some((name.clone(), value.clone()))
        }
        _ => None,
    }
}

/// Gives `factory` the setters that save the most lines. None if none are worth it.
fn share_setters(
    tests: &mut [Written],
    places: &[Place],
    factory: &mut Method,
    noun: &str,
) -> Option<()> {
    let all = Vec::from_iter(places.iter().map(|it| it.setters(tests)));
    // A flag or a constant tends to decide a test, unless every object has it.
    let is_filler = |setter: &&(String, Expr)| {
        let is_switch = matches!(setter.1, Expr::Field(..))
            || [true, false].map(Expr::literal).contains(&setter.1);
        !is_switch || all.iter().all(|it| it.contains(setter))
    };
    let spare = |at: usize| {
        let fillers = all[at].iter().filter(is_filler);
        Vec::from_iter(
            fillers
                .filter(|it| !places[at].is_about(tests, &it.1))
                .cloned(),
        )
    };
    let spare = Vec::from_iter((0..places.len()).map(spare));
    let creation = |at: usize| &places[at].variable(tests).value;
    let mut tried = Vec::new();
    let mut best = (MIN_SAVED - 1, Vec::new(), Vec::new());
    for (first, second) in
        (0..places.len()).flat_map(|at| (0..at).map(move |earlier| (earlier, at)))
    {
        let shared = Vec::from_iter(
            spare[first]
                .iter()
                .filter(|it| spare[second].contains(it))
                .cloned(),
        );
        if shared.len() < 2 || tried.contains(&shared) {
            continue;
        }
        let saved = |at: &usize| shared.iter().filter(|it| spare[*at].contains(it)).count();
        let is_user = |at: &usize| {
            creation(*at) == creation(first)
                && shared.iter().all(|it| all[*at].contains(it))
                && saved(at) > 0
        };
        let users = Vec::from_iter((0..places.len()).filter(is_user));
        let saved = users.iter().map(saved).sum();
        if saved > best.0 && users.len() > 1 {
            best = (saved, shared.clone(), users);
        }
        tried.push(shared);
    }
    let (_, shared, users) = best;

    let name = claim(noun, &mut Vec::new());
    let declaration = Variable {
        name: name.clone(),
        ..places[*users.first()?].variable(tests).clone()
    };
    let calls = shared
        .iter()
        .map(|(setter, value)| Expr::variable(&name).call(setter, [value.clone()]));
    let statements = [Stmt::Declare(declaration)]
        .into_iter()
        .chain(calls.map(Stmt::Expr));
    factory.body = Body::Lines(
        statements
            .chain([Stmt::Return(Expr::variable(&name))])
            .collect(),
    );
    for &at in &users {
        let set = Vec::from_iter(spare[at].iter().filter(|it| shared.contains(it)).cloned());
        places[at].replace(tests, Expr::function(&*factory.name, []), &set);
    }
    Some(())
}

/// Gives `factory` a long call of a constructor or a builder, and a parameter for each literal that
/// differs or matters. None if too few tests make such a call.
fn share_creation(tests: &mut [Written], places: &[Place], factory: &mut Method) -> Option<()> {
    let call_at = |&place: &Place| {
        let value = place.variable(tests).value.clone();
        let mut shape = value.filter(|it| PRINTER.extent(it).width >= MIN_WIDTH)?;
        let literals = holes::hollow(&mut shape, &tests[place.test].enums);
        let matters = literals
            .iter()
            .map(|it| place.is_about(tests, it))
            .collect();
        Some(LongCall {
            place,
            shape,
            literals,
            matters,
        })
    };
    let calls = Vec::from_iter(places.iter().filter_map(call_at));
    let parameters = |users: &[&LongCall]| {
        let own = Vec::from_iter(users.iter().map(|it| &tests[it.place.test]));
        let rows = Vec::from_iter(users.iter().map(|it| &it.literals[..]));
        let matters = |hole: usize| users.iter().any(|it| it.matters[hole]);
        let (columns, mut taken) = (holes::columns(&rows, &own[0].enums, matters), Vec::new());
        let is_short = columns.len() <= MAX_PARAMETERS && 2 * columns.len() < rows[0].len();
        let named = columns
            .into_iter()
            .map(|it| Some((claim(it.roles(&own).first()?, &mut taken), it)));
        named.collect::<Option<Vec<_>>>().filter(|_| is_short)
    };
    let users_from = |first: usize| {
        let mut users = Vec::new();
        for call in calls[first..]
            .iter()
            .filter(|it| it.shape == calls[first].shape)
        {
            users.push(call);
            if parameters(&users).is_none() {
                users.pop();
            }
        }
        users
    };
    let users = (0..calls.len().min(MIN_CALLS))
        .map(users_from)
        .min_by_key(|it| Reverse(it.len()));
    let users = users.filter(|it| it.len() >= MIN_CALLS)?;
    let columns = parameters(&users)?;

    let mut creation = users[0].shape.clone();
    holes::fill(
        &mut creation,
        &mut holes::with_variables(&users[0].literals, &columns).into_iter(),
    );
    factory.body = Body::Lines(vec![Stmt::Return(creation)]);
    for (name, column) in &columns {
        factory.parameters.push(Parameter {
            name: name.clone(),
            ty: column.ty.clone(),
            is_varargs: false,
        });
    }
    for (row, user) in users.iter().enumerate() {
        let arguments = Vec::from_iter(columns.iter().map(|it| it.1.values[row].clone()));
        user.place
            .replace(tests, Expr::function(&*factory.name, arguments), &[]);
    }
    Some(())
}

/// Gives a local variable another name, so that it hides no field.
fn rename(test: &mut Written, old: &str) {
    let mut taken = test.names();
    let other = format!("other{}", capitalised(old));
    let ordinal = if taken.contains(&other) {
        "first"
    } else {
        "other"
    };
    let new = claim(&format!("{ordinal}{}", capitalised(old)), &mut taken);
    let mut declared = declarations(&mut test.statements).into_iter();
    let Some(variable) = declared.find(|it| it.name == old) else {
        return;
    };
    variable.name.clone_from(&new);
    for root in roots(&mut test.statements) {
        root.visit(&mut |part| {
            if *part == Expr::variable(old) {
                *part = Expr::variable(&new);
            }
            true
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(text: &str) -> Expr {
        Expr::Literal(format!("{text:?}"))
    }

    fn declaration(arguments: &[Expr]) -> Stmt {
        let ty = Type::named("a.Owner");
        Stmt::Declare(Variable::new(
            ty.clone(),
            "owner",
            Expr::construct(ty, arguments),
        ))
    }

    fn checking(set_up: Stmt, expected: &str, inputs: &[(&str, Expr)]) -> Written {
        let check = Expr::function("check", [text(expected), Expr::variable("owner")]);
        Written::sample("f", vec![set_up, Stmt::Blank, Stmt::Expr(check)], inputs)
    }

    fn with_setters(id: u8, expected: &str) -> Written {
        let values = [
            ("setId", Expr::literal(id)),
            ("setName", text("Ada")),
            ("setCity", text("Bath")),
            ("setPhone", text("555")),
        ];
        let setters =
            values.map(|(name, value)| Stmt::Expr(Expr::variable("owner").call(name, [value])));
        checking(
            Stmt::Building([&[declaration(&[])], &setters[..]].concat()),
            expected,
            &[],
        )
    }

    #[test]
    fn a_test_keeps_only_the_setters_that_differ_or_that_it_is_about() {
        let mut tests = [
            with_setters(1, "a"),
            with_setters(2, "b"),
            with_setters(3, "Bath"),
        ];

        let factories = factories(&mut tests);

        assert_eq!(
            PRINTER.text_of_member(&factories[0]),
            r#"private static Owner newOwner() {
    Owner owner = new Owner();
    owner.setName("Ada");
    owner.setCity("Bath");
    owner.setPhone("555");
    return owner;
}"#
        );
        assert!(
            tests[0]
                .text()
                .contains("= newOwner();\n    owner.setId(1);\n\n")
        );
        assert!(
            tests[2]
                .text()
                .contains("owner.setId(3);\n    owner.setCity(\"Bath\");\n\n")
        );
    }

    #[test]
    fn a_long_constructor_gets_a_parameter_for_what_differs() {
        let with_id = |id: u8| {
            let arguments = [
                Expr::literal(id),
                text("Ada Augusta Lovelace"),
                text("ada@example.com"),
                text("12 St James Square"),
            ];
            checking(declaration(&arguments), "a", &[("id", Expr::literal(id))])
        };
        let mut tests = [1, 2, 3].map(with_id);
        assert!(factories(&mut tests[..2]).is_empty());

        let factory = PRINTER.text_of_member(&factories(&mut tests)[0]);

        assert!(
            factory.contains("newOwner(int id) {\n    return new Owner(id, \"Ada"),
            "{factory}"
        );
        assert!(tests[1].text().contains("Owner owner = newOwner(2);"));
    }

    #[test]
    fn an_object_that_most_tests_start_from_is_a_field_that_no_other_hides() {
        let mut tests = vec![checking(declaration(&[]), "a", &[]); 4];
        tests.push(checking(declaration(&[text("Ada")]), "b", &[]));
        assert!(field(&mut tests[1..], None).is_none());

        let host = "private final Owner owner = new Owner();";
        assert!(field(&mut tests.clone()[..1], Some(host)).is_some());
        assert!(field(&mut tests, Some("class T {}")).is_none());

        let field = field(&mut tests, None).unwrap();

        assert_eq!(PRINTER.text_of_member(&field), host);
        assert!(tests[0].text().contains("{\n    check(\"a\", owner);\n}"));
        assert!(
            tests[4].text().contains(
                "Owner otherOwner = new Owner(\"Ada\");\n\n    check(\"b\", otherOwner);"
            )
        );
    }
}
