//! Loads what a search starts from: the user's tests and values, and a model.

use std::path::PathBuf;

use super::Seeds;
use super::environment::Environment;
use super::request::Request;
use crate::llm::Setup;
use crate::merge::header;
use crate::paths::absolute;
use crate::report::Report;
use crate::search::Algorithm;
use crate::seeding::{TestFiles, sample_values};
use crate::{Error, Result};

/// Only `--llm` reaches the network. A replay takes the model's answers from the report.
pub(super) fn model(
    request: &Request,
    earlier: Option<&Report>,
    is_comparing: bool,
) -> Result<Option<Setup>> {
    if let Some(earlier) = earlier {
        let transcripts = earlier
            .classes
            .iter()
            .filter_map(|it| Some((it.class.clone(), it.llm.as_ref()?.transcript.clone())));
        return earlier
            .llm
            .clone()
            .map(|it| Setup::replayed(it, transcripts.collect()))
            .transpose();
    }
    let Request { flags, config, .. } = request;
    match config.search.algorithm {
        Algorithm::Llm if is_comparing => Err(Error::Usage(
            "compare needs a search\n  choose another --algorithm".into(),
        )),
        Algorithm::Llm if !flags.llm => Err(Error::Usage(
            "the llm algorithm sends the subject to a model\n  add --llm to allow that".into(),
        )),
        _ => flags
            .llm
            .then(|| Setup::live(config.llm.clone().with_environment()))
            .transpose(),
    }
}

pub(super) fn load(request: &Request, environment: &Environment, has_model: bool) -> Result<Seeds> {
    let (config, out) = (&request.config, &environment.settings.out);
    let encoding = environment.settings.java.encoding;
    let load_tests =
        |folders: &[PathBuf]| TestFiles::read(folders, out, encoding, header::is_untouched);
    let all = |paths: &[PathBuf]| -> Vec<PathBuf> { paths.iter().map(|it| absolute(it)).collect() };
    let (test_paths, value_paths) = (all(&config.seed_tests), all(&config.seed_values));
    let mut seeds = Seeds {
        tests: load_tests(&test_paths)?,
        values: sample_values(&value_paths)?,
        test_paths,
        value_paths,
        ..Seeds::default()
    };
    seeds.source_path = all(&config.source_path);
    if let Some(missing) = seeds.source_path.iter().find(|it| !it.exists()) {
        return Err(Error::Usage(format!(
            "{} does not exist\n  give --source-path a folder or a jar of sources",
            missing.display()
        )));
    }
    if seeds.source_path.is_empty() {
        seeds.source_path.clone_from(&environment.sources);
        seeds.source_path.retain(|it| it.exists());
    }
    if has_model && seeds.test_paths.is_empty() {
        seeds.examples = load_tests(&environment.test_sources).unwrap_or_default();
    }
    Ok(seeds)
}
