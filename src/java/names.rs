//! The parts of a class's binary name, such as `com.acme.Ledger$Entry`.

/// The name without its package.
pub(crate) fn simple_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or_default()
}

/// Whether a class is `outer` itself, or is nested in it.
pub(crate) fn is_within(class: &str, outer: &str) -> bool {
    let rest = class.strip_prefix(outer);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
}
