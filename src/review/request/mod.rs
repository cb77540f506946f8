//! Understands a request in plain words, such as "test the billing package for a minute". It needs no model.

mod mentions;
mod names;
mod settings;
#[cfg(test)]
mod tests;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use self::mentions::Mention;
use self::names::{Name, Names};
use crate::plan::{Inventory, Overrides};

const MAX_LENGTH: usize = 1000;
const MAX_OPTIONS: usize = 12;
/// A request that names nothing is about all classes only if it has one of these words or a setting.
const ALL: &str = "all everything entire whole project test tests testing cover coverage";
const EXAMPLES: &str = "Name a class, a package, a module or a method, or say “test everything”.";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Request {
    pub text: String,
    /// For each phrase that was asked about, the option chosen. An empty one drops the phrase,
    /// and `*` takes all its meanings.
    pub answers: BTreeMap<String, String>,
}

#[derive(Default, Serialize)]
pub(super) struct Understood {
    /// Classes, or methods as `a.B#name`.
    pub subjects: Vec<String>,
    pub settings: Vec<String>,
    pub questions: Vec<Question>,
    /// Words that meant nothing.
    pub ignored: Vec<String>,
    /// The classes whose unapplied work the run would replace.
    replaced: BTreeSet<String>,
    /// Why it cannot be run.
    pub problem: Option<String>,
    #[serde(skip)]
    overrides: Overrides,
}

#[derive(Debug, PartialEq, Serialize)]
pub(super) struct Question {
    phrase: String,
    /// Nothing has that very name.
    is_guess: bool,
    options: Vec<String>,
    /// How many further options there are.
    more: usize,
}

impl Understood {
    /// Notes those of some classes with unapplied work that the request is about.
    pub fn note_work_on<'a>(&mut self, classes: impl Iterator<Item = &'a String>) {
        let asked_for = classes.filter(|it| self.overrides.classes.contains(it));
        self.replaced = asked_for.cloned().collect();
    }

    /// What to run, unless something stands in the way.
    pub fn into_overrides(self) -> Result<Overrides, String> {
        match (self.problem, self.questions.first()) {
            (Some(problem), _) => Err(problem),
            (_, Some(question)) => Err(format!("say what “{}” means", question.phrase)),
            _ => Ok(self.overrides),
        }
    }
}

pub(super) fn understand(request: &Request, inventory: &Inventory, has_model: bool) -> Understood {
    let mut understood = Understood::default();
    understood.problem = understood.read(request, inventory).err().or_else(|| {
        (understood.overrides.llm && !has_model)
            .then(|| "To use a model, start testsmith review with --llm.".into())
    });
    understood
}

impl Understood {
    fn read(&mut self, request: &Request, inventory: &Inventory) -> Result<(), String> {
        if request.text.chars().count() > MAX_LENGTH {
            return Err(format!("A request may have up to {MAX_LENGTH} characters."));
        }
        let mut words = words::split(&request.text);
        if words.is_empty() {
            return Err("Say what to test.".into());
        }
        self.overrides = settings::take(&mut words)?;
        let names = Names::new(inventory);
        let (mentions, ignored) = mentions::find(&words, &names);
        self.ignored = ignored;
        let asks_for_all =
            words.iter().any(|it| it.is_in(ALL)) || self.overrides != Overrides::default();
        if mentions.is_empty() && !asks_for_all {
            return Err(format!("Not understood. {EXAMPLES}"));
        }
        let (mut wanted, mut unwanted) = (Vec::new(), Vec::new());
        for mention in &mentions {
            let list = if mention.is_excluded {
                &mut unwanted
            } else {
                &mut wanted
            };
            list.extend(self.settle(mention, request));
        }
        let outcome = match self.questions.is_empty() {
            true => self.choose(&wanted, &unwanted, inventory),
            false => Ok(()),
        };
        // One class has the whole time to itself.
        if self.overrides.classes.len() == 1 && self.overrides.budget.is_none() {
            self.overrides.budget = self.overrides.total_budget.take();
        }
        self.settings = settings::describe(&self.overrides);
        outcome
    }

    /// What a mention stands for, if that is clear or has been answered.
    fn settle<'a>(&mut self, mention: &'a Mention, request: &Request) -> &'a [Name] {
        let answer = request.answers.get(&mention.phrase);
        let answered = mention.names.iter().find(|it| Some(&it.label()) == answer);
        match (&mention.names[..], answered) {
            (_, Some(name)) => return std::slice::from_ref(name),
            (only @ [_], _) if !mention.is_guess => return only,
            (all, _) if answer.is_some_and(|it| it == "*") => return all,
            _ if answer.is_some_and(String::is_empty) => self.ignored.push(mention.phrase.clone()),
            _ if self.questions.iter().any(|it| it.phrase == mention.phrase) => {}
            (all, _) => self.questions.push(Question {
                phrase: mention.phrase.clone(),
                is_guess: mention.is_guess,
                options: all.iter().take(MAX_OPTIONS).map(Name::label).collect(),
                more: all.len().saturating_sub(MAX_OPTIONS),
            }),
        }
        &[]
    }

    fn choose(
        &mut self,
        wanted: &[&Name],
        unwanted: &[&Name],
        inventory: &Inventory,
    ) -> Result<(), String> {
        if let (None, Some(word)) = (wanted.first(), self.ignored.first()) {
            return Err(format!(
                "Not understood: no class, package, module or method is called “{word}”."
            ));
        }
        if unwanted.iter().any(|it| it.is_method()) {
            return Err("Only whole classes can be left out.".into());
        }
        let methods: BTreeSet<_> = wanted
            .iter()
            .filter(|it| it.is_method())
            .map(|it| &it.name)
            .collect();
        if !methods.is_empty() && wanted.iter().any(|it| !it.is_method()) {
            return Err("Ask for methods and for whole classes in separate requests.".into());
        }
        let is_chosen = |at: usize| {
            let is_usual = !inventory.classes[at].is_skipped;
            let is_meant = |it: &&Name| it.classes.contains(&at) && (is_usual || !it.is_group());
            let is_wanted = wanted.iter().any(is_meant) || (wanted.is_empty() && is_usual);
            is_wanted && !unwanted.iter().any(|it| it.classes.contains(&at))
        };
        let chosen = (0..inventory.classes.len()).filter(|&at| is_chosen(at));
        let classes: BTreeSet<_> = chosen
            .map(|at| inventory.classes[at].class.clone())
            .collect();
        if classes.is_empty() {
            return Err(
                "That leaves no class. Trivial and generated ones count only if they are named."
                    .into(),
            );
        }
        let is_left = |it: &&String| it.split('#').next().is_some_and(|it| classes.contains(it));
        self.overrides.methods = methods.into_iter().filter(is_left).cloned().collect();
        self.overrides.classes = classes.into_iter().collect();
        self.subjects = match self.overrides.methods.is_empty() {
            true => self.overrides.classes.clone(),
            false => self.overrides.methods.clone(),
        };
        Ok(())
    }
}
