//! The `snap` command.

fn main() -> std::process::ExitCode {
    snapctx::cli::main()
}
