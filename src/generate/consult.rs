//! Asks a model for tests, before the search and when it stalls, and has it repair them.

use std::collections::BTreeSet;

use super::seeds::name_of;
use super::{Work, Workshop};
use crate::Result;
use crate::goals::explain;
use crate::llm::{
    Answer, Context, Message, Prompts, Purpose, Settings, Style, Variables, quote, reply,
};
use crate::project::text::find_source;
use crate::report::{Seed, SeedOrigin};
use crate::search::{Algorithm, Checkpoint};
use crate::seeding::java::outline::{Outline, is_test};
use crate::seeding::java::{self, Case};
use crate::source::syntax::Unit;
use crate::subject::code::GoalKind;
use crate::suite::Scenario;

/// How often a prompt is halved before the question is given up.
const MAX_HALVINGS: usize = 4;
const MAX_CASES: usize = 100;
const MAX_EXAMPLE_LINES: usize = 30;
const MAX_UNCOVERED: usize = 12;
const COMPLETION_TOKENS: usize = 48;

/// The state of the talk about one class.
pub(super) struct Talk {
    pub context: Context,
    /// The tokens that a prompt may take. An overflow halves it.
    tokens: usize,
    /// The search's count of evaluations.
    pub at: u64,
    pub stalls: usize,
    /// The goals that it has been asked about.
    asked: BTreeSet<usize>,
}

impl<'a> Workshop<'a> {
    pub(super) fn llm(&self) -> Option<&'a Settings> {
        self.job.llm.as_ref().map(|it| &it.settings)
    }

    pub(super) fn can_ask(&self, purpose: Purpose) -> bool {
        self.model
            .as_ref()
            .is_some_and(|it| it.is_ready_for(purpose))
    }

    pub(super) fn seed_from_model(&mut self, work: &mut Work) -> Result<()> {
        let Some(settings) = self.llm() else {
            return Ok(());
        };
        let (job, name) = (self.job, &work.subject.name);
        let source = find_source(
            &job.seeds.source_path,
            name.split('$').next().unwrap_or(name),
            job.site.java.encoding,
        );
        let context = Context::new(
            &work.subject,
            &work.problem,
            &job.index,
            job.site.style.junit,
            source.as_deref(),
            self.examples(name),
        );
        let (parts, openings) = (
            context.parts(settings.context_tokens, &work.problem),
            context.openings(),
        );
        work.talk = Some(Talk {
            context,
            tokens: settings.context_tokens,
            at: 0,
            stalls: 0,
            asked: BTreeSet::new(),
        });
        self.progress.phase(&work.subject.name, "asking the model");
        if settings.style == Style::Tests {
            for names in parts.iter().take(settings.seed_requests) {
                self.ask_for_tests(work, Purpose::Seed, "seed", &|context, tokens| {
                    context.about(names, tokens, false)
                })?;
            }
            return Ok(());
        }
        let mut statements = Vec::new();
        for opening in openings.iter().cycle().take(settings.seed_requests) {
            let variables = |context: &Context, tokens| {
                let mut variables =
                    context.about(std::slice::from_ref(&opening.method), tokens, false);
                variables.insert("call", opening.call.clone());
                variables
            };
            let started = [Message::new("assistant", opening.call.clone())];
            let answer = self.consult(work, Purpose::Seed, &variables, &|prompts, it| {
                Ok([
                    &[Message::new("user", prompts.render("complete", it)?)],
                    &started[..],
                ]
                .concat())
            })?;
            statements.extend(answer.map(|it| reply::completed(opening, &it)));
        }
        statements
            .iter()
            .try_for_each(|it| self.take_code(work, SeedOrigin::Model, it).map(drop))
    }

    fn examples(&self, class: &str) -> Vec<String> {
        let seeds = &self.job.seeds;
        let files = [&seeds.tests, &seeds.examples]
            .into_iter()
            .flat_map(|it| it.related(class))
            .take(3);
        let units: Vec<_> = files.filter_map(|it| Unit::parse(it.text)).collect();
        let outline = Outline::new(&units);
        let methods = outline
            .classes
            .iter()
            .flat_map(|it| &it.members)
            .filter(|it| is_test(**it));
        methods
            .filter(|it| it.lines().count() <= MAX_EXAMPLE_LINES)
            .take(200)
            .map(|it| it.unindented())
            .collect()
    }

    /// The reply, if there is one. A prompt that is too long for the model is halved.
    pub(super) fn consult(
        &mut self,
        work: &mut Work,
        purpose: Purpose,
        variables: &dyn Fn(&Context, usize) -> Variables,
        messages: &dyn Fn(&Prompts, &Variables) -> Result<Vec<Message>>,
    ) -> Result<Option<String>> {
        let (Some(model), Some(talk)) = (&mut self.model, &mut work.talk) else {
            return Ok(None);
        };
        let settings = &model.setup.settings;
        let longest = if settings.style == Style::Complete {
            COMPLETION_TOKENS
        } else {
            usize::MAX
        };
        for _ in 0..=MAX_HALVINGS {
            let messages = messages(&model.setup.prompts, &variables(&talk.context, talk.tokens))?;
            let reply_tokens = (settings.reply_tokens as u64 * talk.tokens as u64
                / settings.context_tokens as u64)
                .max(8) as usize;
            match model.ask(purpose, talk.at, messages, reply_tokens.min(longest)) {
                Some(Answer::Reply(text)) => return Ok(Some(text)),
                Some(Answer::Overflow) => talk.tokens /= 2,
                Some(Answer::Failed(_)) | None => return Ok(None),
            }
        }
        eprintln!(
            "warning: even a short prompt is too long for the model\n  lower llm.context_tokens and llm.reply_tokens"
        );
        talk.tokens = settings.context_tokens;
        Ok(None)
    }

    /// Asks, then feeds the compiler's errors back until there are none or the rounds are over.
    pub(super) fn ask_for_tests(
        &mut self,
        work: &mut Work,
        purpose: Purpose,
        template: &str,
        variables: &dyn Fn(&Context, usize) -> Variables,
    ) -> Result<()> {
        let origin = match purpose {
            Purpose::Stall => SeedOrigin::Stall,
            Purpose::Survivors => SeedOrigin::Survivors,
            _ => SeedOrigin::Model,
        };
        let opening = |prompts: &Prompts, it: &Variables| prompts.dialogue(template, it);
        let mut answer = self.consult(work, purpose, variables, &opening)?;
        for round in 0.. {
            let Some(text) = answer else { break };
            let code = reply::code(&text);
            if code.is_empty() {
                java::harvest(&text, &mut work.values);
            }
            let errors = self.take_code(
                work,
                if round == 0 {
                    origin
                } else {
                    SeedOrigin::Repair
                },
                &code,
            )?;
            if errors.is_empty() || self.llm().is_none_or(|it| round >= it.repair_rounds) {
                break;
            }
            let with_errors = |context: &Context, tokens| {
                let mut variables = variables(context, tokens);
                variables.insert("errors", Context::question(&errors, 2 * tokens));
                variables
            };
            answer = self.consult(work, Purpose::Repair, &with_errors, &|prompts, it| {
                let more = [
                    Message::new("assistant", code.clone()),
                    Message::new("user", prompts.render("repair", it)?),
                ];
                Ok([opening(prompts, it)?, more.into()].concat())
            })?;
        }
        Ok(())
    }

    /// Takes what it can as statements, and sets the rest aside as source. Gives the compiler's errors in that.
    fn take_code(
        &mut self,
        work: &mut Work,
        origin: SeedOrigin,
        code: &str,
    ) -> Result<Vec<String>> {
        let Some(unit) = Unit::parse(code) else {
            return Ok(Vec::new());
        };
        java::harvest(&crate::source::tokens::unescaped(code), &mut work.values);
        let outline = Outline::new([&unit]);
        let cases: Vec<_> = (0..outline.classes.len())
            .flat_map(|it| java::cases(&outline, it))
            .take(MAX_CASES)
            .collect();
        let mut seeds = match self.job.search.algorithm {
            Algorithm::Llm => cases
                .iter()
                .map(|it| Seed::new(name_of(&outline, it), origin))
                .collect(),
            _ => self.read(work, &outline, &cases, origin)?,
        };
        let mut quoted: Vec<Case> = Vec::new();
        for (seed, &case) in seeds.iter_mut().zip(&cases) {
            if let Some((kind, rationale)) = case.method.map(reply::rationale) {
                (seed.kind, seed.rationale) = (Some(kind.into()), Some(rationale));
            }
            if seed.left_out.is_some() || self.job.search.algorithm == Algorithm::Llm {
                seed.as_source =
                    quote::obstacle(&outline, case).map(|it| format!("not kept: {it}"));
                quoted.extend(seed.as_source.is_none().then_some(case));
            }
        }
        let mut errors = Vec::new();
        let first = work.report.seeds.len();
        for class in quoted.chunk_by(|left, right| left.owner == right.owner) {
            let Some(mut quotation) =
                quote::quotation(&outline, class, &work.subject, self.style.junit)
            else {
                continue;
            };
            let found = quotation.compile(self.checker()?)?;
            // An import that no test needed is not worth a request.
            errors.extend(
                found
                    .into_iter()
                    .filter(|_| quotation.tests.len() < class.len()),
            );
            let position = |name: &str| {
                cases.iter().position(|it| {
                    it.owner == class[0].owner && it.method.is_some_and(|it| it.name() == name)
                })
            };
            for at in class.iter().filter_map(|it| position(it.method?.name())) {
                let compiles = quotation.tests.iter().any(|it| position(&it.0) == Some(at));
                seeds[at].as_source = (!compiles).then(|| "not kept: it does not compile".into());
            }
            let numbers = quotation
                .tests
                .iter()
                .filter_map(|it| position(&it.0))
                .map(|it| first + it)
                .collect();
            work.quotations.push((quotation, numbers));
        }
        work.report.seeds.extend(seeds);
        Ok(errors)
    }

    /// How many evaluations without a new goal should pause the search, if any should.
    pub(super) fn patience(&self, work: &Work) -> Option<u64> {
        let (settings, talk) = self.llm().zip(work.talk.as_ref())?;
        let is_due = settings.style == Style::Tests
            && talk.stalls < settings.stall_rounds
            && self.can_ask(Purpose::Stall);
        is_due.then_some(settings.stall_after)
    }

    /// Asks about missed branches: first those that are new to the model, and that a test came near.
    pub(super) fn ask_about_stall(
        &mut self,
        work: &mut Work,
        checkpoint: &Checkpoint,
    ) -> Result<()> {
        let (archive, problem) = (&checkpoint.archive, &work.problem);
        let code = &problem.code;
        let Some(talk) = &mut work.talk else {
            return Ok(());
        };
        let lead = |goal: usize| {
            code.goals[goal]
                .edges
                .iter()
                .find_map(|&it| archive.frontier.approaches[it].best.as_ref())
        };
        let mut open: Vec<_> = archive
            .open_goals()
            .filter(|&it| code.goals[it].kind == GoalKind::Branch)
            .collect();
        open.sort_by_key(|&it| (talk.asked.contains(&it), lead(it).is_none()));
        open.truncate(MAX_UNCOVERED);
        talk.asked.extend(&open);
        (talk.at, talk.stalls) = (checkpoint.evaluations, talk.stalls + 1);
        let (mut names, mut uncovered, mut closest) = (Vec::new(), Vec::new(), Vec::new());
        for &id in &open {
            let (goal, method) = (&code.goals[id], &code.methods[code.goals[id].method].name);
            let line = talk
                .context
                .source
                .as_ref()
                .and_then(|it| it.line(goal.line as usize))
                .unwrap_or_default();
            let reason = explain(
                id,
                archive,
                &problem.catalog,
                &problem.hints,
                &checkpoint.guide,
            )
            .1;
            add_new(&mut names, method.clone());
            add_new(
                &mut uncovered,
                format!("- {method}, line {}: {line} ({reason})", goal.line),
            );
            if let Some(near) = lead(id)
                .map(|it| &it.individual.test)
                .filter(|it| it.len() > 0 && closest.len() < 3)
            {
                add_new(
                    &mut closest,
                    crate::render::statements(
                        &Scenario::new(near.prefix(near.len())),
                        &work.subject,
                        problem,
                        self.style.junit,
                    ),
                );
            }
        }
        self.progress
            .phase(&work.subject.name, "asking the model about missed branches");
        self.ask_for_tests(work, Purpose::Stall, "stall", &|context, tokens| {
            let mut variables = context.about(&names, tokens, true);
            variables.extend([
                ("uncovered", Context::question(&uncovered, tokens)),
                ("closest_tests", Context::question(&closest, tokens)),
            ]);
            variables
        })
    }
}

pub(super) fn add_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
