/// Breeding and decoding allocate all the time, and on other threads than those that free.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    testsmith::run()
}
