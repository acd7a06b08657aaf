//! One answer from two: the team's server's, and this machine's about what it holds alone.
//! The server's is JSON from another process, so they are joined as JSON.

use std::cmp::Ordering;
use std::collections::VecDeque;

use moorline_memory::paging;
use moorline_store::Time;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::member::{Member, only_here, put_first};
use super::path::Request;
use crate::{Code, Effect, Join, List, Result};

/// How far a list has come on one side.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Side {
    cursor: Option<String>,
    /// How many items after the cursor have been given.
    given: usize,
}

impl Member<'_> {
    pub(super) fn on_both(&self, request: &Request, join: Join) -> Result<Value> {
        if request.dry_run {
            return self.forward(request);
        }
        if let Join::List(list) = join {
            return self.list(request, &list);
        }
        match self.forward(request) {
            Ok(mut result) => {
                add(&mut result, self.follow_server(request)?, join);
                Ok(result)
            }
            Err(refusal) if matches!(join, Join::Whole) => Err(refusal),
            Err(refusal) => {
                let here = self.call.run_here(request).ok().filter(has_counted);
                let mut result = here.ok_or_else(|| refusal.clone())?;
                let verb = if request.spec.effect == Effect::Erases { "erased" } else { "changed" };
                let warning = format!("Only what is on this machine was {verb}: {refusal}.");
                put_first(&mut result, "warnings", vec![warning]);
                Ok(result)
            }
        }
    }

    fn list(&self, request: &Request, list: &List) -> Result<Value> {
        let cursor = request.fields.get("cursor").and_then(Value::as_str);
        let read = |json: &str| serde_json::from_str::<[Side; 2]>(json).ok();
        let mut sides = match cursor.map(|cursor| paging::resume(cursor, read)) {
            None => Default::default(),
            Some(Ok(sides)) => sides,
            // The server's own: this machine had nothing to add.
            Some(Err(_)) => return self.forward(request),
        };
        let [theirs, ours] = sides.clone().map(|side| request.with_cursor(side.cursor));
        let (theirs, mut ours) = (self.forward(&theirs), self.call.run_here(&ours)?);
        if items(&ours, list).is_empty() {
            return theirs;
        }
        let theirs = match theirs {
            Ok(theirs) => theirs,
            Err(error) if matches!(error.code, Code::Unavailable | Code::Forbidden) => {
                put_first(&mut ours, "degraded", vec![only_here(&error)]);
                Value::Null
            }
            Err(error) => return Err(error),
        };
        let limit = request.bind()?.limit();
        Ok(join_lists([theirs, ours], &mut sides, list, limit))
    }
}

impl Request {
    fn with_cursor(&self, cursor: Option<String>) -> Self {
        let mut request = self.clone();
        request.fields.remove("cursor");
        request.fields.extend(cursor.map(|cursor| ("cursor".to_owned(), cursor.into())));
        request
    }
}

fn items<'v>(answer: &'v Value, list: &List) -> &'v [Value] {
    answer[list.key].as_array().map_or(&[], Vec::as_slice)
}

/// Takes items from both pages in order, until the limit or the end of a page that has a next.
fn join_lists(pages: [Value; 2], sides: &mut [Side; 2], list: &List, limit: usize) -> Value {
    let next = pages.each_ref().map(|page| page["next_cursor"].as_str().map(str::to_owned));
    let mut rest: [VecDeque<&Value>; 2] =
        [0, 1].map(|side| items(&pages[side], list).iter().skip(sides[side].given).collect());
    let (mut joined, mut leader) = (Vec::<Value>::new(), None);
    while (0..2).all(|side| !rest[side].is_empty() || next[side].is_none()) {
        let side = match (rest[0].front(), rest[1].front()) {
            (Some(theirs), Some(ours)) => usize::from(list.compare(ours, theirs).is_lt()),
            (theirs, _) => usize::from(theirs.is_none()),
        };
        let Some(&item) = rest[side].front() else { break };
        let is_twin = |other: &Value| list.id.iter().all(|key| other[key] == item[key]);
        match joined.iter().position(is_twin) {
            // Of two records with one id, the team's is the one that other tools reach.
            Some(twin) if side == 0 => joined[twin].clone_from(item),
            Some(_) => {}
            None if joined.len() == limit => break,
            None => joined.push(item.clone()),
        }
        // A namespace that both have holds the entries of both.
        if let [Some(theirs), Some(ours)] = rest.each_ref().map(VecDeque::front)
            && is_twin(theirs)
            && is_twin(ours)
            && let (Some(one), Some(other)) = (theirs["count"].as_u64(), ours["count"].as_u64())
            && let Some(last) = joined.last_mut()
        {
            last["count"] = one.saturating_add(other).into();
        }
        for (rest, side) in rest.iter_mut().zip(sides.iter_mut()) {
            if rest.front().is_some_and(|it| is_twin(it)) {
                rest.pop_front();
                side.given += 1;
            }
        }
        leader.get_or_insert(side);
    }
    let has_more = (0..2).any(|side| !rest[side].is_empty() || next[side].is_some());
    for (side, (page, next)) in sides.iter_mut().zip(pages.iter().zip(next)) {
        if next.is_some() && side.given >= items(page, list).len() {
            *side = Side { cursor: next, given: side.given - items(page, list).len() };
        }
    }

    // What an answer says of itself, such as its confidence, is that of its best item's side.
    let [theirs, ours] = pages;
    let (mut result, other) = if leader == Some(0) { (theirs, ours) } else { (ours, theirs) };
    let own = result["degraded"].as_array().cloned().unwrap_or_default();
    let others = other["degraded"].as_array().into_iter().flatten().filter(|it| !own.contains(it));
    put_first(
        &mut result,
        "degraded",
        others.filter_map(Value::as_str).map(String::from).collect(),
    );
    if let Some(result) = result.as_object_mut() {
        if let Some(count) = result.get_mut("count") {
            *count = joined.len().into();
        }
        if other["truncated"] == true && !list.is_paged {
            result.insert("truncated".to_owned(), true.into());
        }
        result.insert(list.key.to_owned(), joined.into());
        result.remove("next_cursor");
        if has_more && list.is_paged {
            let cursor = paging::cursor(&serde_json::json!(sides).to_string());
            result.insert("next_cursor".to_owned(), cursor.into());
        } else if list.is_paged {
            result.remove("truncated");
        }
    }
    result
}

impl List {
    fn compare(&self, one: &Value, other: &Value) -> Ordering {
        let by_key = |key: &&str| {
            let (key, is_descending) = key.strip_prefix('-').map_or((*key, false), |it| (it, true));
            let (one, other) = (&one[key], &other[key]);
            let order = match (Time::deserialize(one), Time::deserialize(other)) {
                (Ok(one), Ok(other)) if key.ends_with("_at") => one.cmp(&other),
                _ => (one.as_f64().unwrap_or(0.0).total_cmp(&other.as_f64().unwrap_or(0.0)))
                    .then(one.as_str().cmp(&other.as_str())),
            };
            if is_descending { order.reverse() } else { order }
        };
        self.order.iter().map(by_key).find(|it| it.is_ne()).unwrap_or(Ordering::Equal)
    }
}

/// Adds up counts and joins lists. A flag holds if it does on either side, or for the whole, on both.
fn add(total: &mut Value, part: Value, join: Join) {
    match (total, part) {
        (Value::Object(total), Value::Object(part)) => {
            for (key, value) in part {
                match total.get_mut(&key) {
                    // The caller's own words, which both sides give back.
                    Some(_) if key == "compliance" => {}
                    Some(own) => add(own, value, join),
                    None => drop(total.insert(key, value)),
                }
            }
        }
        (Value::Array(total), Value::Array(part)) => total.extend(part),
        (Value::Number(total), Value::Number(part)) => {
            *total = total.as_u64().unwrap_or(0).saturating_add(part.as_u64().unwrap_or(0)).into();
        }
        (Value::Bool(total), Value::Bool(part)) if matches!(join, Join::Whole) => *total &= part,
        (Value::Bool(total), Value::Bool(part)) => *total |= part,
        _ => {}
    }
}

fn has_counted(answer: &Value) -> bool {
    let mut values = answer.as_object().into_iter().flat_map(|answer| answer.values());
    values.any(|value| *value == true || value.as_u64().is_some_and(|count| count > 0))
}
