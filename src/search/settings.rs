//! The parameters of the search. With the seed and the count of evaluations, they decide a run.

use serde::{Deserialize, Serialize};

use crate::testcase::Techniques;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Algorithm {
    /// Many-objective search with preference sorting
    Dynamosa,
    /// Whole-suite evolution
    Ga,
    /// Simulated annealing on the suite's fitness
    Sa,
    /// Random tests, as a baseline
    Random,
    /// A language model alone, with its repair loop, as a baseline; needs --llm
    Llm,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub algorithm: Algorithm,
    /// Tests bred and sent to the workers at a time.
    pub batch: usize,
    /// Batches that are being run while the next is bred.
    pub lag: usize,
    /// Loop iterations and calls allowed to one test.
    pub max_steps: u32,
    /// Whether mutants are goals, and choose the assertions.
    pub mutants: bool,
    /// The share of the effort that goes to killing mutants while branches are still uncovered.
    pub mutant_share: f32,
    pub dynamosa: Dynamosa,
    pub ga: WholeSuite,
    pub sa: Annealing,
    pub techniques: Techniques,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Dynamosa {
    pub population: usize,
    pub tournament: usize,
    pub crossover_rate: f32,
    /// The share of offspring whose parent comes from the archive instead of the population.
    pub archive_rate: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WholeSuite {
    pub population: usize,
    pub elite: usize,
    /// How many times likelier the best suite is to be a parent than the median one.
    pub rank_bias: f32,
    pub crossover_rate: f32,
    pub max_tests: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Annealing {
    pub chains: usize,
    pub temperature: f32,
    /// What the temperature is multiplied by at each step.
    pub cooling: f32,
    /// Steps without improvement after which a chain returns to the first temperature.
    pub reheat_after: usize,
    pub max_tests: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::Dynamosa,
            batch: 192,
            lag: 4,
            max_steps: 400_000,
            mutants: true,
            mutant_share: 0.3,
            dynamosa: Dynamosa::default(),
            ga: WholeSuite::default(),
            sa: Annealing::default(),
            techniques: Techniques::default(),
        }
    }
}

impl Default for Dynamosa {
    fn default() -> Self {
        Self {
            population: 50,
            tournament: 3,
            crossover_rate: 0.4,
            archive_rate: 0.75,
        }
    }
}

impl Default for WholeSuite {
    fn default() -> Self {
        Self {
            population: 50,
            elite: 1,
            rank_bias: 1.7,
            crossover_rate: 0.75,
            max_tests: 16,
        }
    }
}

impl Default for Annealing {
    fn default() -> Self {
        Self {
            chains: 32,
            temperature: 0.05,
            cooling: 0.97,
            reheat_after: 200,
            max_tests: 16,
        }
    }
}

impl Settings {
    /// Names the first setting that is out of range.
    pub fn validate(&self) -> Result<(), String> {
        crate::error::check_ranges!("search.", self, {
            mutant_share: 0.0..=0.9,
            batch: 1..=10_000,
            lag: 0..=64,
            max_steps: 100..=100_000_000,
            dynamosa.population: 2..=1000,
            dynamosa.tournament: 1..=1000,
            dynamosa.crossover_rate: 0.0..=1.0,
            dynamosa.archive_rate: 0.0..=1.0,
            ga.population: 2..=1000,
            ga.elite: 0..=self.ga.population - 1,
            ga.rank_bias: 1.0..=2.0,
            ga.crossover_rate: 0.0..=1.0,
            ga.max_tests: 1..=1000,
            sa.chains: 1..=10_000,
            sa.temperature: 0.0..=1000.0,
            sa.cooling: 0.0..=1.0,
            sa.reheat_after: 1..=1_000_000_000,
            sa.max_tests: 1..=1000,
        });
        Ok(())
    }
}
