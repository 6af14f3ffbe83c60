//! Adds a block of tables to the end of a TOML file, and takes it out again.
//!
//! The block is handled as text, which leaves every other byte alone; the parser is there to prove
//! that nothing else changed its meaning. Only when the block has been edited since are its tables
//! taken out by the parser. An error says what is wrong with the file.

use toml_edit::{DocumentMut, Item, Table};

/// The file with `tables` at its end in place of the `earlier` block, and the block as it was written.
pub fn put(
    file: Option<&str>,
    earlier: Option<&str>,
    tables: &str,
) -> Result<(String, String), String> {
    let (Some(file), Some(earlier)) = (file, earlier) else {
        return append(file.map(str::to_owned), tables);
    };
    let old = parse(file)?;
    if earlier.trim_start().lines().eq(tables.lines()) && holds(file, tables) {
        return Ok((file.to_owned(), earlier.to_owned()));
    }
    let (text, block) = append(take(file, earlier)?, tables)?;
    let mut new = parse(&text)?;
    let has_theirs = carry_over(&old, parse(earlier)?.as_table(), &mut new);
    Ok((if has_theirs { written(&new, file) } else { text }, block))
}

/// Copies the keys that the user added to an `[a.b]` of `ours`, and says whether there were any.
fn carry_over(old: &DocumentMut, ours: &Table, new: &mut DocumentMut) -> bool {
    let mut has_any = false;
    for (outer, tables) in ours.iter().filter_map(|(key, item)| Some((key, item.as_table()?))) {
        for (name, ours) in tables.iter().filter_map(|(key, item)| Some((key, item.as_table()?))) {
            let old = old.get(outer).and_then(|it| it.get(name)?.as_table_like());
            let new = new.get_mut(outer).and_then(|it| it.get_mut(name)?.as_table_mut());
            let Some((old, new)) = old.zip(new) else { continue };
            for (key, value) in old.iter().filter(|(key, _)| !ours.contains_key(key)) {
                new.entry(key).or_insert(value.clone());
                has_any = true;
            }
        }
    }
    has_any
}

fn append(rest: Option<String>, tables: &str) -> Result<(String, String), String> {
    // A block that does not open with a line break is thus one for which the file was made.
    let Some(rest) = rest else { return Ok((tables.to_owned(), tables.to_owned())) };
    parse(&rest)?;
    let block = format!("\n{tables}").replace('\n', newline(&rest));
    let file = rest + &block;
    match parse(&file) {
        Ok(_) => Ok((file, block)),
        Err(_) => Err(format!(
            "its entries clash with those below. Remove its own `snap` server, or write what it \
             has inline, as `= {{…}}` or `= […]`, under [headers] like these:\n\n{tables}"
        )),
    }
}

/// The file without the block, or `None` if it was made for the block and holds nothing else.
pub fn take(file: &str, block: &str) -> Result<Option<String>, String> {
    let mut document = parse(file)?;
    subtract(&mut document, parse(block)?.as_table(), 0);
    let by_text = file.replacen(block, "", 1);
    let meaning = |text: &str| text.parse::<toml::Table>().ok();
    let is_exact = meaning(&by_text) == meaning(&document.to_string());
    let rest = if is_exact { by_text } else { written(&document, file) };
    let made_for_block = !block.starts_with(['\r', '\n']);
    Ok(Some(rest).filter(|rest| !(made_for_block && rest.is_empty())))
}

/// Whether the file sets all that `tables` do, whatever else it holds.
pub fn holds(file: &str, tables: &str) -> bool {
    fn covers(theirs: &toml::Value, ours: &toml::Value) -> bool {
        match (theirs, ours) {
            (_, toml::Value::Table(ours)) => {
                ours.iter().all(|(key, ours)| theirs.get(key).is_some_and(|it| covers(it, ours)))
            }
            (toml::Value::Array(theirs), toml::Value::Array(ours)) => {
                ours.iter().all(|ours| theirs.iter().any(|it| covers(it, ours)))
            }
            _ => theirs == ours,
        }
    }
    let [file, tables] = [file, tables].map(|text| text.parse().map(toml::Value::Table).ok());
    file.zip(tables).is_some_and(|(file, tables)| covers(&file, &tables))
}

/// With the line breaks of `file`. The parser writes each as a line feed.
fn written(document: &DocumentMut, file: &str) -> String {
    document.to_string().replace("\r\n", "\n").replace('\n', newline(file))
}

fn newline(file: &str) -> &'static str {
    if file.contains("\r\n") { "\r\n" } else { "\n" }
}

/// The parser's own message would quote the line, which may hold one of the user's keys.
fn parse(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = 1 + before.filter(|&byte| byte == b'\n').count();
        format!("line {line} is not valid TOML: {}", error.message())
    })
}

/// Removes what `ours` defines two levels down: a whole `[a.b]`, or the hooks of an `[[a.b]]`
/// that run one of our commands, with each entry that has no other.
fn subtract(table: &mut Table, ours: &Table, depth: usize) {
    for (key, our_item) in ours {
        let is_gone = match (table.get_mut(key), our_item) {
            (Some(Item::Table(inner)), Item::Table(ours)) if depth == 0 => {
                subtract(inner, ours, 1);
                inner.is_empty() && inner.is_implicit()
            }
            (Some(Item::ArrayOfTables(entries)), Item::ArrayOfTables(ours)) => {
                let ours: Vec<_> = ours.iter().flat_map(hooks).filter_map(command).collect();
                let is_ours = |hook: &Table| command(hook).is_some_and(|it| ours.contains(&it));
                entries.retain(|entry| hooks(entry).count() == 0 || !hooks(entry).all(is_ours));
                let lists = entries.iter_mut().filter_map(|entry| entry.get_mut("hooks"));
                (lists.filter_map(Item::as_array_of_tables_mut))
                    .for_each(|hooks| hooks.retain(|hook| !is_ours(hook)));
                entries.is_empty()
            }
            (item, _) => depth > 0 && item.is_some_and(|item| item.is_table_like()),
        };
        if is_gone {
            table.remove(key);
        }
    }
}

fn hooks(entry: &Table) -> impl Iterator<Item = &Table> {
    entry.get("hooks").and_then(Item::as_array_of_tables).into_iter().flatten()
}

fn command(hook: &Table) -> Option<&str> {
    hook.get("command")?.as_str()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TABLES: &str = "[servers.snap]\ncommand = 'a'\n\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = 'a hook'\n";
    const THEIR_HOOK: &str = "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = 'mine'\n";

    #[test]
    fn taking_the_block_out_restores_every_byte() {
        let files = [
            "",
            "a=1",
            "a = 1 # why\r\n\r\n[t]\r\n",
            "\u{feff}a.b = 1\nc = 2\na.d = 3\n",
            "[servers]\n",
            "a = \"\"\"\r\nmixed\nbreaks\"\"\"\n",
            THEIR_HOOK,
        ];
        for file in files.map(Some).into_iter().chain([None]) {
            let (with, block) = put(file, None, TABLES).unwrap();
            assert_eq!(put(Some(&with), Some(&block), TABLES).unwrap().0, with);
            assert_eq!(take(&with, &block).unwrap().as_deref(), file);
            let (moved, block) =
                put(Some(&with), Some(&block), &TABLES.replace("'a", "'b")).unwrap();
            assert!(!moved.contains("'a"), "{moved}");
            assert_eq!(take(&moved, &block).unwrap().as_deref(), file);
        }
    }

    #[test]
    fn later_changes_survive() {
        let (with, block) = put(Some("[t]\na = 1\n"), None, TABLES).unwrap();
        let later = format!("top = 1\n{with}{THEIR_HOOK}");
        assert_eq!(
            take(&later, &block).unwrap().unwrap(),
            format!("top = 1\n[t]\na = 1\n{THEIR_HOOK}")
        );
    }

    #[test]
    fn a_key_added_to_our_tables_goes_with_them() {
        for file in ["[t]\na = 1\n", "# Mine\r\n[t]\r\na = 1\r\n"] {
            let (with, block) = put(Some(file), None, TABLES).unwrap();
            for edited in
                [format!("{with}timeout = 5\n"), with.replace("'a'", "'a'\nenabled = false")]
            {
                assert_eq!(take(&edited, &block).unwrap().unwrap(), file);
            }
        }
    }

    #[test]
    fn installing_again_keeps_what_the_user_added_to_our_tables() {
        let (with, block) = put(Some("[t]\na = 1\n"), None, TABLES).unwrap();
        let their_hook = "[[hooks.Stop.hooks]]\ncommand = 'mine'\n";
        let edited = with.replace("'a'", "'a'\nenabled = false\n[servers.snap.env]\nA = 'b'");
        let edited = edited + their_hook;
        assert_eq!(put(Some(&edited), Some(&block), TABLES).unwrap().0, edited);

        let later = TABLES.replace("'a", "'z");
        let (moved, block) = put(Some(&edited), Some(&block), &later).unwrap();
        let theirs = format!("{THEIR_HOOK}[servers.snap]\nenabled = false\nenv.A = 'b'");
        assert!(
            holds(&moved, &later) && holds(&moved, &theirs) && !moved.contains("'a"),
            "{moved}"
        );
        let rest = take(&moved, &block).unwrap().unwrap();
        assert!(
            holds(&rest, THEIR_HOOK) && !rest.contains("'z") && !rest.contains("snap"),
            "{rest}"
        );
    }

    #[test]
    fn a_broken_or_clashing_file_is_refused() {
        let broken = put(Some("a = 1\nkey = 'private' b"), None, TABLES).unwrap_err();
        assert!(broken.contains("line 2") && !broken.contains("private"), "{broken}");
        assert!(put(Some("[hooks]\nStop = []\n"), None, TABLES).unwrap_err().contains("inline"));
        assert!(put(Some("[servers.snap]\n"), None, TABLES).unwrap_err().contains("clash"));
    }
}
