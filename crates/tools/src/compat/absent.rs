//! The tools of the five products that Moorline does not have under their names.

/// A product, what to do here, and the names that this answers.
type Group = (&'static str, &'static str, &'static str);

const M3: &str = "M3";
const TURBO: &str = "Turbo Quant Memory";

const GROUPS: &[Group] = &[
    (
        M3,
        "Use `memory_write` with the text.",
        "memory_write_slim memory_write_from_file files_promote",
    ),
    (M3, "Use `memory_supersede`.", "memory_supersede_slim"),
    (
        M3,
        "Use `memory_search`; with `explain` it shows how each hit was ranked.",
        "memory_search_slim memory_search_scored memory_search_routed memory_suggest search_profile",
    ),
    (
        M3,
        "Send the single calls as a `batch` of `m3_call`.",
        "memory_update_bulk memory_delete_bulk memory_link_bulk memory_search_multi_db \
         curate_memory_apply curate_chatlog_apply",
    ),
    (M3, "Use `restore_note`.", "memory_restore"),
    (M3, "Run `moorline import FILE` in a shell.", "memory_import"),
    (M3, "Use `recent_context`.", "session_brief memory_lifecycle_summary"),
    (
        M3,
        "Use `stale_notes`, which judges notes against the code.",
        "memory_verify memory_refresh_queue",
    ),
    (M3, "Use `lint_knowledge_base`, which names similar notes.", "memory_dedup"),
    (
        M3,
        "There is none: notes have no grades, decay or expiry, and stay until `deprecate_note` retires them.",
        "memory_grade memory_feedback memory_feedback_stats memory_maintenance memory_set_retention",
    ),
    (
        M3,
        "There is none: Moorline runs no language model, so it extracts and summarises nothing.",
        "memory_consolidate conversation_summarize enrich_pending extract_pending extract_entities \
         files_extract_pending files_index files_promotable files_promotion_list",
    ),
    (
        M3,
        "There is none: no entities are extracted. `get_related_entities` follows the links that were made.",
        "entity_search entity_get entity_mentions memory_count_entities memory_count_mentions \
         files_entity_coalesce files_entity_coalesce_list files_entity_coalesce_review \
         files_entity_coalesce_apply files_entity_coalesce_unapply",
    ),
    (
        M3,
        "There is none: agents are not registered, and tasks and handoffs take any name.",
        "agent_register agent_get agent_list agent_heartbeat agent_set_trust agent_offline",
    ),
    (
        M3,
        "Use `memory_handoff`, `memory_inbox` and `memory_inbox_ack`.",
        "notify notifications_poll notifications_peek notifications_ack notifications_ack_all \
         notifications_mark_received",
    ),
    (
        M3,
        "Use `chatlog_write`, which begins a conversation by itself.",
        "conversation_start conversation_append",
    ),
    (M3, "Use `chatlog_search`.", "chatlog_search_slim conversation_search"),
    (M3, "Run `moorline doctor --erase-credentials` in a shell.", "chatlog_rescrub"),
    (
        M3,
        "There is none: Moorline spends no tokens, and adds up no costs.",
        "memory_cost_report chatlog_cost_report",
    ),
    (
        M3,
        "Use `files_ingest`, which makes its corpus and reads again only what changed.",
        "files_corpus_create files_corpus_set files_watch_once files_link_rename",
    ),
    (M3, "Use `files_stats`.", "files_corpus_get"),
    (
        M3,
        "There is none: ingested files are not compared.",
        "files_dedup files_dedup_list files_dedup_review",
    ),
    (
        M3,
        "Use `health`, or run `moorline doctor` in a shell.",
        "chatlog_status embedder_status files_health memory_doctor memory_doctor_fix",
    ),
    (
        M3,
        "Use `m3_index`; `m3_call` reaches every tool without loading.",
        "tools_list_domains tools_load_domain",
    ),
    (
        TURBO,
        "There is none: memory is no place for secrets, and masks them.",
        "set_secret get_secret list_secrets delete_secret",
    ),
    (
        TURBO,
        "Use `task_create`, `task_claim` and `task_list`.",
        "announce_work finish_work workspace_status",
    ),
    (
        TURBO,
        "There is none: git keeps the versions of files, and `why` explains them.",
        "file_history restore_file",
    ),
    ("TMF", "Use `explore`.", "tmf_assist"),
    ("AgisHub", "Use `memory_upsert` and `memory_search`.", "memory.store memory.search"),
    ("AiAkiv", "Use `search_memory`.", "mweft_search find_memories_by_entity"),
    ("AiAkiv", "Use `save_memory`.", "mweft_remember"),
    (
        "AiAkiv",
        "Use `update_note` or `deprecate_note`, with the `event_id` as `note_id`.",
        "update_memory hide_memory",
    ),
    ("AiAkiv", "Use `hydrate`, with the `event_id` as `item_id`.", "get_memory_content"),
    ("AiAkiv", "Use `list_notes`.", "list_memory_timeline"),
    ("AiAkiv", "Use `server_info`.", "get_save_target mweft_active_target"),
    (
        "AiAkiv",
        "There is none: no entities are extracted. `get_related_entities` follows the links that were made.",
        "find_memory_connections find_partner_memory_connections query_memory_graph query_partner_memory_graph",
    ),
    (
        "AiAkiv",
        "There is none: a person manages teams and links, with `moorline org`, `token` and `link`.",
        "run_aiakiv_app_action",
    ),
];

/// The product that has a tool of this name, and what to do here.
pub(crate) fn advice(name: &str) -> Option<(&'static str, &'static str)> {
    let group = GROUPS.iter().find(|(_, _, names)| names.split(' ').any(|it| it == name));
    group.map(|(product, advice, _)| (*product, *advice))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog;

    #[test]
    fn each_is_absent_and_documented_and_its_advice_names_real_tools() {
        let page = include_str!("../../../../docs/switching.md");
        let not_tools = ["explain", "batch", "event_id", "note_id", "item_id", "token", "link"];
        for (_, advice, names) in GROUPS {
            for name in names.split(' ') {
                assert!(catalog::find(name).is_err(), "{name}");
                assert!(page.contains(&format!("`{name}`")), "{name}");
            }
            let quoted = advice.split('`').skip(1).step_by(2);
            for tool in quoted.filter(|it| !it.starts_with("moorline ") && !not_tools.contains(it))
            {
                assert!(catalog::find(tool).is_ok(), "{tool}");
            }
        }
    }
}
