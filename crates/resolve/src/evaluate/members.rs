//! What `object.name` means for each kind of object.

use std::rc::Rc;

use moorline_syntax::{ScopeId, Space};

use super::member_search::Sought;
use super::{Evaluator, Found, Outside, Source, Value};

/// How many wrappers, such as `Arc<Box<T>>`, are looked through.
const MAX_DEREFS: usize = 4;

impl<'a> Evaluator<'a, '_> {
    /// `object.name`; `None` if the object is known to have no such member.
    pub(crate) fn member(
        &mut self,
        object: &Value<'a>,
        name: &'a str,
        space: Space,
    ) -> Option<Found<'a>> {
        match object {
            Value::Union(alternatives) => {
                let each: Vec<_> =
                    alternatives.iter().filter_map(|one| self.member(one, name, space)).collect();
                let declared = each.first()?.declared;
                if each.len() < alternatives.len()
                    || each.iter().any(|found| found.declared != declared)
                {
                    self.guess();
                }
                Some(Found {
                    value: Value::union(each.into_iter().map(|found| found.value)),
                    declared,
                })
            }
            Value::Module(module) => self.module_member(module, name, space),
            Value::Config(key) => Some(super::config::child(*key, name)),
            Value::Class(_) | Value::Alias(_) => {
                let instance = self.open_instance(object);
                self.member_of(
                    &instance,
                    Sought { name, space, receiver: &instance, of_class: true },
                )
            }
            Value::Super(instance) => {
                let receiver = Value::This(instance.clone());
                let sought = Sought { name, space, receiver: &receiver, of_class: false };
                let inherited = self.inherited(instance, sought, None);
                inherited
                    .or_else(|| self.beyond(instance, name))
                    .or_else(|| Some(Value::outside(name).into()))
            }
            _ => {
                let found = self
                    .member_of(object, Sought { name, space, receiver: object, of_class: false });
                let is_undeclared =
                    space == Space::METHOD && found.as_ref().is_none_or(|it| it.declared.is_none());
                is_undeclared.then(|| self.blanket_member(object, name)).flatten().or(found)
            }
        }
    }

    /// An instance of `class`, with its own parameters for type arguments that are still to be inferred.
    pub(super) fn open_instance(&mut self, class: &Value<'a>) -> Value<'a> {
        match self.instantiate(class) {
            Value::Instance(class, arguments) if arguments.is_empty() => {
                self.generic_instance(class)
            }
            instance => instance,
        }
    }

    fn member_of(&mut self, holder: &Value<'a>, sought: Sought<'a, '_>) -> Option<Found<'a>> {
        let Sought { name, space, .. } = sought;
        match holder {
            Value::Unknown | Value::Null => Some(Found::default()),
            Value::Functions(_)
                if self.dialect.script_objects && matches!(name, "call" | "apply") =>
            {
                self.guess();
                Some(holder.clone().into())
            }
            Value::Functions(_) => Some(Value::outside("function").into()),
            Value::Object(source, scope, substitution) => {
                self.in_object(*source, *scope, substitution, sought)
            }
            Value::Outside(outside) => {
                let added = self.in_hierarchy(holder, sought);
                // The type's own method of that name, which we cannot see, would win.
                if added.is_some() {
                    self.guess();
                }
                added.or_else(|| Some(self.outside_member(outside, name, space)))
            }
            Value::All(parts) => {
                let mut outside = None;
                for part in parts.iter() {
                    match self.member_of(part, sought) {
                        Some(found)
                            if found.declared.is_none()
                                && matches!(found.value, Value::Outside(_)) =>
                        {
                            outside.get_or_insert(found);
                        }
                        Some(found) => return Some(found),
                        None => {}
                    }
                }
                outside
            }
            Value::Instance(..) => self.in_instance(holder, sought),
            Value::Text(_) | Value::Tuple(_) | Value::Variable(_) | Value::This(_) => {
                let instance = self.as_instance(holder);
                self.nested(|evaluator| evaluator.member_of(&instance, sought))
            }
            _ => self.nested(|evaluator| evaluator.member(holder, name, space)),
        }
    }

    fn outside_member(&mut self, outside: &Outside<'a>, name: &'a str, space: Space) -> Found<'a> {
        if name == "default" && self.dialect.script_objects {
            return Value::Outside(outside.clone()).into();
        }
        let is_standard = !outside.path.contains('(') && self.rules.is_standard(&outside.path);
        let modelled = is_standard.then(|| self.in_prelude(name, space)).flatten();
        modelled.unwrap_or_else(|| Value::Outside(outside.extended(".", name)).into())
    }

    fn in_instance(&mut self, instance: &Value<'a>, sought: Sought<'a, '_>) -> Option<Found<'a>> {
        if let Some(found) = self.in_hierarchy(instance, sought) {
            return Some(found);
        }
        let mut inner = instance.clone();
        for _ in 0..if sought.of_class { 0 } else { MAX_DEREFS } {
            let Some(target) = self.dereferenced(&inner) else { break };
            let sought = Sought { receiver: &target, ..sought };
            if target.class().is_none() {
                return self.member_beyond_wrapper(&target, sought);
            }
            let found = self.in_hierarchy(target.plain(), sought);
            if found.is_some() {
                return found;
            }
            inner = target.plain().clone();
        }
        self.beyond(&inner, sought.name).or_else(|| self.beyond(instance, sought.name))
    }

    /// A member of a wrapped value that is no plain instance. A bound may lead back to the wrapper, so once only.
    fn member_beyond_wrapper(
        &mut self,
        target: &Value<'a>,
        sought: Sought<'a, '_>,
    ) -> Option<Found<'a>> {
        if std::mem::replace(&mut self.is_unwrapping, true) {
            return None;
        }
        let found = self.member_of(target, sought);
        self.is_unwrapping = false;
        found
    }

    /// What a smart pointer points to.
    pub(super) fn dereferenced(&mut self, instance: &Value<'a>) -> Option<Value<'a>> {
        let name = Some(self.dialect.deref_member).filter(|name| !name.is_empty())?;
        let Value::Functions(functions) = self.own_member(instance, name)?.value else {
            return None;
        };
        Some(self.returned(functions.first()?))
    }

    /// A member that the project or the prelude declares for an instance or its supertypes.
    pub(crate) fn own_member(&mut self, instance: &Value<'a>, name: &'a str) -> Option<Found<'a>> {
        self.in_hierarchy(
            instance.plain(),
            Sought { name, space: Space::ANY, receiver: instance, of_class: false },
        )
    }

    /// Whether an instance's type, or one of its supertypes, is not the project's.
    pub(crate) fn has_outside_side(&mut self, instance: &Value<'a>) -> bool {
        instance.is_unknown() || self.aside(|evaluator| evaluator.beyond(instance, "")).is_some()
    }

    /// A member that the project does not declare, if the instance has a side that we cannot see.
    pub(super) fn beyond(&mut self, instance: &Value<'a>, name: &str) -> Option<Found<'a>> {
        let ancestors = self.ancestors(instance);
        let mut sides =
            std::iter::once(instance).chain(ancestors.iter().map(|ancestor| &ancestor.instance));
        let path = sides.find_map(|side| match side {
            Value::Outside(outside) => Some(outside.extended(".", name)),
            Value::Instance(class, _) if class.source.is_prelude() => Some(Outside {
                path: [&class.symbol().name, "().", name].into_iter().collect(),
                is_result: false,
                file: None,
            }),
            _ => None,
        });
        path.map(|path| Value::Outside(path).into())
    }

    /// A bare name inside a class, in a language where it may mean a member.
    pub(super) fn implicit_member(
        &mut self,
        source: Source<'a>,
        scope: ScopeId,
        name: &'a str,
        space: Space,
    ) -> Option<Found<'a>> {
        let instance = self.instance(source, source.record[scope].subject);
        let receiver = Value::This(Rc::new(instance.clone()));
        let found = self
            .in_hierarchy(&instance, Sought { name, space, receiver: &receiver, of_class: false });
        // An outside supertype may have the method, and would hide that of a class further out.
        let is_outside = |ancestor: &super::hierarchy::Ancestor<'a>| {
            matches!(ancestor.instance, Value::Outside(_))
        };
        if found.is_none()
            && space == Space::METHOD
            && self.ancestors(&instance).iter().any(is_outside)
        {
            self.guess();
        }
        found
    }
}
