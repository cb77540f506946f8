//! The search's hot paths, one at a time, for `benches/search.rs`. Nothing here is stable.

use std::path::Path;

use crate::Result;
use crate::generate::jvm::prepare;
use crate::project::{ClassPath, Index, Jdk};
use crate::runner::Runner;
use crate::runner::jvm::{Launch, Pool};
use crate::runner::wire;
use crate::runner::{Execution, Mode, Trace};
use crate::search::ranking::{self, Scores};
use crate::search::{Problem, Settings};
use crate::subject::Subject;
use crate::testcase::{Breeder, Guide, Random};

/// A subject in a live worker, and one batch of tests for it.
pub struct Workload {
    pool: Pool,
    problem: Problem,
    guide: Guide,
    batch: Vec<Execution>,
    scores: Vec<Scores>,
}

impl Workload {
    /// `program` is the testsmith binary, which serves as the worker.
    pub fn new(program: &Path, classes: &Path, class: &str) -> Result<Self> {
        let jdk = Jdk::locate(None)?;
        let index = Index::build(&ClassPath::from_entries(vec![classes.into()]), &jdk)?;
        let launch = Launch {
            java: Default::default(),
            kotlin: None,
            cutoff: Default::default(),
            environment: Default::default(),
            situation: Default::default(),
            program: program.into(),
            jdk,
            class_path: vec![classes.into()],
            jvm_args: Vec::new(),
            kernel_sandbox: true,
        };
        let mut pool = Pool::start(&launch, 1)?;
        let problem = prepare(&Subject::new(class, &index), &index, &mut pool)?;
        let settings = Settings::default();
        let guide = Guide::new(&problem.catalog, settings.techniques);
        let mut workload = Self {
            pool,
            problem,
            guide,
            batch: Vec::new(),
            scores: Vec::new(),
        };
        workload.batch = (0..settings.batch)
            .map(|stream| workload.breeder(stream).fresh().into())
            .collect();
        let score = |trace: &Trace| {
            let mut distances: Vec<_> = trace
                .misses
                .iter()
                .map(|miss| (miss.edge, miss.distance.0))
                .collect();
            distances.sort_by_key(|(edge, _)| *edge);
            Scores {
                distances,
                cost: trace.steps,
            }
        };
        workload.scores = workload
            .pool
            .run(workload.mode(), &workload.batch)?
            .iter()
            .map(score)
            .collect();
        Ok(workload)
    }

    pub fn tests(&self) -> u64 {
        self.batch.len() as u64
    }

    /// Crosses and mutates the batch, and counts the offspring's statements.
    pub fn breed(&self) -> usize {
        let pairs = self.batch.iter().zip(self.batch.iter().rev()).enumerate();
        pairs
            .map(|(stream, (first, second))| {
                self.breeder(stream)
                    .crossing(&first.test, &second.test)
                    .len()
            })
            .sum()
    }

    pub fn encode(&self) -> Vec<u8> {
        wire::encode(
            &self.problem.catalog,
            &self.mode(),
            wire::Pace::UNTIMED,
            &self.batch,
        )
    }

    pub fn rank(&self) -> Vec<usize> {
        ranking::survivors(
            &self.scores,
            self.problem.code.edges.len(),
            Settings::default().dynamosa.population,
        )
    }

    /// Runs the batch in the JVM, with every distance traced, and counts the steps that it took.
    pub fn run(&self) -> Result<u32> {
        Ok(self
            .pool
            .run(self.mode(), &self.batch)?
            .iter()
            .map(|trace| trace.steps)
            .sum())
    }

    fn breeder(&self, stream: usize) -> Breeder<'_> {
        Breeder::new(
            &self.problem.catalog,
            &self.problem.hints,
            &self.guide,
            Random::new(1, stream as u64),
        )
    }

    fn mode(&self) -> Mode {
        let edges = self.problem.code.edges.iter().enumerate();
        let watched = edges
            .filter(|(_, edge)| edge.method.is_some())
            .map(|(id, _)| id)
            .collect();
        Mode {
            steps: Settings::default().max_steps,
            watched,
            ..Mode::default()
        }
    }
}
