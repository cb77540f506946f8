//! Texts that look like a domain's, by the name of what holds them.

pub(super) const EMAIL: &str = "ada@example.com";
pub(super) const URL: &str = "https://example.com";

/// For names that end so.
const EXAMPLES: [(&str, [&str; 3]); 12] = [
    ("firstname", ["Ada", "Grace", "Alan"]),
    ("lastname", ["Lovelace", "Hopper", "Turing"]),
    ("username", ["ada", "grace", "alan"]),
    ("email", [EMAIL, "grace@example.com", "alan@example.com"]),
    ("phone", ["6085551023", "6085551749", "6085558763"]),
    ("address", ["12 Mill Lane", "7 High Street", "3 Park Road"]),
    ("street", ["Mill Lane", "High Street", "Park Road"]),
    ("city", ["London", "Paris", "Oslo"]),
    ("country", ["GB", "FR", "NO"]),
    ("currency", ["EUR", "USD", "GBP"]),
    ("url", [URL, "https://example.org", "https://example.net"]),
    ("title", ["Dune", "Emma", "Ulysses"]),
];

/// A request submits the first, and a test's own objects hold the others, so that a mix-up shows.
pub(crate) fn examples(name: &str) -> &'static [&'static str] {
    let ends_with = |end: &str| {
        let own = name.as_bytes().rchunks_exact(end.len()).next();
        own.is_some_and(|it| it.eq_ignore_ascii_case(end.as_bytes()))
    };
    let found = EXAMPLES.iter().find(|it| ends_with(it.0));
    found.map_or(&[], |it| &it.1)
}
