//! A tool's name and arguments in, what the call does out, whichever client made it.

use super::shell::ShellLine;

/// The job of a tool call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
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
    /// Loads a skill's instructions.
    Skill,
    /// Loads the definitions of more tools.
    LoadTool,
    /// Reads or searches what `snap` holds, through its tools or the shell.
    Lookup,
    /// Hands this draft of a handoff to `snap`.
    Record(&'a str),
    /// Returns only what a model wrote, such as its own notes or a subagent's late report.
    Relay,
    /// Anything else, and any turn that is not a call.
    #[default]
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

/// What a tool is for, by its name alone.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ToolKind {
    Shell,
    Read,
    Write,
    Edit,
    Search,
    Todo,
    Delegate,
    Ask,
    Skill,
    LoadTool,
    Relay,
}

#[rustfmt::skip]
pub(crate) fn job(tool: &str) -> Option<ToolKind> {
    Some(match plain_name(tool.trim_end_matches("_v2"), &mut [0; 32]) {
        b"bash" | b"shell" | b"execcommand" | b"shellcommand" | b"localshell" | b"exec"
        | b"runshellcommand" | b"executebash" | b"executecommand" | b"runcommand"
        | b"runcommands" | b"run" | b"runterminalcmd" | b"runterminalcommand"
        | b"runinterminal" | b"bashcommand" | b"terminal" | b"powershell" => ToolKind::Shell,

        b"read" | b"readfile" | b"readfiles" | b"view" | b"open" | b"viewimage"
        | b"notebookread" => ToolKind::Read,

        b"write" | b"writefile" | b"writetofile" | b"create" | b"createfile" | b"newrule" => ToolKind::Write,

        b"edit" | b"multiedit" | b"notebookedit" | b"editnotebook" | b"replace" | b"editfile"
        | b"codeedit" | b"insert" | b"insertcontent" | b"strreplace" | b"searchreplace"
        | b"searchandreplace" | b"replaceinfile" | b"applydiff" | b"delete" | b"deletefile"
        | b"editor" | b"strreplaceeditor" | b"strreplacebasededittool" | b"fileeditor"
        | b"texteditor" | b"applypatch" | b"patch"
        | b"replacestringinfile" | b"inserteditintofile" => ToolKind::Edit,

        b"grep" | b"rg" | b"glob" | b"ls" | b"find" | b"list" | b"grepsearch"
        | b"searchfilecontent" | b"listdirectory" | b"listdir" | b"listfiles"
        | b"listcodedefinitionnames" | b"readmanyfiles" | b"grepfiles" | b"searchdir"
        | b"searchfile" | b"searchfiles" | b"findfile" | b"filesearch" | b"globfilesearch"
        | b"ripgreprawsearch" | b"websearch" | b"googlewebsearch" | b"codebasesearch"
        | b"searchcodebase" | b"semanticsearch" => ToolKind::Search,

        b"todowrite" | b"writetodos" | b"updateplan" | b"updatetodo" | b"updatetodolist"
        | b"taskcreate" | b"taskupdate" => ToolKind::Todo,

        b"task" | b"agent" | b"spawnagent" | b"subagent" | b"usesubagents" | b"newtask" => ToolKind::Delegate,

        b"askuserquestion" | b"question" | b"askuser" | b"askquestion"
        | b"askfollowupquestion" | b"requestuserinput" => ToolKind::Ask,

        b"skill" | b"activateskill" | b"useskill" => ToolKind::Skill,

        b"toolsearch" => ToolKind::LoadTool,

        b"think" | b"taskoutput" | b"waitagent" => ToolKind::Relay,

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
    /// What a call of `tool` does. Any text that it holds is one of the values, whole.
    pub(super) fn of(tool: &str, args: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> Self {
        let arg = |names: &[&str]| args.clone().find(|it| names.contains(&it.0)).map(|it| it.1);
        let on_path = |action: fn(_) -> _| arg(PATH).map_or(Self::Other, action);
        let patch = || args.clone().map(|it| it.1).find(|it| it.trim_start().starts_with("*** "));
        let mut words = tool.split(['_', '-', '.']);
        match job(tool) {
            Some(ToolKind::Shell) => match arg(COMMAND) {
                Some(line) if ShellLine(line).only_looks_up() => Self::Lookup,
                line => line.map_or(Self::Other, Self::Shell),
            },
            Some(ToolKind::Read) => on_path(Self::Read),
            Some(ToolKind::Write) => on_path(Self::Write),
            Some(ToolKind::Edit) => match (patch(), arg(&["command"])) {
                (Some(patch), _) if arg(PATH).is_none() => Self::Patch(patch),
                (_, Some("view")) => on_path(Self::Read),
                (_, Some("create")) => on_path(Self::Write),
                _ => on_path(Self::Edit),
            },
            Some(ToolKind::Search) => Self::Search,
            Some(ToolKind::Todo) => Self::Todo,
            Some(ToolKind::Delegate) => Self::Delegate,
            Some(ToolKind::Ask) => Self::Ask,
            Some(ToolKind::Skill) => Self::Skill,
            Some(ToolKind::LoadTool) => Self::LoadTool,
            Some(ToolKind::Relay) => Self::Relay,
            None => match arg(&["draft"]) {
                Some(draft) if tool.ends_with("record") => Self::Record(draft),
                // Each client has its own way to put the server's name before the tool's.
                _ if !words.any(|word| matches!(word, "snap" | "snapctx")) => Self::Other,
                _ => match words.next_back() {
                    Some("show" | "grep" | "load" | "lookup") => Self::Lookup,
                    _ => Self::Relay,
                },
            },
        }
    }

    /// The same action on what `change` makes of its path, line, patch or draft.
    pub(super) fn map<'b>(self, change: impl FnOnce(&'a str) -> &'b str) -> Action<'b> {
        match self {
            Self::Shell(line) => Action::Shell(change(line)),
            Self::Read(path) => Action::Read(change(path)),
            Self::Edit(path) => Action::Edit(change(path)),
            Self::Write(path) => Action::Write(change(path)),
            Self::Patch(patch) => Action::Patch(change(patch)),
            Self::Record(draft) => Action::Record(change(draft)),
            Self::Search => Action::Search,
            Self::Todo => Action::Todo,
            Self::Delegate => Action::Delegate,
            Self::Ask => Action::Ask,
            Self::Skill => Action::Skill,
            Self::LoadTool => Action::LoadTool,
            Self::Lookup => Action::Lookup,
            Self::Relay => Action::Relay,
            Self::Other => Action::Other,
        }
    }

    /// The files whose text the call prints, as it spells them: a read's file, or those of a line
    /// that does nothing but read, with `cat`, `sed -n`, `nl`, `head` or `tail`.
    pub fn prints(self) -> Vec<&'a str> {
        match self {
            Self::Read(path) => vec![path],
            Self::Shell(line) => ShellLine(line).prints(),
            _ => Vec::new(),
        }
    }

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
