//! Asks a model for tests, reads its replies as seeds, and has it repair what does not compile.

use super::conversation::Conversation;
use super::source_tests::SourceTests;
use crate::Result;
use crate::generate::backend::Backend;
use crate::generate::seeds;
use crate::generate::state::{ClassState, RunContext};
use crate::llm::{Context, Message, Model, Prompts, Purpose, Style, Variables, reply};
use crate::plan::Seeds;
use crate::project::text::find_source;
use crate::render::Junit;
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

pub(super) struct TestRequests<'a, 'm> {
    context: RunContext<'a>,
    pub conversation: Conversation<'a, 'm>,
    /// What the model can be told about the subject.
    pub facts: Context,
    pub source_tests: SourceTests,
}

impl<'a, 'm> TestRequests<'a, 'm> {
    pub fn new(
        context: RunContext<'a>,
        model: &'a mut Model<'m>,
        class: &ClassState,
        junit: Junit,
    ) -> Self {
        let (job, name) = (context.job, &class.subject.name);
        let top_level = name.split('$').next().unwrap_or(name);
        let source = find_source(&job.seeds.source_path, top_level, job.module.java.encoding);
        Self {
            context,
            conversation: Conversation::new(model),
            facts: Context::new(
                &class.subject,
                &class.problem,
                &job.index,
                job.module.style.junit,
                source.as_deref(),
                examples(&job.seeds, name),
            ),
            source_tests: SourceTests::new(junit, job.search.algorithm == Algorithm::Llm),
        }
    }

    pub fn ask_for_seeds(&mut self, backend: &mut Backend, class: &mut ClassState) -> Result<()> {
        let settings = self.conversation.settings();
        if settings.style == Style::Complete {
            for statement in self.complete_calls(settings.seed_requests)? {
                self.read_code(backend, class, SeedOrigin::Model, &statement)?;
            }
            return Ok(());
        }
        let groups = self
            .facts
            .method_groups(settings.context_tokens, &class.problem);
        for methods in groups.iter().take(settings.seed_requests) {
            let variables = |facts: &Context, tokens| facts.about(methods, tokens, false);
            self.ask_for_tests(backend, class, Purpose::Seed, &variables)?;
        }
        Ok(())
    }

    /// Has a small model finish calls that we have started, and gives them as statements.
    fn complete_calls(&mut self, count: usize) -> Result<Vec<String>> {
        let mut statements = Vec::new();
        for start in self.facts.call_starts().iter().cycle().take(count) {
            let answer = self.conversation.ask(Purpose::Seed, |prompts, tokens| {
                let mut variables =
                    self.facts
                        .about(std::slice::from_ref(&start.method), tokens, false);
                variables.insert("call", start.call.clone());
                Ok(vec![
                    Message::new("user", prompts.render("complete", &variables)?),
                    Message::new("assistant", start.call.clone()),
                ])
            })?;
            statements.extend(answer.map(|it| reply::completed(start, &it)));
        }
        Ok(statements)
    }

    /// Asks, then feeds the compiler's errors back until there are none or the rounds are over.
    /// `variables` fills the purpose's template within a limit in tokens.
    pub fn ask_for_tests(
        &mut self,
        backend: &mut Backend,
        class: &mut ClassState,
        purpose: Purpose,
        variables: &dyn Fn(&Context, usize) -> Variables,
    ) -> Result<()> {
        let (template, mut origin) = match purpose {
            Purpose::Stall => ("stall", SeedOrigin::Stall),
            Purpose::Survivors => ("survivors", SeedOrigin::Survivors),
            _ => ("seed", SeedOrigin::Model),
        };
        let question =
            |prompts: &Prompts, tokens| prompts.dialogue(template, &variables(&self.facts, tokens));
        let mut answer = self.conversation.ask(purpose, question)?;
        for round in 0.. {
            let Some(text) = answer else { break };
            let code = reply::code(&text);
            if code.is_empty() {
                java::harvest(&text, &mut class.seed_values);
            }
            let errors = self.read_code(backend, class, origin, &code)?;
            if errors.is_empty() || round >= self.conversation.settings().repair_rounds {
                break;
            }
            origin = SeedOrigin::Repair;
            answer = self.conversation.ask(Purpose::Repair, |prompts, tokens| {
                let mut variables = variables(&self.facts, tokens);
                variables.insert("errors", Context::question(&errors, 2 * tokens));
                let mut messages = prompts.dialogue(template, &variables)?;
                messages.push(Message::new("assistant", code.clone()));
                messages.push(Message::new("user", prompts.render("repair", &variables)?));
                Ok(messages)
            })?;
        }
        Ok(())
    }

    /// Reads what it can as statements, and sets the other tests aside as source. Gives the
    /// compiler's errors in those.
    fn read_code(
        &mut self,
        backend: &mut Backend,
        class: &mut ClassState,
        origin: SeedOrigin,
        code: &str,
    ) -> Result<Vec<String>> {
        let Some(file) = SourceFile::parse(code) else {
            return Ok(Vec::new());
        };
        java::harvest(&unescaped(code), &mut class.seed_values);
        let outline = Outline::new([&file]);
        let cases: Vec<_> = (0..outline.classes.len())
            .flat_map(|it| java::cases(&outline, it))
            .take(MAX_CASES)
            .collect();
        let mut read = match self.context.job.search.algorithm {
            Algorithm::Llm => cases
                .iter()
                .map(|it| Seed::new(seeds::name_of(&outline, it), origin))
                .collect(),
            _ => seeds::read(self.context, backend, class, &outline, &cases, origin)?,
        };
        for (seed, case) in read.iter_mut().zip(&cases) {
            if let Some((kind, rationale)) = case.method.map(reply::rationale) {
                (seed.kind, seed.rationale) = (Some(kind.into()), Some(rationale));
            }
        }
        let errors = self.source_tests.set_aside(
            &backend.check_worker,
            class,
            &outline,
            &cases,
            &mut read,
        )?;
        class.report.seeds.extend(read);
        Ok(errors)
    }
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
