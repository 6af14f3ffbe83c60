//! Claude Code: where its sessions are, how to write one, and the plugin that it loads.

use std::path::{Path, PathBuf};

use super::Client;
use super::sessions::files;
use crate::Result;

/// A longer folder name is cut here by the client, which then appends a hash of its own.
const FOLDER_NAME_LIMIT: usize = 200;

pub fn projects() -> Result<PathBuf> {
    Ok(Client::Claude.home()?.join("projects"))
}

/// The main sessions of the project at `cwd`.
pub fn project_files(cwd: &Path) -> Result<Vec<PathBuf>> {
    let mut found = files(&project_folder(cwd)?, 0);
    found.retain(|path| {
        !path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("agent-"))
    });
    Ok(found)
}

fn project_folder(cwd: &Path) -> Result<PathBuf> {
    Ok(projects()?.join(folder_name(cwd)))
}

fn folder_name(cwd: &Path) -> String {
    let units: Vec<u16> = cwd.to_string_lossy().encode_utf16().collect();
    let spell =
        |&unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let name: String = units.iter().take(FOLDER_NAME_LIMIT).map(spell).collect();
    if units.len() <= FOLDER_NAME_LIMIT {
        return name;
    }
    let hash =
        units.iter().fold(0i32, |hash, &unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    let places = std::iter::successors(Some(hash.unsigned_abs()), |rest| {
        Some(rest / 36).filter(|&rest| rest > 0)
    });
    let digits: Vec<char> = places.filter_map(|rest| char::from_digit(rest % 36, 36)).collect();
    format!("{name}-{}", digits.iter().rev().collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folder_names_have_a_dash_for_each_utf16_unit() {
        assert_eq!(folder_name(Path::new("/a/my_proj.v1 x")), "-a-my-proj-v1-x");
        assert_eq!(folder_name(Path::new("/é/🙂")), "-----");
    }
}
