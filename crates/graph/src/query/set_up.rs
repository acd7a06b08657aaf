//! The tests that a framework runs some code for, though none of them names it.

use moorline_syntax::{ClaimScope, is_test_path};
use moorline_tree::{Result, file_name};

use crate::{Claim, Reader, Relation};

/// How the names of set-up and tear-down code start, in lower case and without underscores.
const NAMES: [&str; 6] = ["setup", "teardown", "asyncsetup", "asyncteardown", "testmain", "pytest"];
/// How its annotations start.
const MARKS: [&str; 5] = ["@Before", "@After", "@Rule", "@ClassRule", "@RegisterExtension"];

impl Reader<'_> {
    /// The tests, or files of tests, that `claim` prepares or cleans up after.
    ///
    /// Test code that nothing uses is taken to be run by the framework, whichever that is.
    pub fn tests_set_up_by(&self, claim: &Claim, is_used: bool) -> Result<Vec<Claim>> {
        let is_main = claim.name == "TestMain";
        if !claim.is_test_code() || claim.is_test && !is_main || claim.scope == ClaimScope::File {
            return Ok(Vec::new());
        }
        let text = self.indexed_text(&claim.path)?.unwrap_or_default();
        let name = claim.name.replace('_', "").to_lowercase();
        let is_run = if claim.marks_in(&text).any(|mark| mark.ends_with("fixture")) {
            claim
                .lines_in(&text)
                .split("def ")
                .next()
                .is_some_and(|it| it.contains("autouse") && !it.contains("autouse=False"))
        } else {
            !is_used
                || NAMES.iter().any(|start| name.starts_with(start))
                || claim.marks_in(&text).any(|mark| MARKS.iter().any(|it| mark.starts_with(it)))
        };
        if !is_run {
            return Ok(Vec::new());
        }
        let parent = claim.parent.map(|id| self.claim(id)).transpose()?.flatten();
        let class = [Some(claim), parent.as_ref()]
            .into_iter()
            .flatten()
            .find(|it| it.scope == ClaimScope::Class);
        let tests = match class {
            Some(class) => self.tests_of_class(class)?,
            None if is_main || file_name(&claim.path) == "conftest.py" => {
                self.test_files_beside(claim, !is_main)?
            }
            None => self.claims_in(&claim.path)?.into_iter().filter(|it| it.is_test).collect(),
        };
        Ok(tests.into_iter().filter(|it| it.id != claim.id).collect())
    }

    /// Those of the class, of the classes within and below it, and those that any of them inherits.
    fn tests_of_class(&self, class: &Claim) -> Result<Vec<Claim>> {
        let (mut classes, mut next) = (vec![class.id], 0);
        while let Some(current) = classes.get(next).copied() {
            for edge in self.incoming(current, &[Relation::Inherits])? {
                classes.extend((!classes.contains(&edge.source)).then_some(edge.source));
            }
            next += 1;
        }
        for index in 0..next {
            classes.extend(self.ancestors(classes[index], Relation::Inherits)?);
        }
        classes.sort_unstable();
        classes.dedup();
        let mut tests = Vec::new();
        for class in classes {
            let Some(class) = self.claim(class)? else { continue };
            let prefix = format!("{}.", class.qualname);
            let claims = self.claims_in(&class.path)?.into_iter();
            tests.extend(claims.filter(|it| it.is_test && it.qualname.starts_with(&prefix)));
        }
        Ok(tests)
    }

    /// The files with tests in the folder of `claim`.
    fn test_files_beside(&self, claim: &Claim, with_subfolders: bool) -> Result<Vec<Claim>> {
        let folder = &claim.path[..claim.path.len() - file_name(&claim.path).len()];
        let mut files = Vec::new();
        for path in self.paths()? {
            let is_here = |rest: &str| with_subfolders || !rest.contains('/');
            if path.strip_prefix(folder).is_some_and(is_here) && is_test_path(&path) {
                let claims = self.claims_in(&path)?;
                files
                    .extend(claims.first().filter(|_| claims.iter().any(|it| it.is_test)).cloned());
            }
        }
        Ok(files)
    }
}
