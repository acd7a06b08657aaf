//! Tasks: their states, owners and subtasks.

use moorline_secrets::Redactor;
use moorline_store::masking::Mask;
pub use moorline_store::tasks::{State, Task, TaskFilter};
use moorline_store::writes::Writes;
use moorline_store::{Time, Tx, new_id, tasks};

use crate::namespaces::Metadata;
use crate::paging::Page;
use crate::{Code, Error, Result, Tasks, quote};

/// The states in which a task still wants work.
pub const OPEN: [State; 3] = [State::Pending, State::InProgress, State::Blocked];
/// The most tasks in one tree.
const MOST_IN_TREE: usize = 500;

/// The states that a task may go to. A final state has none.
fn successors(state: State) -> &'static [State] {
    match state {
        State::Pending => &[State::InProgress, State::Blocked, State::Cancelled],
        State::InProgress => &[State::Blocked, State::Completed, State::Failed, State::Cancelled],
        State::Blocked => &[State::InProgress, State::Cancelled],
        State::Completed | State::Failed | State::Cancelled => &[],
    }
}

/// A pending task with a new id, and nothing attached.
pub fn new_task(title: String, created_by: String) -> Task {
    let now = Time::now();
    Task {
        id: new_id(),
        project: String::new(),
        title,
        description: String::new(),
        state: State::Pending,
        owner_agent: None,
        created_by,
        updated_by: None,
        parent_task_id: None,
        metadata: Metadata::new(),
        created_at: now,
        updated_at: now,
        completed_at: None,
        deleted_at: None,
        writes: Writes::default().and(now),
    }
}

/// Moves a task to a state, if that is legal. Staying where it is always is, so a retry is safe.
pub fn move_to(task: &mut Task, state: State) -> Result<()> {
    let legal = successors(task.state);
    if state != task.state && !legal.contains(&state) {
        let allowed = match legal {
            [] => "that state is final".to_owned(),
            _ => format!(
                "it can go to {}",
                legal.iter().map(State::to_string).collect::<Vec<_>>().join(", ")
            ),
        };
        let message = format!("the task is {} and cannot go to {state}; {allowed}", task.state);
        return Err(
            Error::new(Code::Conflict, message).with_hint("Take a legal step, or make a new task.")
        );
    }
    task.state = state;
    Ok(())
}

impl Tasks<'_> {
    /// Stores a new task in the caller's project, or in its parent's.
    pub fn create(&self, mut task: Task) -> Result<Task> {
        task.project = match &task.parent_task_id {
            Some(parent) => self.get(parent)?.project,
            None => self.home_project_id()?,
        };
        self.mask_task(&mut task);
        self.write(|tx| Ok(tasks::put(tx, &task)?))?;
        Ok(task)
    }

    /// One task.
    pub fn get(&self, id: &str) -> Result<Task> {
        self.read(|tx| load(tx, id))
    }

    /// Changes a task while no one else can.
    pub fn change(&self, id: &str, change: impl FnOnce(&mut Task) -> Result<()>) -> Result<Task> {
        self.write(|tx| {
            let before = load(tx, id)?;
            let mut task = before.clone();
            change(&mut task)?;
            self.mask_task(&mut task);
            if task != before {
                task.updated_at = before.updated_at.next();
                task.writes = before.writes.and(task.updated_at);
                let ended = (!OPEN.contains(&task.state)).then_some(task.updated_at);
                task.completed_at = before.completed_at.or(ended);
            }
            tasks::put(tx, &task)?;
            Ok(task)
        })
    }

    /// Takes a task out of every list and answer. Its subtasks stay.
    pub fn delete(&self, id: &str, actor: Option<String>) -> Result<Task> {
        let stored = self.read(|tx| Ok(tasks::get(tx, id.trim_start_matches("task://"))?))?;
        if let Some(already) = stored.filter(|it| it.deleted_at.is_some()) {
            return Ok(already);
        }
        self.change(id, |task| {
            (task.deleted_at, task.updated_by) = (Some(Time::now()), actor);
            Ok(())
        })
    }

    /// Gives a task to an agent and starts it. Unless `take_over`, one that has an owner is refused.
    pub fn give(&self, id: &str, agent: &str, take_over: bool) -> Result<Task> {
        self.change(id, |task| {
            if let Some(owner) =
                task.owner_agent.as_ref().filter(|owner| *owner != agent && !take_over)
            {
                let message = format!("the task already belongs to {}", quote(owner));
                return Err(Error::new(Code::Conflict, message)
                    .with_hint("`task_list` shows the pending ones."));
            }
            task.owner_agent = Some(agent.to_owned());
            move_to(task, State::InProgress)
        })
    }

    /// The project's tasks, newest first.
    pub fn list(&self, listing: &TaskFilter, page: (usize, Option<&str>)) -> Result<Page<Task>> {
        let projects = self.project_ids()?;
        Page::counted(page, |skip, limit| {
            self.read(|tx| Ok(tasks::list(tx, &projects, listing, skip, limit)?))
        })
    }

    /// The newest tasks that still want work, with the team's while its server is there.
    pub fn open(&self, limit: usize) -> Result<Page<Task>> {
        let open = TaskFilter { states: OPEN.into(), ..TaskFilter::default() };
        let own = self.list(&open, (limit, None))?;
        let Some(mut page) = self.team_copy()?.and_then(|copy| copy.open_tasks(limit).ok()) else {
            return Ok(own);
        };
        let is_new = |task: &Task| page.items.iter().all(|it| it.id != task.id);
        page.items.extend(own.items.into_iter().filter(is_new).collect::<Vec<_>>());
        page.items.sort_by_key(|task| std::cmp::Reverse(task.created_at));
        let cut = Page::cut(page.items, limit, |task| task.id.clone());
        Ok(Page { next_cursor: page.next_cursor.or(own.next_cursor).or(cut.next_cursor), ..cut })
    }

    /// A task and its subtasks, each after its parent and with its depth; and whether there are more.
    pub fn tree(&self, root: &str, max_depth: u32) -> Result<(Vec<(Task, u32)>, bool)> {
        self.read(|tx| {
            let (mut tree, mut waiting, mut more) = (Vec::new(), vec![(load(tx, root)?, 0)], false);
            while tree.len() < MOST_IN_TREE
                && let Some((task, depth)) = waiting.pop()
            {
                let children = tasks::children(tx, &task.id, MOST_IN_TREE)?;
                if depth < max_depth {
                    waiting.extend(children.into_iter().rev().map(|child| (child, depth + 1)));
                } else {
                    more |= !children.is_empty();
                }
                tree.push((task, depth));
            }
            Ok((tree, more || !waiting.is_empty()))
        })
    }

    fn mask_task(&self, task: &mut Task) {
        task.mask(&mut Redactor::new(self.redact));
    }
}

fn load(tx: &Tx<'_>, id: &str) -> Result<Task> {
    let stored = tasks::get(tx, id.trim_start_matches("task://"))?;
    stored.filter(|it| it.deleted_at.is_none()).ok_or_else(|| {
        Error::new(Code::NotFound, format!("no task has the id {}", quote(id)))
            .with_hint("`task_list` shows them.")
    })
}
