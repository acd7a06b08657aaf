//! The search for a member's declaration: in a type, its extensions and then its supertypes.

use moorline_syntax::{Binding, ScopeId, Space, SymbolKind};

use super::names::{END, reaching, together};
use super::{Evaluator, Found, Function, Source, Substitution, Value};

/// A member that is sought.
#[derive(Clone, Copy)]
pub(super) struct Sought<'a, 'r> {
    pub(super) name: &'a str,
    pub(super) space: Space,
    /// What `this` is inside the member.
    pub(super) receiver: &'r Value<'a>,
    /// It is taken from the class and not from an instance.
    pub(super) of_class: bool,
}

impl<'a> Evaluator<'a, '_> {
    pub(super) fn in_hierarchy(
        &mut self,
        instance: &Value<'a>,
        sought: Sought<'a, '_>,
    ) -> Option<Found<'a>> {
        let own = self.in_holders(instance, sought);
        if own.as_ref().is_some_and(|found| !self.may_be_overloaded(found)) {
            return own;
        }
        self.inherited(instance, sought, own)
    }

    fn may_be_overloaded(&self, found: &Found<'a>) -> bool {
        self.dialect.overloads
            && found.declared.is_some_and(|declared| declared.symbol().kind == SymbolKind::Function)
    }

    /// The nearest inherited member, or `found` with the overloads that it inherits.
    pub(super) fn inherited(
        &mut self,
        instance: &Value<'a>,
        sought: Sought<'a, '_>,
        mut found: Option<Found<'a>>,
    ) -> Option<Found<'a>> {
        for ancestor in self.ancestors(instance).iter() {
            let more = match &ancestor.instance {
                Value::Object(source, scope, substitution) => {
                    self.in_object(*source, *scope, substitution, sought)
                }
                Value::Instance(..) => self.in_holders(&ancestor.instance, sought),
                _ => None,
            };
            let Some(more) = more else { continue };
            let is_final = !self.may_be_overloaded(&more);
            found = Some(if let Some(nearer) = found {
                self.with_inherited_overloads(nearer, &more.value)
            } else {
                self.trail.extend_from_slice(&ancestor.steps);
                more
            });
            if is_final {
                break;
            }
        }
        found
    }

    fn with_inherited_overloads(&mut self, nearer: Found<'a>, inherited: &Value<'a>) -> Found<'a> {
        let (Value::Functions(own), Value::Functions(inherited)) = (&nearer.value, inherited)
        else {
            return nearer;
        };
        let mut all = own.to_vec();
        for function in inherited.iter() {
            if !own.iter().any(|own| self.same_parameters(own, function)) {
                all.push(function.clone());
            }
        }
        Found { value: Value::Functions(all.into()), ..nearer }
    }

    fn in_holders(&mut self, instance: &Value<'a>, sought: Sought<'a, '_>) -> Option<Found<'a>> {
        let mut holders = self.holders(instance);
        holders.retain(|holder| {
            !member_bindings(self.view, holder.source, holder.scope, sought).is_empty()
        });
        if holders.iter().any(|holder| !holder.is_for_trait) {
            holders.retain(|holder| !holder.is_for_trait);
        }
        let mut each: Vec<_> = holders
            .into_iter()
            .filter_map(|holder| {
                self.in_scope(holder.source, holder.scope, holder.substitution, sought)
            })
            .collect();
        if each.len() > 1 { Some(together(each)) } else { each.pop() }
    }

    pub(super) fn in_object(
        &mut self,
        source: Source<'a>,
        scope: ScopeId,
        substitution: &Substitution<'a>,
        sought: Sought<'a, '_>,
    ) -> Option<Found<'a>> {
        self.in_scope(source, scope, substitution.clone(), sought).or_else(|| {
            let spread = self.exported_by(source, scope, sought.name, sought.space)?;
            Some(Found { value: spread.value.substitute(substitution), ..spread })
        })
    }

    fn in_scope(
        &mut self,
        source: Source<'a>,
        scope: ScopeId,
        mut substitution: Substitution<'a>,
        sought: Sought<'a, '_>,
    ) -> Option<Found<'a>> {
        let mut bindings = member_bindings(self.view, source, scope, sought);
        if bindings.is_empty() {
            return None;
        }
        // A class and its instances may each have a member of this name.
        let is_on_side = |binding: &&Binding| {
            binding.symbol.is_none_or(|id| source.record[id].is_static == sought.of_class)
        };
        if !self.dialect.overloads && bindings.iter().any(is_on_side) {
            bindings.retain(is_on_side);
        }
        let Found { value, declared } = self.bound(source, &bindings, sought.space);
        substitution.this.get_or_insert_with(|| sought.receiver.clone());
        let value = match value.substitute(&substitution) {
            Value::Functions(getters)
                if declared.is_some_and(|it| it.symbol().kind == SymbolKind::Property) =>
            {
                getters.first().map(|getter| self.returned(getter)).unwrap_or_default()
            }
            Value::Functions(functions) if sought.of_class => {
                let unbound = |function: &Function<'a>| {
                    let is_unbound =
                        function.declared().is_some_and(|declared| !declared.symbol().is_static);
                    Function { is_unbound, ..function.clone() }
                };
                Value::Functions(functions.iter().map(unbound).collect())
            }
            value => value,
        };
        Some(Found { value, declared })
    }
}

/// The bindings of a member. One that declares a type settles it.
fn member_bindings<'a>(
    view: &crate::view::View<'a>,
    source: Source<'a>,
    scope: ScopeId,
    sought: Sought<'a, '_>,
) -> Vec<&'a Binding> {
    view.note_name(source.id, sought.name);
    let all = source.record.bindings_of(scope, sought.name);
    if all.is_empty() {
        return Vec::new();
    }
    if let Some(typed) =
        all.iter().find(|binding| binding.ty.is_known() && binding.space.meets(sought.space))
    {
        return vec![typed];
    }
    reaching(all, END, END, sought.space)
}
