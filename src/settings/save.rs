//! Changes one value in the settings file, atomically, and keeps the rest with its comments.

use std::io::Write;
use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item, Table, Value};

use super::{Settings, VERSION, path, read};
use crate::error::IoContext;
use crate::frame::Profile;
use crate::{Error, Result};

/// Makes `profile` the default for a model in all its spellings. Returns the file's path.
pub fn save_profile(model: &str, profile: Profile) -> Result<PathBuf> {
    save(["models", &crate::model::plain_name(model), "profile"], Some(profile.name().into()))
}

/// Sets or removes the context size at which a project switches sessions. Returns the path.
pub fn save_switch_at(project: &Path, tokens: Option<u64>) -> Result<PathBuf> {
    let tokens = tokens.map(|tokens| i64::try_from(tokens).unwrap_or(i64::MAX).into());
    save(["projects", &project.to_string_lossy(), "switch_at"], tokens)
}

fn save(keys: [&str; 3], value: Option<Value>) -> Result<PathBuf> {
    let no_home = || Error::Input("there is no home folder to keep settings in".to_owned());
    let path = path().ok_or_else(no_home)?;
    save_at(&path, keys, value)?;
    Ok(path)
}

fn save_at(path: &Path, keys: [&str; 3], value: Option<Value>) -> Result<()> {
    let before = read(path)?;
    Settings::parse_at(&before, path)?;
    let parsed = before.parse::<DocumentMut>();
    let mut document = parsed.map_err(|fault| Error::Input(fault.to_string()))?;
    match value {
        Some(value) => set(&mut document, keys, value),
        None if remove(&mut document, keys).is_none() => return Ok(()),
        None => {}
    }
    replace(path, &document.to_string())
}

fn set(document: &mut DocumentMut, [table, name, key]: [&str; 3], mut value: Value) {
    document.entry("version").or_insert(toml_edit::value(VERSION));
    let mut item = document.as_item_mut();
    for name in [table, name] {
        // Inside an inline table, indexing makes the inline table that is needed there.
        if let Some(parent) = item.as_table_mut() {
            let mut headless = Table::new();
            headless.set_implicit(true);
            parent.entry(name).or_insert(Item::Table(headless));
        }
        item = &mut item[name];
    }
    if let Some(old) = item[key].as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    item[key] = Item::Value(value);
}

fn remove(document: &mut DocumentMut, [table, name, key]: [&str; 3]) -> Option<()> {
    let table = document.get_mut(table)?.as_table_like_mut()?;
    let entry = table.get_mut(name)?.as_table_like_mut()?;
    entry.remove(key)?;
    if entry.is_empty() {
        table.remove(name);
    }
    Some(())
}

fn replace(path: &Path, text: &str) -> Result<()> {
    // Settings kept among dotfiles are often a link, which must stay one.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder).cannot("create", folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder).cannot("write in", folder)?;
    file.write_all(text.as_bytes()).cannot("write", &path)?;
    file.persist(&path).map_err(|failure| failure.error).cannot("write", &path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROFILE: [&str; 3] = ["models", "gpt-5-5", "profile"];

    fn after_saving(before: &str, keys: [&str; 3], value: Option<Value>) -> Result<String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.toml");
        std::fs::write(&path, before).unwrap();
        let saved = save_at(&path, keys, value);
        let after = read(&path).unwrap();
        assert!(saved.is_ok() || after == before, "a failed save changed the file");
        saved.map(|()| after)
    }

    #[test]
    fn saving_changes_one_value_and_keeps_comments() {
        let before = "# Mine\nversion = 1\n[models.gpt-5-5]\nprofile = \"large\" # for now\n";
        let after = after_saving(before, PROFILE, Some("dense".into())).unwrap();
        assert_eq!(after, before.replace("large", "dense"));
    }

    #[test]
    fn a_saved_profile_applies_however_the_file_was_laid_out() {
        for before in [
            "",
            "\u{feff}# Mine\r\n",
            "models = { o3 = { window = 9 } }",
            "[models.\"gpt-5.5\"]\nprofile = \"large\"",
        ] {
            let after = after_saving(before, PROFILE, Some("dense".into())).unwrap();
            let model = Settings::parse(&after).unwrap().model(Some("openai/gpt-5.5"));
            assert_eq!(model.profile, Profile::Dense, "{after}");
            assert!(after.contains("version = 1"), "{after}");
        }
    }

    #[test]
    fn a_hostile_project_path_stays_one_key_and_can_be_removed() {
        let project = "/a \"b\"]\n[models.x";
        let keys = ["projects", project, "switch_at"];
        let after = after_saving("", keys, Some(90_000.into())).unwrap();
        let settings = Settings::parse(&after).unwrap();
        assert_eq!(settings.switch_at(&Path::new(project).join("src")), Some(90_000));
        assert_eq!(after_saving(&after, keys, None).unwrap().trim(), "version = 1");
    }

    #[test]
    fn a_file_that_cannot_be_read_is_not_overwritten() {
        for before in ["version = 2", "models = 3", "[unclosed"] {
            assert!(after_saving(before, PROFILE, Some("dense".into())).is_err(), "{before}");
        }
    }
}
