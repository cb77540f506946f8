//! Writes the rows of a parameterised test: as an annotation that JUnit reads back unchanged, or as
//! a data provider for TestNG.

use super::holes::Column;
use super::tree::{Annotation, Body, Expr, Fragment, Method, Name, Stmt, Type};
use super::{Framework, literals};
use crate::testcase::units;

const PROVIDERS: &str = "org.junit.jupiter.params.provider";

/// With its indentation, such a row still fits on a line.
const MAX_ROW_WIDTH: usize = 88;

/// `comments` has one for each row, or none. None if a value cannot be written in a row.
pub(super) fn source(columns: &[&Column], comments: &[String]) -> Option<Annotation> {
    let annotation = |name: &str, arguments: Vec<Expr>| {
        Annotation::new(&format!("{PROVIDERS}.{name}"), arguments)
    };
    let quoted = |text: String| Expr::Literal(format!("\"{text}\""));
    let [only] = columns else {
        let row = |at: usize| {
            let cells: Option<Vec<_>> = columns.iter().map(|it| cell(&it.values[at])).collect();
            Some(cells?.join(", "))
                .filter(|it| it.len() <= MAX_ROW_WIDTH - 3)
                .map(quoted)
        };
        let rows: Option<_> = (0..columns.first()?.values.len()).map(row).collect();
        return Some(annotation(
            "CsvSource",
            vec![one_on_each_line(rows?, comments)],
        ));
    };
    let list = |values: Vec<Expr>| match comments.is_empty()
        && values.iter().map(|it| width(it) + 2).sum::<usize>() < 60
    {
        true => Expr::Initializer(values),
        false => one_on_each_line(values, comments),
    };
    let element = match (&only.ty, &only.values[0]) {
        (_, Expr::Field(..)) => {
            let names: Option<_> = only.values.iter().map(|it| cell(it).map(quoted)).collect();
            let class = Expr::ClassLiteral(only.ty.clone());
            return Some(annotation(
                "EnumSource",
                vec![class.named("value"), list(names?).named("names")],
            ));
        }
        (Type::Plain(keyword), _) => format!("{keyword}s"),
        _ => "strings".into(),
    };
    let values: Option<_> = only.values.iter().map(constant).collect();
    Some(annotation(
        "ValueSource",
        vec![list(values?).named(&element)],
    ))
}

/// A method without a name yet. `comments` and the result are as for [`source`].
pub(super) fn provider(columns: &[&Column], comments: &[String]) -> Option<Method> {
    let row = |at: usize| {
        let cell =
            |column: &&Column| constant(&column.values[at]).map(|_| column.values[at].clone());
        let row = Expr::Initializer(columns.iter().map(cell).collect::<Option<_>>()?);
        (width(&row) <= MAX_ROW_WIDTH - 5).then_some(row)
    };
    let rows: Option<_> = (0..columns.first()?.values.len()).map(row).collect();
    let table = Type::Array(Type::Array(Type::named("java.lang.Object").into()).into());
    let array = Expr::Template(vec![
        Fragment::Source("new ".into()),
        Fragment::Values(vec![Expr::Type(table.clone())]),
        Fragment::Source(" ".into()),
        Fragment::Values(vec![one_on_each_line(rows?, comments)]),
    ]);
    Some(Method {
        annotations: vec![Annotation::new(
            &Framework::TestNg.annotation("DataProvider"),
            [],
        )],
        is_public: true,
        result: Some(table),
        ..Method::new("", Body::Lines(vec![Stmt::Return(array)]))
    })
}

/// Has a test take its rows from a data provider.
pub(super) fn refer_to(provider: &Method, test: &mut Method) {
    let marker = Type::named(&Framework::TestNg.annotation("Test"));
    for annotation in test.annotations.iter_mut().filter(|it| it.0 == marker) {
        let name = Expr::literal(literals::string(&units(&provider.name)));
        annotation.1.push(name.named("dataProvider"));
    }
}

/// The value as a number, by which rows are sorted.
pub(super) fn number(value: &Expr) -> Option<f64> {
    cell(value)
        .filter(|_| token(value).is_some_and(|it| !it.starts_with(['"', '\''])))?
        .parse()
        .ok()
}

pub(super) fn token(value: &Expr) -> Option<&str> {
    match value {
        Expr::Literal(token) | Expr::Field(_, Name::Plain(token)) => Some(token),
        Expr::Cast(_, inner) => token(inner),
        _ => None,
    }
}

fn width(value: &Expr) -> usize {
    match value {
        Expr::Initializer(cells) => cells.iter().map(|it| width(it) + 2).sum(),
        _ => token(value).map_or(0, str::len),
    }
}

/// A row's values become its name in the build's reports, which cannot hold every character.
fn constant(value: &Expr) -> Option<Expr> {
    let is_printable = |token: &&str| {
        !["\\u", "\\0", "\\b", "\\f"]
            .iter()
            .any(|it| token.contains(it))
    };
    token(value).filter(is_printable).map(Expr::literal)
}

/// A value in a row of `@CsvSource`, with Java's escapes. JUnit's versions differ in how they treat
/// quotes, control characters and spaces at either end, so a text with any of those has no cell.
fn cell(value: &Expr) -> Option<String> {
    let token = token(value)?;
    if matches!(value, Expr::Field(..)) {
        return token.is_ascii().then(|| token.into());
    }
    let text = match token.chars().next()? {
        '"' => &token[1..token.len() - 1],
        '\'' if token != "'\"'" => &token[1..token.len() - 1],
        '\'' => return None,
        _ => return Some(token.trim_end_matches(['L', 'f']).into()),
    };
    let unescaped = text.replace("\\\\", "/").replace("\\\"", "/");
    let is_plain = |letter: char| (' '..='~').contains(&letter) && !"\\'".contains(letter);
    if !unescaped.chars().all(is_plain) || text.trim() != text {
        return None;
    }
    // Without quotes, an empty cell is null, and `#` may start a comment.
    Some(match text.is_empty() || text.contains([',', '#']) {
        true => format!("'{text}'"),
        false => text.into(),
    })
}

/// The comments are left out unless they all fit.
fn one_on_each_line(rows: Vec<Expr>, comments: &[String]) -> Expr {
    let fits = |(row, comment): (&Expr, &String)| width(row) + comment.len() + 5 <= MAX_ROW_WIDTH;
    let has_comments = rows.iter().zip(comments).all(fits);
    let (last, mut fragments) = (rows.len() - 1, vec![Fragment::Source("{".into())]);
    for (at, row) in rows.into_iter().enumerate() {
        fragments.extend([
            Fragment::Source("\n    ".into()),
            Fragment::Values(vec![row]),
        ]);
        fragments.extend((at < last).then(|| Fragment::Source(",".into())));
        let comment = comments.get(at).filter(|_| has_comments);
        fragments
            .extend(comment.map(|it| Fragment::Values(vec![Expr::Literal(format!(" // {it}"))])));
    }
    fragments.push(Fragment::Source("\n}".into()));
    Expr::Template(fragments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_quoted_where_junit_would_split_drop_or_skip_it() {
        for (token, written) in [
            (r#""a b""#, "a b"),
            (r#""""#, "''"),
            (r#""a,b""#, "'a,b'"),
            (r##""#1""##, "'#1'"),
            (r#""\"a\\""#, r#"\"a\\"#),
            ("','", "','"),
            ("-5L", "-5"),
            ("1.5f", "1.5"),
            ("false", "false"),
        ] {
            assert_eq!(cell(&Expr::literal(token)).as_deref(), Some(written));
        }
    }

    #[test]
    fn a_text_that_junit_might_change_has_no_cell() {
        for token in [
            r#"" a""#,
            r#""a ""#,
            r#""it's""#,
            r#""a\n""#,
            r#""\u00e9""#,
            "' '",
            r"'\''",
            "'\"'",
        ] {
            assert_eq!(cell(&Expr::literal(token)), None, "{token}");
        }
    }
}
