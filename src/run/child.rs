//! Runs a child in our own process group, so that the terminal and the shell's job control are its
//! own, and stands in for it: signals sent to us reach it, and its stopping and its end become ours.

use std::io;
use std::process::{Command, ExitCode, ExitStatus};

#[cfg(unix)]
pub fn wait_for(command: &mut Command) -> io::Result<ExitStatus> {
    use std::io::IsTerminal;
    use std::os::unix::process::ExitStatusExt;

    use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
    use signal_hook::consts::*;
    use signal_hook::iterator::SignalsInfo;
    use signal_hook::iterator::exfiltrator::WithOrigin;

    /// The terminal sends these to the whole group. A second Ctrl-C would end most clients.
    const TYPED: [i32; 3] = [SIGINT, SIGQUIT, SIGTSTP];

    let caught = TYPED.into_iter().chain([SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD]);
    let mut signals = SignalsInfo::<WithOrigin>::new(caught)?;
    let child = Pid::from_child(&command.spawn()?);
    // Caught any earlier, a hang-up that `nohup` ignores would not be ignored by the child.
    signals.add_signal(SIGHUP)?;
    // macOS names the terminal's own process as the sender of what is typed in it.
    let hides_typing = cfg!(target_vendor = "apple") && std::fs::File::open("/dev/tty").is_ok();
    loop {
        if let Some((_, status)) =
            waitpid(Some(child), WaitOptions::NOHANG | WaitOptions::UNTRACED)?
        {
            let Some(signal) = status.stopping_signal() else {
                return Ok(ExitStatus::from_raw(status.as_raw()));
            };
            // Without a terminal no shell waits for the job, and whoever stopped the child wakes only it.
            if signal != SIGSTOP || io::stdin().is_terminal() {
                signal_hook::low_level::raise(SIGSTOP)?;
                let _ = kill_process(child, Signal::CONT);
            }
        }
        for origin in signals.wait() {
            let is_sent = origin.process.is_some_and(|sender| {
                sender.pid != 0 && sender.pid != child.as_raw_nonzero().get()
            });
            let is_ours_alone = origin.signal != SIGCHLD
                && !(hides_typing && TYPED.contains(&origin.signal))
                && (is_sent || origin.signal == SIGHUP || origin.signal == SIGTERM);
            if let Some(signal) = Signal::from_named_raw(origin.signal).filter(|_| is_ours_alone) {
                // A child that has just ended is found by the next wait.
                let _ = kill_process(child, signal);
            }
        }
    }
}

/// The console gives Ctrl-C and Ctrl-Break to the child too, which decides what they mean.
#[cfg(not(unix))]
pub fn wait_for(command: &mut Command) -> io::Result<ExitStatus> {
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;

    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGBREAK] {
        signal_hook::flag::register(signal, Arc::new(AtomicBool::default()))?;
    }
    command.status()
}

/// Ends this process as the child ended. A shell stops a script only for a child that a signal killed.
pub fn end_like(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        return ExitCode::from(128 + signal as u8);
    }
    let code = status.code().unwrap_or(1);
    u8::try_from(code).map_or_else(|_| std::process::exit(code), ExitCode::from)
}
