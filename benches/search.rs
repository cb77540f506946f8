//! Tests per second through each stage of the search, on the demo's sample.

use std::path::Path;
use std::process::Command;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use testsmith::bench::Workload;

fn stages(criterion: &mut Criterion) {
    let classes = tempfile::tempdir().expect("a temporary folder");
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("demo/bank/Account.java");
    let compiled = Command::new("javac")
        .arg("-d")
        .args([classes.path(), &source])
        .status();
    assert!(compiled.expect("javac is on PATH").success());
    let program = Path::new(env!("CARGO_BIN_EXE_testsmith"));
    let workload = Workload::new(program, classes.path(), "bank.Account").expect("a worker starts");

    let mut group = criterion.benchmark_group("batch");
    group.throughput(Throughput::Elements(workload.tests()));
    group.bench_function("breed", |bench| bench.iter(|| workload.breed()));
    group.bench_function("encode", |bench| bench.iter(|| workload.encode()));
    group.bench_function("rank", |bench| bench.iter(|| workload.rank()));
    group.bench_function("run_in_jvm", |bench| {
        bench.iter(|| workload.run().expect("the batch runs"))
    });
    group.finish();
}

criterion_group!(benches, stages);
criterion_main!(benches);
