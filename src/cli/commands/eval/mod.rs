mod carry;
mod make;
mod run;
mod score;

use std::process::ExitCode;

use crate::cli::Output;

/// Measure how well a model reads frames
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  snap eval run --with claude\n  snap eval make --model claude-opus-5-6 -o test\n  \
                        snap eval run test\n  snap eval score test --save"
)]
pub struct Args {
    #[command(subcommand)]
    step: EvalStep,
}

#[derive(clap::Subcommand)]
enum EvalStep {
    Make(make::Args),
    Run(run::Args),
    Score(score::Args),
    Carry(carry::Args),
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    match args.step {
        EvalStep::Make(args) => make::run(args, out),
        EvalStep::Run(args) => run::run(args, out),
        EvalStep::Score(args) => score::run(args, out),
        EvalStep::Carry(args) => carry::run(args, out),
    }?;
    Ok(ExitCode::SUCCESS)
}
