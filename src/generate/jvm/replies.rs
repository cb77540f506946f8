//! Tells a model about a class, and reads the Java in its replies.

use super::{Jvm, seeds};
use crate::Result;
use crate::generate::state::{ClassState, RunContext};
use crate::llm::{Context, reply};
use crate::plan::{Job, Seeds};
use crate::project::text::find_source;
use crate::report::{Seed, SeedOrigin};
use crate::search::Algorithm;
use crate::seeding::java;
use crate::seeding::java::outline::{Outline, is_test};
use crate::source::syntax::SourceFile;
use crate::source::unescaped;

/// The most test methods that are read from one reply.
const MAX_CASES: usize = 100;
const MAX_EXAMPLE_FILES: usize = 3;
const MAX_EXAMPLE_LINES: usize = 30;
const MAX_EXAMPLES: usize = 200;

pub(super) fn context(job: &Job, class: &ClassState) -> Context {
    let name = &class.subject.name;
    let top_level = name.split('$').next().unwrap_or(name);
    let source = find_source(&job.seeds.source_path, top_level, job.module.java.encoding);
    Context::new(
        &class.subject,
        &class.problem,
        &job.index,
        job.module.style.framework,
        source.as_deref(),
        examples(&job.seeds, name),
    )
}

/// Reads what it can as statements, and sets the other tests aside as source. Gives the
/// compiler's errors in those.
pub(super) fn read(
    jvm: &mut Jvm,
    context: RunContext,
    class: &mut ClassState,
    origin: SeedOrigin,
    text: &str,
    code: &str,
) -> Result<Vec<String>> {
    if code.is_empty() {
        java::harvest(text, &mut class.seed_values);
    }
    let Some(file) = SourceFile::parse(code) else {
        return Ok(Vec::new());
    };
    java::harvest(&unescaped(code), &mut class.seed_values);
    let outline = Outline::new([&file]);
    let cases: Vec<_> = (0..outline.classes.len())
        .flat_map(|it| java::cases(&outline, it))
        .take(MAX_CASES)
        .collect();
    let mut read = match context.settings.algorithm {
        Algorithm::Llm => cases
            .iter()
            .map(|it| Seed {
                name: seeds::name_of(&outline, it),
                origin,
                ..Seed::default()
            })
            .collect(),
        _ => seeds::read(
            jvm.job,
            context,
            jvm.search.get_mut()?,
            class,
            &outline,
            &cases,
            origin,
        )?,
    };
    for (seed, case) in read.iter_mut().zip(&cases) {
        if let Some((kind, rationale)) = case.method.map(reply::rationale) {
            (seed.kind, seed.rationale) = (Some(kind.into()), Some(rationale));
        }
    }
    let errors =
        jvm.source_tests
            .set_aside(jvm.check.get()?, class, &outline, &cases, &mut read)?;
    class.report.seeds.extend(read);
    Ok(errors)
}

/// Short test methods of the project that bear on a class, to show the model the team's style.
fn examples(seeds: &Seeds, class: &str) -> Vec<String> {
    let files: Vec<_> = [&seeds.tests, &seeds.examples]
        .into_iter()
        .flat_map(|it| it.related(class))
        .take(MAX_EXAMPLE_FILES)
        .filter_map(|it| SourceFile::parse(it.text))
        .collect();
    let outline = Outline::new(&files);
    let members = outline.classes.iter().flat_map(|it| &it.members);
    members
        .filter(|it| is_test(**it) && it.lines().count() <= MAX_EXAMPLE_LINES)
        .take(MAX_EXAMPLES)
        .map(|it| it.unindented())
        .collect()
}
