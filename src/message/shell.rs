//! A path in, one word of a command line out.

use std::path::Path;

/// A path as one word of this system's shell.
pub(crate) fn shell_word(path: &Path) -> String {
    let text = dunce::simplified(path).to_string_lossy();
    if cfg!(windows) {
        return windows_word(&text);
    }
    shlex::try_quote(&text).map_or_else(|_| text.to_string(), Into::into)
}

/// Git Bash, PowerShell or `cmd` may read it, and all three take this form: forward slashes, and the
/// root outside the quotes, since to PowerShell a command that opens with a quote is only a string.
fn windows_word(path: &str) -> String {
    let path = path.replace('\\', "/");
    if !path.is_empty() && path.chars().all(|c| c.is_alphanumeric() || "/:._-".contains(c)) {
        return path;
    }
    // Double quotes do not protect these, and `cmd` knows no others.
    let is_live = |c: &char| "$`!\"“”„".contains(*c);
    let (root, rest) = match path.as_bytes() {
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => path.split_at(3),
        [b'/', ..] => path.split_at(1),
        // PowerShell ends an argument that opens with a quote where that quote closes.
        _ if path.chars().any(|c| is_live(&c)) => ("./", &*path),
        _ => return format!("\"{path}\""),
    };
    let rest: Vec<char> = rest.chars().collect();
    let runs = rest.chunk_by(|a, b| is_live(a) == is_live(b)).map(|run| {
        let quote = if is_live(&run[0]) { '\'' } else { '"' };
        format!("{quote}{}{quote}", String::from_iter(run))
    });
    root.to_owned() + &runs.collect::<String>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_is_one_word_in_every_shell_there() {
        for (path, word) in [
            (r"C:\Users\Zoë\snap.exe", "C:/Users/Zoë/snap.exe"),
            (r"C:\Program Files (x86)\snap.exe", r#"C:/"Program Files (x86)/snap.exe""#),
            (r"C:\O'Neil’s $`x\snap.exe", r#"C:/"O'Neil’s "'$`'"x/snap.exe""#),
            (r"\\server\a & b\c.snap", r#"/"/server/a & b/c.snap""#),
            (r"my work\a.snap", r#""my work/a.snap""#),
            ("$a.snap", r#"./'$'"a.snap""#),
            ("opus[1m]", r#""opus[1m]""#),
        ] {
            assert_eq!(windows_word(path), word);
            assert_eq!(shlex::split(word).map(|words| words.len()), Some(1));
        }
    }
}
