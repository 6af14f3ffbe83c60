//! Whether what `snap install` put into a client still works, and is of this version.

use super::Diagnosis;
use crate::client::Client;
use crate::client::install::Installed;
use crate::client::install::copy::{self, CopyState};

/// `None` if neither the client `is_present` nor anything is installed.
pub fn examine(client: Client, is_present: bool) -> Option<Diagnosis> {
    let name = client.name();
    let about = |message: String| Diagnosis::ok("install", name, message);
    let again = format!("run `snap install {name}`");
    let Installed { program, outdated } = match Installed::find(client) {
        Ok(Some(installed)) => installed,
        Ok(None) => {
            return is_present.then(|| about(format!("none; `snap install {name}` adds one")));
        }
        Err(error) => {
            return Some(about(error.to_string()).fault(format!("mend that file, then {again}")));
        }
    };
    let Some(program) = program else {
        return Some(about("an earlier snap made it".into()).fault(again));
    };
    let shown = program.display();
    Some(match (copy::state(&program), outdated.first()) {
        (CopyState::Missing, _) => about(format!("it runs {shown}, which is gone")).fault(again),
        // A later version's files are not for this one to judge.
        (CopyState::Later(version), _) => {
            about(format!("it runs snap {version}, which is newer than this one"))
                .warning(format!("update this snap, or {again} to go back to it"))
        }
        (CopyState::Stale, _) => {
            about(format!("it runs {shown}, which is not a working copy of this snap")).fault(again)
        }
        (CopyState::Same, Some(file)) => {
            about(format!("{} is not as this snap writes it", file.display())).fault(again)
        }
        (CopyState::Same, None) => about("up to date".into()),
    })
}
