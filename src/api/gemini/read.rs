//! The parts of Gemini's contents. They have no `type`: the key says what they are.

use crate::transcript::content::ContentPart;
use crate::transcript::events::Events;
use crate::transcript::json::{Json, Object};

/// The keys under which a part describes a file.
pub(crate) const HOLDERS: &[&str] = &["inlineData", "inline_data", "fileData", "file_data"];
const CALL: &[&str] = &["functionCall", "function_call"];
const RESPONSE: &[&str] = &["functionResponse", "function_response"];
const CODE: &[&str] = &["executableCode", "codeExecutionResult"];

pub(crate) fn is_block(object: &Object) -> bool {
    let keys = [&["text", "thought", "thoughtSignature"], CALL, RESPONSE, HOLDERS, CODE];
    keys.iter().copied().flatten().any(|key| object.has(key))
}

pub(crate) fn is_only_signature(part: &Object) -> bool {
    part.fields().len() == 1 && part.has("thoughtSignature")
}

pub(crate) fn block<'a>(part: &Object<'a>, out: &mut Events<'a>) -> Option<ContentPart<'a>> {
    Some(if part.get("thought").is_true() {
        ContentPart::Reasoning
    } else if part.any_of(CALL).is_some() {
        let call = part.any_of(CALL).object();
        ContentPart::Call { id: id(&call), name: call.get("name"), arguments: call.get("args") }
    } else if part.get("text").is_some() {
        ContentPart::Text(out.text(part.get("text")))
    } else {
        let code = Some(part.any_of(CODE).object()).filter(|it| !it.fields().is_empty())?;
        ContentPart::Text(out.text(code.any_of(&["code", "output"])))
    })
}

/// Of a function's response, the id of its call, its content, and whether it is an error.
pub(crate) fn result<'a>(part: &Object<'a>) -> Option<(&'a str, Json<'a>, Option<bool>)> {
    let function = Some(part.any_of(RESPONSE)).filter(|it| it.is_some())?.object();
    let response = function.get("response").object();
    let failed = response.get("error").is_some() && response.get("error").raw() != "false";
    let content = match response.fields() {
        [(_, only)] if only.is_string() => *only,
        _ => function.get("response"),
    };
    Some((id(&function), content, failed.then_some(true)))
}

pub(crate) fn is_result(part: &Object) -> bool {
    part.any_of(RESPONSE).is_some()
}

/// The files in a function's response.
pub(crate) fn files<'a>(part: &Object<'a>) -> Vec<Object<'a>> {
    part.any_of(RESPONSE).get("parts").objects().unwrap_or_default()
}

fn id<'a>(function: &Object<'a>) -> &'a str {
    function.any_of(&["id", "name"]).word()
}

/// The content of a request's system prompt.
pub(crate) fn system<'a>(request: &Object<'a>) -> Json<'a> {
    let instruction = request.any_of(&["systemInstruction", "system_instruction"]);
    instruction.get("parts").or(instruction)
}
