//! A subject's part of the call graph, for the report.

use std::collections::BTreeSet;

use super::problem::with_classes;
use crate::Result;
use crate::report::Calls;
use crate::runner::jvm::Pool;
use crate::subject::Subject;
use crate::subject::calls::CallGraph;
use crate::subject::code::Code;

/// Each callee as the code names it, and as the measured methods that the call may dispatch to.
pub(super) fn of(subject: &Subject, code: &Code, pool: &Pool) -> Result<Calls> {
    let graph = with_classes(subject, pool, |it| CallGraph::new(code, it))?;
    let own = code.methods.iter().enumerate().filter(|it| it.1.in_subject);
    let calls = own.map(|(id, method)| {
        let named = method.calls.iter();
        let named = named.map(|(owner, name, descriptor)| format!("{owner}.{name}{descriptor}"));
        let resolved = graph.callees(id).iter().map(|&it| code.methods[it].key());
        let callees: BTreeSet<_> = named
            .chain(resolved)
            .filter(|callee| {
                !["java.", "kotlin.", "["]
                    .iter()
                    .any(|start| callee.starts_with(start))
            })
            .collect();
        (method.key(), callees)
    });
    Ok(calls.filter(|it| !it.1.is_empty()).collect())
}
