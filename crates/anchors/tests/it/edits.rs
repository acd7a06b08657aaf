//! One test for each edit of a file, and the verdict that it must give.

use moorline_anchors::{Anchor, State};

use crate::project::Project;

/// `name: text, anchor, "old" => "new", verdict;`. The anchor starts with the file's path.
macro_rules! edits {
    ($($name:ident: $text:expr, $anchor:literal, $old:literal => $new:literal, $state:ident;)*) => {$(
        #[test]
        fn $name() {
            let (project, anchor) = crate::edits::moored($text, $anchor);
            crate::edits::assert_edit(&project, &anchor, $old, $new, moorline_anchors::State::$state);
        }
    )*};
}
pub(crate) use edits;

pub(crate) fn moored(text: &str, spelling: &str) -> (Project, Anchor) {
    let project = Project::new(&[(spelling.split(':').next().unwrap(), text)]);
    let anchor = project.moor(spelling);
    (project, anchor)
}

/// A change must also show in the diff, and be settled by a confirmation.
pub(crate) fn assert_edit(project: &Project, anchor: &Anchor, old: &str, new: &str, state: State) {
    let path = &anchor.written.path;
    let text = std::fs::read_to_string(project.path(path)).unwrap();
    assert!(text.contains(old), "the file lacks {old:?}");
    project.write(path, text.replacen(old, new, 1));
    let verdict = project.judge(anchor);
    assert_eq!(verdict.state, state, "{verdict:#?}");
    if state == State::Changed {
        assert!(verdict.diff.is_some(), "{verdict:#?}");
        let confirmed = project.tree_view().confirm(anchor).unwrap();
        project.write(path, text.replacen(old, new, 1) + "\n");
        assert_eq!(project.judge(&confirmed).state, State::Fresh);
    }
}
