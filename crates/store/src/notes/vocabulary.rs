//! The fixed words that describe a note.

use crate::words::words;

words! {
    /// What sort of knowledge a note is.
    Kind {
        /// A choice, and why.
        Decision = "decision",
        /// What experience taught.
        Lesson = "lesson",
        /// How things are done here.
        Pattern = "pattern",
        /// Where unfinished work stands.
        Handoff = "handoff",
        /// Something that is so.
        Fact = "fact",
        /// What a person wants.
        Preference = "preference",
    }
}

words! {
    /// How long something is meant to matter.
    Tier {
        /// Until it is retired.
        Durable = "durable",
        /// For the work at hand.
        Episodic = "episodic",
        /// Documentation.
        Reference = "reference",
    }
}

words! {
    /// Who sees a note.
    Scope {
        /// Its project.
        Project = "project",
        /// Every project of the organisation.
        Global = "global",
    }
}

words! {
    /// Whose notes a read asks for.
    #[derive(Default)]
    ReadScope {
        /// This project's.
        #[default]
        Project = "project",
        /// Those that every project shares.
        Global = "global",
        /// Both.
        Hybrid = "hybrid",
    }
}

impl From<Scope> for ReadScope {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::Project => Self::Project,
            Scope::Global => Self::Global,
        }
    }
}

words! {
    /// Whether a note is still believed.
    Status {
        /// It is.
        Active = "active",
        /// Retired.
        Archived = "archived",
        /// Retired in favour of another note.
        Superseded = "superseded",
    }
}

words! {
    /// Where a note's knowledge came from.
    Provenance {
        /// An agent worked it out.
        Agent = "agent",
        /// A person said so.
        HumanExplicit = "human-explicit",
        /// A tool reported it.
        ExternalTool = "external-tool",
        /// The surrounding system recorded it.
        System = "system",
    }
}

words! {
    /// The change that gave a note its present state.
    Event {
        /// First written.
        Created = "created",
        /// A new version.
        Updated = "updated",
        /// Retired.
        Archived = "archived",
        /// Retired in favour of another note.
        Superseded = "superseded",
        /// Active again, or back at an earlier version.
        Restored = "restored",
        /// Made global.
        Promoted = "promoted",
        /// Pinned.
        Pinned = "pinned",
        /// No longer pinned.
        Unpinned = "unpinned",
        /// A handoff was read by its addressee.
        Acknowledged = "acknowledged",
        /// Declared still true of the code as it then was.
        Confirmed = "confirmed",
        /// A confirmation was taken back.
        Unconfirmed = "unconfirmed",
        /// Given anchors long after it was written.
        Moored = "moored",
    }
}

impl Event {
    /// Whether it changes only which code is accepted, and so makes no new version.
    pub fn keeps_version(self) -> bool {
        matches!(self, Self::Confirmed | Self::Unconfirmed | Self::Moored)
    }
}

impl Kind {
    /// The kind that is nearest to one of M3's types.
    pub fn nearest_to_m3_type(m3_type: &str) -> Self {
        Self::parse(m3_type).unwrap_or(match m3_type.to_lowercase().as_str() {
            "plan" => Self::Decision,
            "procedure" | "snippet" | "code" => Self::Pattern,
            "belief" | "observation" | "synthesis" | "security" => Self::Lesson,
            "session_note" | "session_summary" | "scratchpad" | "task" | "to_do" => Self::Handoff,
            _ => Self::Fact,
        })
    }

    /// The tier of a note that names none.
    pub fn default_tier(self) -> Tier {
        if self == Self::Handoff { Tier::Episodic } else { Tier::Durable }
    }
}
