//! What a tool call does, whichever client made it.

use super::{Role, Turn};

/// The job of a tool call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action<'a> {
    /// Runs this command line.
    Shell(&'a str),
    /// Reads this file.
    Read(&'a str),
    /// Changes, moves or deletes this file.
    Edit(&'a str),
    /// Writes the whole of this file.
    Write(&'a str),
    /// Applies this patch, which can name several files.
    Patch(&'a str),
    /// Lists or searches files, or the web.
    Search,
    /// Updates the agent's to-do list.
    Todo,
    /// Hands a task to a subagent.
    Delegate,
    /// Asks the user a question.
    Ask,
    /// Anything else, and any turn that is not a call.
    Other,
}

const PATH: &[&str] = &[
    "file_path",
    "path",
    "filePath",
    "notebook_path",
    "absolute_path",
    "target_file",
    "filename",
    "file",
    "absolutePath",
    "target_notebook",
    "files[0].path",
];
const COMMAND: &[&str] = &["command", "cmd", "keystrokes", "commands[0]"];
const PATCH_OPENING: &str = "*** Begin Patch";
const PATCH_FILE: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

impl Turn {
    /// What this call does.
    pub fn action(&self) -> Action<'_> {
        if self.role != Role::Call {
            return Action::Other;
        }
        let on_path = |action: fn(_) -> _| self.arg(PATH).map_or(Action::Other, action);
        match job(self.tool_name()) {
            Some(Job::Shell) => self.arg(COMMAND).map_or(Action::Other, Action::Shell),
            Some(Job::Read) => on_path(Action::Read),
            Some(Job::Write) => on_path(Action::Write),
            Some(Job::Edit) => match (self.patch(), self.arg(&["command"])) {
                (Some(patch), _) if self.arg(PATH).is_none() => Action::Patch(patch),
                (_, Some("view")) => on_path(Action::Read),
                (_, Some("create")) => on_path(Action::Write),
                _ => on_path(Action::Edit),
            },
            Some(Job::Search) => Action::Search,
            Some(Job::Todo) => Action::Todo,
            Some(Job::Delegate) => Action::Delegate,
            Some(Job::Ask) => Action::Ask,
            None => Action::Other,
        }
    }

    fn patch(&self) -> Option<&str> {
        self.args().map(|(_, value)| value).find(|value| value.trim_start().starts_with("*** "))
    }
}

/// What a tool is for, by its name alone.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Job {
    Shell,
    Read,
    Write,
    Edit,
    Search,
    Todo,
    Delegate,
    Ask,
}

#[rustfmt::skip]
pub(crate) fn job(tool: &str) -> Option<Job> {
    Some(match plain_name(tool.trim_end_matches("_v2"), &mut [0; 32]) {
        b"bash" | b"shell" | b"execcommand" | b"shellcommand" | b"localshell" | b"exec"
        | b"runshellcommand" | b"executebash" | b"executecommand" | b"runcommand"
        | b"runcommands" | b"run" | b"runterminalcmd" | b"runterminalcommand"
        | b"runinterminal" | b"bashcommand" | b"terminal" | b"powershell" => Job::Shell,

        b"read" | b"readfile" | b"readfiles" | b"view" | b"open" | b"viewimage"
        | b"notebookread" => Job::Read,

        b"write" | b"writefile" | b"writetofile" | b"create" | b"createfile" | b"newrule" => Job::Write,

        b"edit" | b"multiedit" | b"notebookedit" | b"editnotebook" | b"replace" | b"editfile"
        | b"codeedit" | b"insert" | b"insertcontent" | b"strreplace" | b"searchreplace"
        | b"searchandreplace" | b"replaceinfile" | b"applydiff" | b"delete" | b"deletefile"
        | b"editor" | b"strreplaceeditor" | b"strreplacebasededittool" | b"fileeditor"
        | b"texteditor" | b"applypatch" | b"patch"
        | b"replacestringinfile" | b"inserteditintofile" => Job::Edit,

        b"grep" | b"rg" | b"glob" | b"ls" | b"find" | b"list" | b"grepsearch"
        | b"searchfilecontent" | b"listdirectory" | b"listdir" | b"listfiles"
        | b"listcodedefinitionnames" | b"readmanyfiles" | b"grepfiles" | b"searchdir"
        | b"searchfile" | b"searchfiles" | b"findfile" | b"filesearch" | b"globfilesearch"
        | b"ripgreprawsearch" | b"websearch" | b"googlewebsearch" | b"codebasesearch"
        | b"searchcodebase" | b"semanticsearch" => Job::Search,

        b"todowrite" | b"writetodos" | b"updateplan" | b"updatetodo" | b"updatetodolist"
        | b"taskcreate" | b"taskupdate" => Job::Todo,

        b"task" | b"agent" | b"spawnagent" | b"subagent" | b"usesubagents" | b"newtask" => Job::Delegate,

        b"askuserquestion" | b"question" | b"askuser" | b"askquestion"
        | b"askfollowupquestion" | b"requestuserinput" => Job::Ask,

        _ => return None,
    })
}

/// A tool's name in lower case without its separators, since clients differ in nothing else.
fn plain_name<'b>(name: &str, buffer: &'b mut [u8]) -> &'b [u8] {
    let letters = name.bytes().filter(|byte| !matches!(byte, b'_' | b'-'));
    let filled =
        buffer.iter_mut().zip(letters).map(|(slot, byte)| *slot = byte.to_ascii_lowercase());
    let length = filled.count();
    &buffer[..length]
}

impl<'a> Action<'a> {
    /// The files that the call changes if it succeeds, as it spells them.
    pub(crate) fn changes(self) -> Vec<&'a str> {
        let named_in = |patch: &'a str| {
            let path = |line: &'a str| PATCH_FILE.iter().find_map(|mark| line.strip_prefix(mark));
            patch.lines().filter_map(path).map(str::trim).collect()
        };
        match self {
            Self::Edit(path) | Self::Write(path) => vec![path],
            Self::Patch(patch) => named_in(patch),
            Self::Shell(line) if applies_patch(line) => named_in(line),
            _ => Vec::new(),
        }
    }
}

/// Older Codex models send their patches through the shell.
fn applies_patch(line: &str) -> bool {
    line.split_once(PATCH_OPENING).is_some_and(|(command, _)| command.contains("apply_patch"))
}
