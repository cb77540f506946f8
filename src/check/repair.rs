//! How each kind of test class removes the cause of a fault.

use super::final_check::{Fault, TestClass, test_of};
use crate::merge::{ExistingClass, Failed, MERGED_COMMENT, Merged, ModelSuite, lines};
use crate::render::file::Rendered;
use crate::subject::Subject;

impl TestClass for Merged<'_> {
    fn subject(&self) -> &Subject {
        self.subject()
    }

    fn simple_name(&self) -> String {
        self.simple_name()
    }

    fn render(&self) -> Rendered {
        self.render()
    }

    fn mend(&mut self, file: &Rendered, faults: &[&Fault], may_mend: bool) -> Vec<String> {
        self.draft.mend(file, faults, may_mend)
    }
}

impl TestClass for ExistingClass {
    fn subject(&self) -> &Subject {
        self.subject()
    }

    fn simple_name(&self) -> String {
        self.simple_name()
    }

    fn render(&self) -> Rendered {
        self.render()
    }

    /// An import that fails goes first, which leaves the errors in the tests that needed it.
    fn mend(&mut self, file: &Rendered, faults: &[&Fault], _: bool) -> Vec<String> {
        let Some(layout) = self.layout().filter(|_| !faults.is_empty()) else {
            return Vec::new();
        };
        let starts: Vec<_> = faults
            .iter()
            .filter(|it| it.method.is_none())
            .filter_map(|it| lines(&self.text).nth(it.line.checked_sub(1)?))
            .map(|it| it.0)
            .collect();
        let broken: Vec<_> = layout
            .imports
            .iter()
            .filter(|import| starts.iter().any(|start| import.range.contains(start)))
            .collect();
        if !broken.is_empty() {
            self.broken_imports
                .extend(broken.iter().map(|import| import.path.clone()));
            self.cut(broken.into_iter().map(|import| import.range.clone()));
            return Vec::new();
        }
        let (mut gone, mut reasons) = (Vec::new(), Vec::new());
        for (number, test) in layout.tests().enumerate() {
            if let Some(fault) = faults
                .iter()
                .find(|it| test_of(file, it).is_none_or(|it| it == number))
            {
                reasons.push(format!("{}: {}", test.name, fault.describe()));
                self.failures.push(Failed {
                    test: test.name.clone(),
                    why: fault.describe(),
                    compiles: fault.method.is_some(),
                    is_merged: self.text[test.range.clone()].contains(MERGED_COMMENT),
                });
                gone.push(test.range.clone());
            }
        }
        self.cut(gone.into_iter());
        self.drop_unused_imports();
        reasons
    }
}

impl TestClass for ModelSuite {
    fn subject(&self) -> &Subject {
        self.subject()
    }

    fn simple_name(&self) -> String {
        self.simple_name()
    }

    fn render(&self) -> Rendered {
        self.render()
    }

    /// An import that fails is left out, since the tests that are kept may not need it.
    fn mend(&mut self, file: &Rendered, faults: &[&Fault], _: bool) -> Vec<String> {
        let lines: Vec<_> = faults
            .iter()
            .filter(|it| it.method.is_none())
            .map(|it| file.line(it.line))
            .collect();
        let before = self.imports.len();
        self.imports
            .retain(|it| !lines.contains(&format!("import {it};").as_str()));
        if self.imports.len() < before {
            return Vec::new();
        }
        let mut reasons = Vec::new();
        let mut numbers = 0..;
        self.tests.retain(|(name, _)| {
            let number = numbers.next();
            let fault = faults
                .iter()
                .find(|it| test_of(file, it).is_none_or(|test| Some(test) == number));
            reasons.extend(fault.map(|it| format!("{name}: {}", it.describe())));
            fault.is_none()
        });
        reasons
    }
}
