//! Codex's background terminals. No hook is told of them, but the session's file is.

use std::collections::BTreeSet;

use crate::client::saved::SavedSession;

/// Before each request Codex saves what has changed in their list, or now and then the whole list.
/// One that ends in between has only its own record.
pub fn any_running(saved: &SavedSession) -> bool {
    let mut running = BTreeSet::new();
    for record in saved.records(["\"world_state\"", "\"unified_exec_startup\""]) {
        let payload = &record["payload"];
        if record["type"] == "world_state" {
            let change = payload["state"].get("command_sessions");
            let list = change.and_then(|change| change.get("sessions"));
            if payload["full"] == true || list.or(change).is_some_and(|it| it.is_null()) {
                running.clear();
            }
            for (id, terminal) in list.and_then(|list| list.as_object()).into_iter().flatten() {
                if terminal["status"] == "Running" {
                    running.insert(id.clone());
                } else if terminal.is_null() || terminal.get("status").is_some() {
                    running.remove(id);
                }
            }
        } else if payload["type"] == "item_completed"
            && let Some(id) = payload["item"]["process_id"].as_str()
        {
            running.remove(id);
        }
    }
    !running.is_empty()
}
