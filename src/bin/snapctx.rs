//! The same command under a second name, since Ubuntu has a `snap` of its own.

fn main() -> std::process::ExitCode {
    snapctx::cli::main()
}
