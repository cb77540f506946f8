//! Coverage by method and by line, as JaCoCo's own analysis gives it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Count;
use crate::java::names::simple_name;
use crate::subject::class::package_of;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Measured {
    pub before: Option<Totals>,
    pub classes: Vec<ClassCoverage>,
}

/// One class file. A nested class has an entry of its own.
#[derive(Serialize, Deserialize)]
pub(crate) struct ClassCoverage {
    pub class: String,
    /// The agent leaves this out, and the controller fills it in.
    #[serde(default)]
    pub module: String,
    pub source: Option<PathBuf>,
    /// The name of the source file, as the class file records it.
    pub source_name: Option<String>,
    pub methods: Vec<MethodCoverage>,
    pub lines: Vec<Line>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct MethodCoverage {
    pub name: String,
    pub descriptor: String,
    pub line: u32,
    pub instructions: Count,
    pub branches: Count,
    pub lines: Count,
    pub complexity: Count,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(from = "[usize; 5]", into = "[usize; 5]")]
pub(crate) struct Line {
    pub number: usize,
    pub instructions: Count,
    pub branches: Count,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub branches: Count,
    pub lines: Count,
}

/// The classes of one source file.
pub(crate) struct SourceFile<'a> {
    pub classes: Vec<&'a ClassCoverage>,
    pub lines: BTreeMap<usize, Line>,
}

impl From<[usize; 5]> for Line {
    fn from([number, ran, instructions, taken, branches]: [usize; 5]) -> Self {
        Self {
            number,
            instructions: Count {
                covered: ran,
                total: instructions,
            },
            branches: Count {
                covered: taken,
                total: branches,
            },
        }
    }
}

impl From<Line> for [usize; 5] {
    fn from(
        Line {
            number,
            instructions,
            branches,
        }: Line,
    ) -> Self {
        [
            number,
            instructions.covered,
            instructions.total,
            branches.covered,
            branches.total,
        ]
    }
}

impl ClassCoverage {
    pub fn file_name(&self) -> String {
        let outermost = simple_name(&self.class).split('$').next();
        let usual = || format!("{}.java", outermost.unwrap_or_default());
        self.source_name.clone().unwrap_or_else(usual)
    }

    /// The path of the source file. If it was never found, the path is made from the package's
    /// name.
    pub fn path(&self) -> PathBuf {
        self.source.clone().unwrap_or_else(|| {
            package_of(&self.class)
                .split('.')
                .collect::<PathBuf>()
                .join(self.file_name())
        })
    }
}

/// Groups classes by source file, in the order of their packages.
pub(super) fn source_files<'a>(
    classes: impl IntoIterator<Item = &'a ClassCoverage>,
) -> Vec<SourceFile<'a>> {
    let mut files = BTreeMap::new();
    for class in classes {
        let file = files
            .entry((package_of(&class.class), class.file_name(), &class.module))
            .or_insert(SourceFile {
                classes: Vec::new(),
                lines: BTreeMap::new(),
            });
        file.classes.push(class);
        for line in &class.lines {
            let sum = file.lines.entry(line.number).or_default();
            *sum = Line {
                number: line.number,
                instructions: [sum.instructions, line.instructions].into_iter().sum(),
                branches: [sum.branches, line.branches].into_iter().sum(),
            };
        }
    }
    files.into_values().collect()
}

pub(super) fn lines_run<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Count {
    Count::of(lines.into_iter().map(|it| it.instructions.covered > 0))
}

impl Totals {
    pub fn of(classes: &[ClassCoverage]) -> Self {
        Self {
            branches: classes
                .iter()
                .flat_map(|it| &it.methods)
                .map(|it| it.branches)
                .sum(),
            lines: source_files(classes)
                .iter()
                .map(|it| lines_run(it.lines.values()))
                .sum(),
        }
    }

    pub fn sum(totals: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        totals.into_iter().flatten().reduce(|sum, next| Self {
            branches: [sum.branches, next.branches].into_iter().sum(),
            lines: [sum.lines, next.lines].into_iter().sum(),
        })
    }
}
