//! Recognises the JVM's and the compiler's complaints about a class that is not on the class path.

/// The words that come before the name of the class.
const COMPLAINTS: [&str; 3] = [
    "NoClassDefFoundError: ",
    "ClassNotFoundException: ",
    "class file for ",
];

/// The class that an error message says is missing.
pub(crate) fn missing_class(message: &str) -> Option<String> {
    // The JVM throws the same error for a class that is there, but whose initialiser has failed.
    if message.contains("Could not initialize class") {
        return None;
    }
    let (_, rest) = COMPLAINTS
        .iter()
        .find_map(|words| message.split_once(words))?;
    let is_in_name = |letter: char| letter.is_alphanumeric() || "_$./".contains(letter);
    let name = rest.split(|letter| !is_in_name(letter)).next()?;
    (!name.is_empty()).then(|| name.replace('/', "."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_class_is_told_from_one_that_failed_to_initialise() {
        for message in [
            "java.lang.NoClassDefFoundError: q/Dep",
            "no way to build p.A (java.lang.ClassNotFoundException: q.Dep)",
            "cannot access Dep class file for q.Dep not found",
        ] {
            assert_eq!(missing_class(message).as_deref(), Some("q.Dep"));
        }
        let failed = "java.lang.NoClassDefFoundError: Could not initialize class q.Dep";
        assert_eq!(missing_class(failed), None);
    }
}
