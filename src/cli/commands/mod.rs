//! One file for each command, with its `Args` and its `run`.

mod bundles;
mod campaign;
mod check;
mod compact;
mod completions;
mod cost;
mod doctor;
mod eval;
mod grep;
mod hook;
mod install;
mod man;
mod mcp;
mod models;
mod prompt;
mod proxy;
mod render;
mod report;
mod resume;
mod run;
mod sessions;
mod show;
mod stats;
mod uninstall;

use std::process::ExitCode;

use super::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    Run(run::Args),
    Render(render::Args),
    Show(show::Args),
    Grep(grep::Args),
    Prompt(prompt::Args),
    Compact(compact::Args),
    Proxy(proxy::Args),
    Stats(stats::Args),
    Cost(cost::Args),
    Report(report::Args),
    Models(models::Args),
    Check(check::Args),
    Resume(resume::Args),
    Sessions(sessions::Args),
    Bundles(bundles::Args),
    Install(install::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    Mcp(mcp::Args),
    Hook(hook::Args),
    Eval(eval::Args),
    Campaign(campaign::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Command {
    pub fn run(self, out: Output) -> anyhow::Result<ExitCode> {
        match self {
            Self::Run(args) => run::run(args, out),
            Self::Render(args) => render::run(args, out),
            Self::Show(args) => show::run(args, out),
            Self::Grep(args) => grep::run(args, out),
            Self::Prompt(args) => prompt::run(args, out),
            Self::Proxy(args) => proxy::run(args, out),
            Self::Stats(args) => stats::run(args, out),
            Self::Cost(args) => cost::run(args, out),
            Self::Report(args) => report::run(args, out),
            Self::Models(args) => models::run(args, out),
            Self::Check(args) => check::run(args, out),
            Self::Resume(args) => resume::run(args, out),
            Self::Sessions(args) => sessions::run(args, out),
            Self::Bundles(args) => bundles::run(args, out),
            Self::Install(args) => install::run(args, out),
            Self::Uninstall(args) => uninstall::run(args, out),
            Self::Doctor(args) => doctor::run(args, out),
            Self::Mcp(args) => mcp::run(args, out),
            Self::Hook(args) => hook::run(args, out),
            Self::Eval(args) => eval::run(args, out),
            Self::Campaign(args) => campaign::run(args, out),
            Self::Compact(args) => compact::run(args, out),
            Self::Completions(args) => completions::run(args, out),
            Self::Man(args) => man::run(args, out),
        }
    }
}

/// Makes this thread work too, instead of waking the pool for each stage and sleeping meanwhile.
/// On one core it is then the whole pool, so the command must give work to it from no other thread.
fn join_the_pool() -> anyhow::Result<()> {
    Ok(rayon::ThreadPoolBuilder::new().use_current_thread().build_global()?)
}
