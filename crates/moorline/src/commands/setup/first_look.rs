//! The end of `setup`: the model, the project's indexes, and what is untrue in its pages.
//!
//! The clients work without any of this, so what fails here is a warning.

use moorline_tools::results::{Checked, Counts, Indexed};
use serde::Serialize;
use serde_json::json;

use crate::commands::check;
use crate::failure::{Failure, Result};
use crate::flags::Flags;
use crate::session::{Lifetime, Session, typed};
use crate::terminal::{self, counted};

const FINDINGS_SHOWN: usize = 3;

#[derive(Default, Serialize)]
pub(super) struct FirstLook {
    model_ready: bool,
    markdown_files: u64,
    source_files: u64,
    findings: usize,
}

pub(super) fn take(flags: &Flags) -> FirstLook {
    let mut look = FirstLook::default();
    let outcome = Session::start(flags, Lifetime::OneCommand).and_then(|it| look.fill(&it));
    if let Err(Failure::Failed(error) | Failure::Usage(error)) = outcome {
        terminal::tell("warning", &format!("the project was not indexed and checked: {error}"));
    }
    look
}

impl FirstLook {
    fn fill(&mut self, session: &Session) -> Result<()> {
        let say = |text: &str| if session.json { Ok(()) } else { terminal::print(text) };
        match session.await_model() {
            Ok(()) => self.model_ready = true,
            Err(error) => {
                let advice = "Search is by keyword until `moorline model fetch` succeeds";
                terminal::tell("warning", &format!("{error}. {advice}."));
            }
        }
        // A folder without git may be anything, such as all of someone's downloads.
        let Some(checkout) = session.call().checkout().filter(|it| it.is_repository()).cloned()
        else {
            return say(
                "\nIn a repository, `moorline check` shows what is no longer true in its docs.",
            );
        };
        self.markdown_files =
            typed::<Indexed>(&session.run("index_paths", json!({}))?)?.indexed_files;
        self.source_files = typed::<Counts>(&session.run("tmf_warm", json!({}))?)?.files;
        let pages = counted(self.markdown_files, "Markdown file");
        say(&format!("\nIndexed {pages} and {}.\n", counted(self.source_files, "source file")))?;

        let checked: Checked = typed(&session.run("check_docs", json!({ "limit": 1_000_000 }))?)?;
        self.findings = checked.report.findings.len();
        say(&check::text(&checked.report, checkout.root(), FINDINGS_SHOWN))?;
        if self.findings > FINDINGS_SHOWN {
            say("`moorline check` shows them all.")?;
        }
        Ok(())
    }
}
