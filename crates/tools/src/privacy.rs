//! `gdpr_export` and `gdpr_forget`.

use moorline_memory::chat::Turn;
use moorline_memory::episodes::Episode;
use moorline_memory::links::Link;
use moorline_memory::namespaces::{self, Metadata};
use moorline_memory::notes::{NoteWithHistory, Status};
use moorline_memory::personal::{Counts, Subject};
use moorline_memory::tasks::Task;
use moorline_store::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::Name;
use crate::results::Success;
use crate::{Call, Entry, Join, Result, RunsOn, Spec, Tool};

const OUT_OF_REACH: &str = "Back-ups, exports and a database server's own files are not reached.";

pub(crate) fn tools() -> Vec<Entry> {
    vec![Entry::of::<GdprExport>(), Entry::of::<GdprForget>()]
}

/// Everything held under one user, in every project: notes with their history and links, chat
/// turns, and the namespace entries and tasks whose metadata has that user_id.
#[derive(Deserialize, JsonSchema)]
struct GdprExport {
    /// As given when the data was written
    user_id: Name,
}

#[derive(Serialize)]
struct HandedOver {
    status: Success,
    user_id: String,
    exported_at: Time,
    counts: Counts,
    items_count: usize,
    live_count: usize,
    items: Vec<Item>,
    links: Vec<Link>,
    chatlog_items: Vec<Turn>,
    namespace_entries: Vec<InNamespace>,
    tasks: Vec<Task>,
    episodes: Vec<Episode>,
}

/// A note, with its words where M3's callers look for them.
#[derive(Serialize)]
struct Item {
    title: String,
    content: String,
    #[serde(flatten)]
    record: NoteWithHistory,
}

#[derive(Serialize)]
struct InNamespace {
    namespace: String,
    #[serde(flatten)]
    entry: namespaces::Entry,
}

impl Tool for GdprExport {
    const SPEC: Spec = Spec::reads("gdpr_export").runs_on(RunsOn::Both(Join::Whole));
    type Output = HandedOver;

    fn run(self, call: &Call) -> Result<HandedOver> {
        let held = call
            .memory()?
            .personal_data()
            .holdings(Subject { user_id: &self.user_id, only: None })?;
        let item = |record: NoteWithHistory| {
            let text = &record.note.text;
            Item { title: text.title.clone(), content: text.content.clone(), record }
        };
        Ok(HandedOver {
            status: Success::Ok,
            user_id: self.user_id.into(),
            exported_at: Time::now(),
            counts: held.counts(),
            items_count: held.notes.len(),
            live_count: held.notes.iter().filter(|it| it.note.status == Status::Active).count(),
            items: held.notes.into_iter().map(item).collect(),
            links: held.links,
            chatlog_items: held.turns,
            namespace_entries: (held.entries.into_iter())
                .map(|(namespace, entry)| InNamespace { namespace, entry })
                .collect(),
            tasks: held.tasks,
            episodes: held.episodes,
        })
    }
}

/// Erase for good everything that gdpr_export shows for a user. Without `confirm` it only counts,
/// and gives a token; call again within 15 minutes with that token as `confirm` to erase.
#[derive(Deserialize, JsonSchema)]
struct GdprForget {
    /// As given when the data was written
    user_id: Name,
    /// The token from the first call
    confirm: Option<Name>,
    /// Only these of the user's records
    #[schemars(extend("x-blank-is-empty" = true))]
    memory_ids: Option<Vec<Name>>,
    /// The legal basis and who verified it; returned for your records, not stored
    #[serde(default)]
    compliance: Metadata,
}

#[derive(Serialize)]
struct Forgetting {
    status: Success,
    user_id: String,
    counts: Counts,
    #[serde(flatten)]
    step: Step,
    hint: &'static str,
}

#[derive(Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
enum Step {
    Plan {
        token: String,
        expires_at: Time,
    },
    Erased {
        complete: bool,
        items_erased: usize,
        #[serde(skip_serializing_if = "Metadata::is_empty")]
        compliance: Metadata,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<String>,
    },
}

impl GdprForget {
    fn only(&self) -> Option<Vec<String>> {
        self.memory_ids.as_ref().map(|ids| ids.iter().map(|id| id.0.clone()).collect())
    }
}

impl Tool for GdprForget {
    const SPEC: Spec = Spec::erases("gdpr_forget").runs_on(RunsOn::Both(Join::Whole));
    type Output = Forgetting;

    fn check(&self, call: &Call) -> Result<()> {
        // Under a login the token is the server's, which has checked it.
        if call.login()?.is_some() {
            return Ok(());
        }
        let only = self.only();
        let subject = Subject { user_id: &self.user_id, only: only.as_deref() };
        self.confirm.iter().try_for_each(|token| subject.confirm(&call.caller.org, token.trim()))
    }

    fn run(self, call: &Call) -> Result<Forgetting> {
        let (memory, only) = (call.memory()?, self.only());
        let subject = Subject { user_id: &self.user_id, only: only.as_deref() };
        let (counts, step, hint) = if self.confirm.is_some() {
            let (counts, warning) = memory.personal_data().forget(subject)?;
            let step = Step::Erased {
                complete: warning.is_none(),
                items_erased: counts.items(),
                compliance: self.compliance,
                warnings: Vec::from_iter(warning),
            };
            (counts, step, OUT_OF_REACH)
        } else {
            let (token, expires_at) = subject.plan(&call.caller.org);
            let hint = "Nothing is erased yet. Call again with `confirm` set to the token.";
            (
                memory.personal_data().holdings(subject)?.counts(),
                Step::Plan { token, expires_at },
                hint,
            )
        };
        Ok(Forgetting { status: Success::Ok, user_id: self.user_id.into(), counts, step, hint })
    }
}
