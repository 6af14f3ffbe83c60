//! Changes one model in the settings file, atomically, and keeps the rest with its comments.

use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item, Table, Value};

use super::{Settings, VERSION, path, read};
use crate::error::{Error, Result};
use crate::model::Profile;

/// Saves the densest type that a model reads, in all its spellings; `None` if it misreads even
/// `large`. Returns the file's path.
pub fn save_reading(model: &str, profile: Option<Profile>) -> Result<PathBuf> {
    let no_home = || Error::Input("there is no home folder to keep settings in".to_owned());
    let path = path().ok_or_else(no_home)?;
    save_at(&path, model, profile)?;
    Ok(path)
}

fn save_at(path: &Path, model: &str, profile: Option<Profile>) -> Result<()> {
    let before = read(path)?;
    Settings::parse_at(&before, path)?;
    let parsed = before.parse::<DocumentMut>();
    let mut document = parsed.map_err(|fault| Error::Input(fault.to_string()))?;
    let name = crate::model::plain_name(model);
    set(
        &mut document,
        ["models", &name, "profile"],
        profile.unwrap_or(Profile::Large).name().into(),
    );
    if profile.is_none() || document["models"][&name].get("misreads").is_some() {
        set(&mut document, ["models", &name, "misreads"], profile.is_none().into());
    }
    crate::files::put(path, &document.to_string())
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
    if let Some(old) = item.get(key).and_then(Item::as_value) {
        *value.decor_mut() = old.decor().clone();
    }
    item[key] = Item::Value(value);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_saving(before: &str, profile: Option<Profile>) -> Result<String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.toml");
        std::fs::write(&path, before).unwrap();
        let saved = save_at(&path, "gpt-5.5", profile);
        let after = read(&path).unwrap();
        assert!(saved.is_ok() || after == before, "a failed save changed the file");
        saved.map(|()| after)
    }

    #[test]
    fn saving_changes_one_value_and_keeps_comments() {
        let before = "# Mine\nversion = 1\n[models.gpt-5-5]\nprofile = \"large\" # for now\n";
        let after = after_saving(before, Some(Profile::Dense)).unwrap();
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
            let after = after_saving(before, Some(Profile::Dense)).unwrap();
            let model = Settings::parse(&after).unwrap().model(Some("openai/gpt-5.5"));
            assert_eq!(model.profile, Profile::Dense, "{after}");
            assert!(after.contains("version = 1"), "{after}");
        }
    }

    #[test]
    fn a_pass_undoes_a_failure() {
        let misreads = |text: &str| Settings::parse(text).unwrap().model(Some("gpt-5.5")).misreads;
        let failed = after_saving("", None).unwrap();
        assert!(
            misreads(&failed) && !misreads(&after_saving(&failed, Some(Profile::Large)).unwrap())
        );
    }

    #[test]
    fn a_file_that_cannot_be_read_is_not_overwritten() {
        for before in ["version = 2", "models = 3", "[unclosed"] {
            assert!(after_saving(before, Some(Profile::Dense)).is_err(), "{before}");
        }
    }
}
