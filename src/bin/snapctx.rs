//! The same command under a second name, since Ubuntu has a `snap` of its own.

mod snap;

fn main() -> std::process::ExitCode {
    snap::main()
}
