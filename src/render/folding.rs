//! Folds the tests of one method that differ only in literals into a parameterised test.

use std::collections::BTreeSet;

use super::holes::{self, Column};
use super::tree::{Annotation, Expr, Name, Parameter, Stmt, Symbol, Type};
use super::walk::roots;
use super::words::{capitalised, words};
use super::written::{Written, claim};
use super::{Framework, rows};
use crate::source::tokens;

/// Fewer cases read better as tests with names of their own.
const MIN_ROWS: usize = 3;
const MAX_COLUMNS: usize = 4;

/// A test without its literals.
struct Case<'a> {
    test: &'a Written,
    shape: Vec<Stmt>,
    literals: Vec<Expr>,
    /// For each literal of an assertion, the property that is asserted. Empty for a result.
    asserted: Vec<Option<String>>,
    /// The parts of the test's name after the method.
    condition: &'a str,
    outcome: &'a str,
}

/// Each parameterised test takes the place of its first case. `may_fold` picks the candidates.
/// `host` is the source of the class that the tests join, whose names no data provider may take.
pub(super) fn fold(
    tests: Vec<Written>,
    framework: Framework,
    host: &str,
    may_fold: impl Fn(&Written) -> bool,
) -> Vec<Written> {
    let mut open: Vec<_> = tests
        .iter()
        .map(|it| may_fold(it).then(|| Case::new(it)))
        .collect();
    let mut names = Vec::from_iter(tests.iter().map(|it| it.method.name.clone()));
    let mut providers = Vec::from_iter(tokens::words(host).map(String::from));
    let mut written: Vec<_> = tests.iter().cloned().map(Some).collect();
    for first in 0..tests.len() {
        let Some(seed) = &open[first] else { continue };
        let (mut members, mut cases, mut folded) = (vec![first], vec![seed], None);
        for (at, case) in open.iter().enumerate().skip(first + 1) {
            if let Some(case) = case.as_ref().filter(|it| it.is_like(seed))
                && let Some(test) = parameterised([&cases[..], &[case]].concat(), framework)
            {
                members.push(at);
                cases.push(case);
                folded = Some(test);
            }
        }
        if let Some(mut test) = folded.filter(|_| members.len() >= MIN_ROWS) {
            for at in members {
                (open[at], written[at]) = (None, None);
                names[at].clear();
            }
            let (own, mut number) = (test.method.name.clone(), 1);
            while names.contains(&test.method.name) {
                number += 1;
                test.method.name = format!("{own}_{number}");
            }
            if let Some(provider) = &mut test.provider {
                provider.name = claim(&format!("{}Cases", test.tested), &mut providers);
                rows::refer_to(provider, &mut test.method);
            }
            names[first].clone_from(&test.method.name);
            written[first] = Some(test);
        }
    }
    written.into_iter().flatten().collect()
}

impl<'a> Case<'a> {
    fn new(test: &'a Written) -> Self {
        let (mut shape, mut literals, mut asserted) =
            (test.statements.clone(), Vec::new(), Vec::new());
        for root in roots(&mut shape) {
            let property = asserted_property(root);
            literals.extend(holes::hollow(root, &test.enums));
            asserted.resize(literals.len(), property);
        }
        // A name is `method_condition_outcome_2`, and an outcome may have a constant such as `A_B` in it.
        let name = &test.method.name;
        let rest = name.strip_prefix(&test.tested).unwrap_or(name);
        let rest = rest
            .rsplit_once('_')
            .filter(|it| it.1.parse::<u32>().is_ok())
            .map_or(rest, |it| it.0);
        let mut gaps = rest.rmatch_indices('_').map(|it| it.0);
        let gap = gaps.find(|&at| rest[at + 1..].starts_with(char::is_lowercase));
        let (condition, outcome) = rest.split_at(gap.unwrap_or(0));
        Self {
            condition: condition.trim_start_matches('_'),
            outcome: outcome.trim_start_matches('_'),
            test,
            shape,
            literals,
            asserted,
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        let (own, others) = (&self.test.method, &other.test.method);
        self.test.tested == other.test.tested
            && self.shape == other.shape
            && (&own.annotations, &own.throws) == (&others.annotations, &others.throws)
    }
}

/// None for an expression that is no assertion.
fn asserted_property(root: &Expr) -> Option<String> {
    let (mut is_assertion, mut property) = (false, None);
    for part in root.with_parts() {
        let Expr::Call(call) = part else { continue };
        match &call.name {
            Name::Symbol(Symbol::Static(_, name)) => is_assertion |= name.starts_with("assert"),
            Name::Plain(name) if ["hasMessage", "hasSize"].contains(&name.as_str()) => {
                property = Some(name["has".len()..].into());
            }
            Name::Plain(name) if call.arguments.is_empty() && name != "toString" => {
                property
                    .get_or_insert_with(|| capitalised(name.strip_prefix("get").unwrap_or(name)));
            }
            _ => {}
        }
    }
    is_assertion.then(|| property.unwrap_or_default())
}

/// None if the cases need too many columns, or one that has no name or cannot be written.
fn parameterised(mut cases: Vec<&Case>, framework: Framework) -> Option<Written> {
    let first = cases[0];
    let (inputs, _) = named_columns(&cases)?;
    let key = |case: &Case| {
        inputs
            .iter()
            .map(|it| rows::number(&case.literals[it.1.holes[0]]))
            .collect::<Vec<_>>()
    };
    cases.sort_by(|left, right| {
        key(left)
            .partial_cmp(&key(right))
            .unwrap_or(std::cmp::Ordering::Equal)
    });

    let (inputs, expected) = named_columns(&cases)?;
    let name = name(&cases, &inputs, &expected);
    let mut taken = first.test.names();
    let columns = inputs.into_iter().chain(expected);
    let columns: Vec<_> = columns
        .map(|(name, column)| (claim(&name, &mut taken), column))
        .collect();
    let table = Vec::from_iter(columns.iter().map(|it| &it.1));
    let comments = comments(&cases, &columns);

    let mut test = Written {
        entries: cases
            .iter()
            .flat_map(|it| &it.test.entries)
            .copied()
            .collect(),
        statements: first.shape.clone(),
        is_self_contained: cases.iter().all(|it| it.test.is_self_contained),
        is_rewritten: true,
        ..first.test.clone()
    };
    let mut values = holes::with_variables(&first.literals, &columns).into_iter();
    roots(&mut test.statements)
        .into_iter()
        .for_each(|it| holes::fill(it, &mut values));
    if framework == Framework::TestNg {
        test.provider = Some(rows::provider(&table, &comments)?);
    } else {
        let (annotations, plain) = (&mut test.method.annotations, framework.annotation("Test"));
        let at = annotations
            .iter()
            .position(|it| it.0 == Type::named(&plain))?;
        let parameterised = Annotation::new("org.junit.jupiter.params.ParameterizedTest", []);
        annotations.splice(at..=at, [parameterised, rows::source(&table, &comments)?]);
    }
    let parameter = |(name, column): (String, Column)| Parameter {
        name,
        ty: column.ty,
        is_varargs: false,
    };
    test.method.parameters = columns.into_iter().map(parameter).collect();
    test.method.name = name;
    Some(test)
}

type Named = Vec<(String, Column)>;

/// The columns of what the cases pass in, and of what they expect.
fn named_columns(cases: &[&Case]) -> Option<(Named, Named)> {
    let tests = Vec::from_iter(cases.iter().map(|it| it.test));
    let literals = Vec::from_iter(cases.iter().map(|it| &it.literals[..]));
    let (mut inputs, mut expected): (Named, Named) = Default::default();
    for column in holes::columns(&literals, &tests[0].enums, |_| false) {
        match (&column.roles(&tests)[..], &column.holes[..]) {
            ([], holes) => {
                let property = cases[0].asserted[holes[0]].as_ref()?;
                expected.push((format!("expected{property}"), column));
            }
            // Neighbouring arguments have the same values by chance.
            (&[one, other], &[first, second]) if second == first + 1 && one != other => {
                for (role, hole) in [(one, first), (other, second)] {
                    inputs.push((
                        role.into(),
                        Column {
                            holes: vec![hole],
                            ..column.clone()
                        },
                    ));
                }
            }
            ([role, ..], _) => inputs.push(((*role).into(), column)),
        }
    }
    let names = BTreeSet::from_iter(inputs.iter().chain(&expected).map(|it| &it.0));
    let width = inputs.len() + expected.len();
    (!inputs.is_empty() && width <= MAX_COLUMNS && names.len() == width)
        .then_some((inputs, expected))
}

/// Keeps the parts that all the cases' names have, and says the rest in terms of the columns.
fn name(cases: &[&Case], inputs: &Named, expected: &Named) -> String {
    let first = cases[0];
    let given = Vec::from_iter(inputs.iter().map(|it| capitalised(&it.0))).join("And");
    let outcome = match cases.iter().all(|it| it.outcome == first.outcome) {
        true => first.outcome.to_owned(),
        false => {
            let is_shared = |verb: &&str| cases.iter().all(|it| it.outcome.starts_with(verb));
            let what = match &expected[..] {
                [(name, _)] if name != "expected" => capitalised(name),
                [_, _, ..] => "ExpectedValues".into(),
                _ => "ExpectedValue".into(),
            };
            format!(
                "{}{what}",
                ["returns", "sets"]
                    .into_iter()
                    .find(is_shared)
                    .unwrap_or("gives")
            )
        }
    };
    let is_shared =
        !first.condition.is_empty() && cases.iter().all(|it| it.condition == first.condition);
    let condition = match is_shared {
        true => first.condition.to_owned(),
        false if outcome.starts_with("throws") && inputs.len() == 1 => format!("invalid{given}"),
        false => format!("given{given}"),
    };
    format!("{}_{condition}_{outcome}", first.test.tested)
}

/// The cases' conditions, if they tell the rows apart and do not mostly repeat their values.
fn comments(cases: &[&Case], columns: &Named) -> Vec<String> {
    let conditions = Vec::from_iter(cases.iter().map(|it| phrase(it.condition)));
    let repeats_value = |row: &usize| {
        let mut values = columns
            .iter()
            .filter_map(|it| rows::token(&it.1.values[*row]));
        let condition = conditions[*row].replace(' ', "");
        condition.starts_with("with")
            || values.any(|value| {
                Some(words(value).concat())
                    .is_some_and(|it| !it.is_empty() && condition.ends_with(&it))
            })
    };
    let is_telling = conditions.iter().all(|it| !it.is_empty() && it.is_ascii())
        && BTreeSet::from_iter(&conditions).len() == cases.len()
        && 2 * (0..cases.len()).filter(repeats_value).count() < cases.len();
    if is_telling { conditions } else { Vec::new() }
}

/// A part of a name as words, with its numbers apart.
fn phrase(name: &str) -> String {
    let mut phrase = String::new();
    for letter in words(name).join(" ").chars() {
        if letter.is_ascii_digit() && phrase.ends_with(char::is_alphabetic) {
            phrase.push(' ');
        }
        phrase.push(letter);
    }
    phrase
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `assertEquals(expected, Fee.of(..))`
    fn case(name: &str, inputs: &[(&str, Expr)], expected: &str) -> Written {
        let call =
            Expr::class("a.Fee").call("of", Vec::from_iter(inputs.iter().map(|it| it.1.clone())));
        let assertion = Name::of_static("org.junit.jupiter.api.Assertions", "assertEquals");
        Written::sample(
            name,
            vec![Stmt::Expr(Expr::function(
                assertion,
                [Expr::literal(expected), call],
            ))],
            inputs,
        )
    }

    fn of_items(name: &str, items: &str, expected: &str) -> Written {
        case(
            name,
            &[
                ("items", Expr::literal(items)),
                ("isMember", Expr::literal(false)),
            ],
            expected,
        )
    }

    fn folded(tests: &[Written]) -> Vec<String> {
        fold(tests.to_vec(), Framework::Junit5, "", |_| true)
            .iter()
            .map(Written::text)
            .collect()
    }

    #[test]
    fn three_cases_become_sorted_rows_that_keep_their_conditions() {
        let tests = [
            of_items("of_itemsAbove499_returns1", "500", "1L"),
            of_items("of_noItems_returnsZero", "0", "0L"),
            of_items("of_itemsAtLimit_returns2", "499", "2L"),
        ];

        assert_eq!(
            folded(&tests),
            [r#"@ParameterizedTest
@CsvSource({
    "0, 0", // no items
    "499, 2", // items at limit
    "500, 1" // items above 499
})
void of_givenItems_returnsExpectedValue(int items, long expected) {
    assertEquals(expected, Fee.of(items, false));
}"#]
        );
        assert_eq!(folded(&tests[..2]).len(), 2);
    }

    #[test]
    fn testng_gets_a_data_provider_whose_name_the_host_does_not_have() {
        let mut tests = [("0", "0L"), ("1", "5L"), ("2", "9L")]
            .map(|(items, fee)| of_items(&format!("of_returns{fee}"), items, fee));
        for test in &mut tests {
            test.method.annotations =
                crate::render::class::test_annotations(Framework::TestNg, None);
        }

        let test = fold(
            tests.into(),
            Framework::TestNg,
            "Object[][] ofCases()",
            |_| true,
        )
        .remove(0);

        let provider = crate::render::tree::Member::Method(test.provider.clone().unwrap());
        assert_eq!(
            crate::render::java::PRINTER.text_of_member(&provider),
            "@DataProvider\npublic Object[][] otherOfCases() {\n    return new Object[][] {\n        {0, 0L},\n        {1, 5L},\n        {2, 9L}\n    };\n}"
        );
        assert!(
            test.text()
                .starts_with("@Test(dataProvider = \"otherOfCases\")\n")
        );
    }

    #[test]
    fn one_column_is_a_list_of_values_or_of_constants() {
        let of = |value: Expr| case("of_returnsZero", &[("size", value)], "0");
        let texts = [r#""a""#, r#"" it's ""#, r#""""#].map(|it| of(Expr::literal(it)));
        let sizes = ["S", "M", "L"].map(|it| of(Expr::class("a.Size").field(it)));

        assert!(folded(&texts)[0].contains(
            "@ValueSource(strings = {\"a\", \" it's \", \"\"})\nvoid of_givenSize_returnsZero(String size)"
        ));
        assert!(
            folded(&sizes)[0]
                .contains(r#"@EnumSource(value = Size.class, names = {"S", "M", "L"})"#)
        );
    }

    #[test]
    fn null_another_type_and_a_text_that_no_row_can_hold_stay_plain() {
        let items = [r#""a""#, "null", r#""b""#, "5", r#"" c""#, r#""d""#]
            .into_iter()
            .zip(1..);
        let test =
            |(items, at): (&str, u8)| of_items(&format!("of_returns{at}"), items, &at.to_string());

        let written = folded(&Vec::from_iter(items.map(test)));

        assert!(
            written[0].contains("\"a, 1\",\n    \"b, 3\",\n    \"d, 6\"\n"),
            "{written:?}"
        );
        assert_eq!(
            written.iter().filter(|it| it.starts_with("@Test")).count(),
            3
        );
    }
}
