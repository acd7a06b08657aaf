//! Reading, promoting and erasing chat without a query.

use moorline_memory::chat::{ChatFilter, Conversation, Turn};
use moorline_memory::limits::check_size;
use moorline_memory::notes::{Draft, Kind, NoteText, Scope, title_for};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Shown;
use crate::arguments::{Count, Labels, Moment, Name, Phrase, Title};
use crate::notes::view::Item;
use crate::results::{Erased, Success};
use crate::{Call, Code, Error, Join, Result, RunsOn, Spec, Tool};

const MOST_PROMOTED: usize = 100;

/// List this project's conversations, the most recently active first. To find what was said use
/// chatlog_search.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ChatlogListConversations {
    /// Up to 200
    #[serde(default)]
    limit: Count<20, 200>,
    /// The last page's next_cursor
    cursor: Option<Phrase>,
}

#[derive(Serialize)]
pub(super) struct Conversations {
    conversations: Vec<Opened>,
    count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

/// A conversation with the turn that opens it, from which `chatlog_get` reads on.
#[derive(Serialize)]
struct Opened {
    #[serde(flatten)]
    conversation: Conversation,
    first_turn_id: String,
    opening: String,
}

impl Tool for ChatlogListConversations {
    const SPEC: Spec = Spec::reads("chatlog_list_conversations").runs_on(RunsOn::pages(
        "conversations",
        &["conversation_id"],
        &["-last_at"],
    ));
    type Output = Conversations;

    fn limit(&self) -> usize {
        self.limit.0
    }

    fn run(self, call: &Call) -> Result<Conversations> {
        let memory = call.memory()?;
        let page = memory.chat().conversations(self.limit.0, self.cursor.as_deref())?;
        let mut conversations = Vec::new();
        for conversation in page.items {
            let only = ChatFilter {
                conversation_id: Some(conversation.conversation_id.clone()),
                ..ChatFilter::default()
            };
            if let Some(first) = memory.chat().list_turns(&only, 1)?.pop() {
                conversations.push(Opened {
                    conversation,
                    opening: title_for(&first.content, false),
                    first_turn_id: first.id,
                });
            }
        }
        Ok(Conversations {
            count: conversations.len(),
            conversations,
            next_cursor: page.next_cursor,
        })
    }
}

/// Read one chat turn in full, with the turns around it.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ChatlogGet {
    /// From chatlog_search
    id: Name,
    /// Turns on each side, up to 50; default 2
    context: Option<u32>,
}

#[derive(Serialize)]
pub(super) struct InContext {
    status: Success,
    turn: Shown,
    before: Vec<Shown>,
    after: Vec<Shown>,
}

impl Tool for ChatlogGet {
    const SPEC: Spec = Spec::reads("chatlog_get").runs_on(RunsOn::ServerElseMachine);
    type Output = InContext;

    fn run(self, call: &Call) -> Result<InContext> {
        let memory = call.memory()?;
        let turn = memory.chat().turn(&self.id)?;
        let (before, after) =
            memory.chat().turns_around(&turn, self.context.unwrap_or(2).min(50) as usize)?;
        let brief =
            |turns: Vec<Turn>| turns.into_iter().map(|turn| Shown::brief(turn, None, "")).collect();
        Ok(InContext {
            status: Success::Ok,
            turn: Shown::whole(turn),
            before: brief(before),
            after: brief(after),
        })
    }
}

/// Copy chat turns into notes, one note a turn, so that semantic_search finds them. Name turns, or
/// a conversation or period of up to 100. The turns stay.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ChatlogPromote {
    /// One turn
    id: Option<Name>,
    /// Several turns
    #[serde(default)]
    ids: Labels,
    /// Every turn of this conversation
    conversation_id: Option<Name>,
    /// Said from
    since: Option<Moment>,
    /// Said up to
    until: Option<Moment>,
    /// The notes' title; default each turn's first line
    title: Option<Title>,
    /// The notes' kind; default fact
    kind: Option<Kind>,
    /// An M3 type, in place of `kind`
    #[schemars(extend("x-unlisted" = true))]
    target_type: Option<Name>,
    /// Only true
    #[schemars(extend("x-unlisted" = true))]
    copy: Option<bool>,
}

#[derive(Serialize)]
pub(super) struct Promoted {
    status: Success,
    promoted: usize,
    items: Vec<Item>,
}

impl Tool for ChatlogPromote {
    const SPEC: Spec =
        Spec::writes("chatlog_promote").runs_on(RunsOn::ServerElseMachine).uses_model();
    type Output = Promoted;

    fn check(&self, _: &Call) -> Result<()> {
        let why = "turns stay in the chat until `chatlog_delete` erases them";
        crate::compat::refuse_if(self.copy == Some(false), "`copy` false", why)?;
        let by_period = self.since.is_some() || self.until.is_some();
        if self.id.is_none() && self.ids.is_empty() && self.conversation_id.is_none() && !by_period
        {
            return Err(Error::invalid("give `id`, `ids`, `conversation_id`, `since` or `until`"));
        }
        Ok(())
    }

    fn run(self, call: &Call) -> Result<Promoted> {
        let memory = call.memory()?;
        let ids: Vec<String> =
            self.id.map(String::from).into_iter().chain(self.ids.into_strings()).collect();
        let turns = if ids.is_empty() {
            let (since, until) = (self.since.map(|it| it.0.start), self.until.map(|it| it.0.end));
            let conversation_id = self.conversation_id.map(String::from);
            memory.chat().list_turns(
                &ChatFilter { conversation_id, since, until, ..ChatFilter::default() },
                MOST_PROMOTED + 1,
            )?
        } else {
            ids.iter().map(|id| memory.chat().turn(id)).collect::<Result<_>>()?
        };
        check_size("conversation_id", turns.len(), MOST_PROMOTED, "or more turns")?;
        if turns.is_empty() {
            return Err(Error::new(Code::NotFound, "this project has no such chat turns"));
        }
        let kind = self
            .kind
            .or(self.target_type.as_deref().map(Kind::nearest_to_m3_type))
            .unwrap_or(Kind::Fact);
        let mut items = Vec::new();
        for turn in turns {
            let title = self
                .title
                .clone()
                .map_or_else(|| title_for(&turn.content, memory.redact), String::from);
            let text = NoteText {
                source_refs: vec![format!("chat://{}", turn.id)],
                ..NoteText::new(title, turn.content, kind)
            };
            let draft = Draft { user_id: turn.user_id, ..Draft::new(text, Scope::Project) };
            items.push(crate::notes::store(call, draft, &[])?.item);
        }
        Ok(Promoted { status: Success::Ok, promoted: items.len(), items })
    }
}

/// Erase a conversation of this project for good. Notes promoted from it stay.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ChatlogDelete {
    /// Which conversation
    conversation_id: Name,
}

impl Tool for ChatlogDelete {
    const SPEC: Spec = Spec::erases("chatlog_delete").runs_on(RunsOn::Both(Join::Sum));
    type Output = Erased;

    fn run(self, call: &Call) -> Result<Self::Output> {
        Ok(call.memory()?.chat().delete_conversation(&self.conversation_id)?.into())
    }
}
