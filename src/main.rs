fn main() -> std::process::ExitCode {
    testsmith::run()
}
