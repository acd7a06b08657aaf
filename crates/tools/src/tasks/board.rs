//! The `task_*` tools.

use moorline_memory::namespaces::{Metadata, Writes};
use moorline_memory::notes::shorten;
use moorline_memory::tasks::{State, Task, TaskFilter, move_to, new_task};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::{Count, Name, Phrase, Title};
use crate::results::Success;
use crate::{Call, Error, Result, RunsOn, Spec, Tool};

const DESCRIPTION_CHARS_IN_A_LIST: usize = 300;

#[derive(Serialize)]
pub(crate) struct One {
    status: Success,
    task: Task,
}

#[derive(Serialize)]
pub(super) struct Many {
    status: Success,
    /// The root of a tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<Task>,
    tasks: Vec<Listed>,
    count: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    task: Task,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<u32>,
}

/// The project's id and the times of writes mean nothing to a caller.
fn shown(task: Task) -> Task {
    Task { project: String::new(), writes: Writes::default(), ..task }
}

impl From<Task> for One {
    fn from(task: Task) -> Self {
        Self { status: Success::Ok, task: shown(task) }
    }
}

impl Many {
    fn new(tasks: impl Iterator<Item = (Task, Option<u32>)>, truncated: bool) -> Self {
        let listed = |(mut task, depth): (Task, _)| {
            shorten(&mut task.description, DESCRIPTION_CHARS_IN_A_LIST);
            Listed { task: shown(task), depth }
        };
        let tasks: Vec<Listed> = tasks.map(listed).collect();
        Self {
            status: Success::Ok,
            task: None,
            count: tasks.len(),
            tasks,
            truncated,
            next_cursor: None,
        }
    }
}

/// Add a task for this project's agents. It starts pending, and shows in recent_context until it
/// is finished.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TaskCreate {
    /// One line
    title: Title,
    /// Your name
    created_by: Name,
    /// What is to be done
    description: Option<String>,
    /// The agent it is meant for; default any
    owner_agent: Option<Name>,
    /// The task it is part of
    parent_task_id: Option<Name>,
    /// Anything else to keep
    #[serde(default)]
    metadata: Metadata,
}

impl Tool for TaskCreate {
    const SPEC: Spec =
        Spec::writes("task_create").runs_on(RunsOn::ServerElseMachine).not_idempotent();
    type Output = One;

    fn run(self, call: &Call) -> Result<One> {
        let task = Task {
            description: self.description.unwrap_or_default(),
            owner_agent: self.owner_agent.map(String::from),
            parent_task_id: self.parent_task_id.map(String::from),
            metadata: self.metadata,
            ..new_task(self.title.into(), self.created_by.into())
        };
        Ok(call.memory()?.tasks().create(task)?.into())
    }
}

/// Read one task in full. For its subtasks use task_tree.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TaskGet {
    /// Which task
    task_id: Name,
}

impl Tool for TaskGet {
    const SPEC: Spec = Spec::reads("task_get").runs_on(RunsOn::ServerElseMachine);
    type Output = One;

    fn run(self, call: &Call) -> Result<One> {
        Ok(call.memory()?.tasks().get(&self.task_id)?.into())
    }
}

/// List this project's tasks, newest first, finished ones included. task_get gives a long
/// description whole.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TaskList {
    /// Only this agent's
    owner_agent: Option<Name>,
    /// Any of these states
    #[serde(default)]
    state: Vec<State>,
    /// Only this task's subtasks
    parent_task_id: Option<Name>,
    /// Up to 500
    #[serde(default)]
    limit: Count<50, 500>,
    /// The last page's next_cursor
    cursor: Option<Phrase>,
    /// Not needed: results are always records
    #[serde(rename = "as_records")]
    #[schemars(extend("x-unlisted" = true))]
    _as_records: Option<bool>,
}

impl Tool for TaskList {
    const SPEC: Spec =
        Spec::reads("task_list").runs_on(RunsOn::pages("tasks", &["id"], &["-created_at"]));
    type Output = Many;

    fn limit(&self) -> usize {
        self.limit.0
    }

    fn run(self, call: &Call) -> Result<Many> {
        let (owner, parent) =
            (self.owner_agent.map(String::from), self.parent_task_id.map(String::from));
        let listing = TaskFilter { states: self.state, owner, parent };
        let page = call.memory()?.tasks().list(&listing, (self.limit.0, self.cursor.as_deref()))?;
        let tasks = page.items.into_iter().map(|task| (task, None));
        let many = Many::new(tasks, page.next_cursor.is_some());
        Ok(Many { next_cursor: page.next_cursor, ..many })
    }
}

/// Change a task's state or text. pending goes to in_progress, blocked or cancelled; in_progress
/// to blocked, completed, failed or cancelled; blocked to in_progress or cancelled. The rest are
/// final.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TaskUpdate {
    /// Which task
    task_id: Name,
    /// New state
    state: Option<State>,
    /// New title
    title: Option<Title>,
    /// New description
    description: Option<String>,
    /// Replaces its metadata
    metadata: Option<Metadata>,
    /// Your name
    actor: Option<Name>,
}

impl Tool for TaskUpdate {
    const SPEC: Spec = Spec::writes("task_update").runs_on(RunsOn::ServerElseMachine);
    type Output = One;

    fn check(&self, _: &Call) -> Result<()> {
        match self {
            Self { state: None, title: None, description: None, metadata: None, .. } => {
                Err(Error::invalid(
                    "nothing to change: give `state`, `title`, `description` or `metadata`",
                ))
            }
            _ => Ok(()),
        }
    }

    fn run(self, call: &Call) -> Result<One> {
        let changed = call.memory()?.tasks().change(&self.task_id, |task| {
            task.title = self.title.map_or_else(|| task.title.clone(), String::from);
            task.description = self.description.unwrap_or_else(|| task.description.clone());
            task.metadata = self.metadata.unwrap_or_else(|| task.metadata.clone());
            task.updated_by = self.actor.map(String::from).or_else(|| call.caller.author.clone());
            move_to(task, self.state.unwrap_or(task.state))
        });
        Ok(changed?.into())
    }
}

#[derive(Deserialize, JsonSchema)]
struct Ownership {
    /// Which task
    task_id: Name,
    /// The agent that gets it
    owner_agent: Name,
}

/// Give a task to an agent and set it in_progress, whoever has it now. To take a free one safely
/// use task_claim.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TaskAssign {
    #[serde(flatten)]
    new: Ownership,
}

impl Tool for TaskAssign {
    const SPEC: Spec = Spec::writes("task_assign").runs_on(RunsOn::ServerElseMachine);
    type Output = One;

    fn run(self, call: &Call) -> Result<One> {
        Ok(call.memory()?.tasks().give(&self.new.task_id, &self.new.owner_agent, true)?.into())
    }
}

/// Take a task that has no owner, and set it in_progress. Of several agents that try, exactly one
/// gets it and the others `conflict`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TaskClaim {
    #[serde(flatten)]
    new: Ownership,
}

impl Tool for TaskClaim {
    const SPEC: Spec = Spec::writes("task_claim").runs_on(RunsOn::ServerElseMachine);
    type Output = One;

    fn run(self, call: &Call) -> Result<One> {
        Ok(call.memory()?.tasks().give(&self.new.task_id, &self.new.owner_agent, false)?.into())
    }
}

/// A task and its subtasks, each after its parent and with its depth.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TaskTree {
    /// The task at the top
    root_task_id: Name,
    /// Levels below it; default 3
    max_depth: Option<u32>,
}

impl Tool for TaskTree {
    const SPEC: Spec = Spec::reads("task_tree").runs_on(RunsOn::ServerElseMachine);
    type Output = Many;

    fn run(self, call: &Call) -> Result<Many> {
        let (tree, more) =
            call.memory()?.tasks().tree(&self.root_task_id, self.max_depth.unwrap_or(3))?;
        let task = tree.first().map(|(root, _)| shown(root.clone()));
        Ok(Many {
            task,
            ..Many::new(tree.into_iter().map(|(task, depth)| (task, Some(depth))), more)
        })
    }
}
