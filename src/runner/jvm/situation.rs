//! The real variables and properties that the written tests will run with.

use crate::paths::text;

use std::collections::BTreeMap;

use std::fmt;
use std::path::Path;

use serde::Serialize;

use crate::runner::workers::users_variables;

/// It may hold secrets. Only the last run of the final check is given it, and nothing but pass or
/// fail comes back from that run.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Situation {
    variables: BTreeMap<String, String>,
    properties: BTreeMap<String, String>,
    /// The build sets properties that no other run of a test has seen.
    #[serde(skip)]
    pub has_private_properties: bool,
}

impl Situation {
    /// The user's own environment, with what the build adds to it for its tests.
    pub fn new<'a>(
        working_folder: &Path,
        build_variables: impl Iterator<Item = (&'a String, &'a String)>,
        private_jvm_args: &[String],
    ) -> Self {
        let mut variables = users_variables();
        variables.extend(build_variables.map(|(name, value)| (name.clone(), value.clone())));

        let user = variables.get("USER").or(variables.get("USERNAME"));
        let facts = [
            ("user.dir", Some(text(working_folder))),
            ("user.home", dirs::home_dir().as_deref().map(text)),
            ("user.name", user.cloned()),
        ];
        let mut properties: BTreeMap<_, _> = facts
            .into_iter()
            .filter_map(|(key, value)| Some((key.to_owned(), value?)))
            .collect();
        let private: Vec<_> = private_jvm_args
            .iter()
            .filter_map(|option| option.strip_prefix("-D"))
            .map(|setting| setting.split_once('=').unwrap_or((setting, "")))
            .collect();
        properties.extend(
            private
                .iter()
                .map(|&(key, value)| (key.into(), value.into())),
        );
        Self {
            variables,
            properties,
            has_private_properties: !private.is_empty(),
        }
    }
}

impl fmt::Debug for Situation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Situation").finish_non_exhaustive()
    }
}
