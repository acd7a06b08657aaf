//! The methods that Lombok writes. Each stands for its field, so that calling one reads or writes it.

use rustc_hash::FxHashSet;

use super::annotations::annotated;
use super::{Walker, has_modifier};
use crate::parse::Node;
use crate::record::{Binding, Expr, ExprId, ScopeKind, Space};

impl Walker<'_> {
    /// Called in the scope of the class's members, once they are bound.
    pub(super) fn lombok_methods(&mut self, class: Node<'_>) {
        let members = || class.items("body");
        let written: FxHashSet<_> = members().map(|member| member.field_text("name")).collect();
        let subject = self.out.subject();
        let mut fields = Vec::new();
        for field in members().filter(|&field| !has_modifier(field, "static")) {
            for name in field.fields("declarator").map(|declarator| declarator.field_text("name")) {
                let bound = self.out.bound_in(self.out.scope, name);
                let Some(binding) = bound.filter(|binding| binding.space == Space::VALUE) else {
                    continue;
                };
                let getter = if field.field_text("type") == "boolean" { "is" } else { "get" };
                let accessors: [(_, &[&str], _); 3] = [
                    (getter, &["Getter", "Data", "Value"], binding.ty),
                    ("set", &["Setter", "Data"], subject),
                    ("with", &["With"], subject),
                ];
                for (verb, marks, returns) in accessors {
                    if annotated(class, marks).or(annotated(field, &marks[..1])).is_some() {
                        let accessor = accessor_name(verb, name);
                        if !written.contains(accessor.as_str()) {
                            self.implicit_method(&accessor, returns, binding.symbol);
                        }
                    }
                }
                fields.push((name, binding));
            }
        }
        if annotated(class, &["Builder", "SuperBuilder"]).is_some() {
            self.builder(subject, &fields);
        }
    }

    fn builder(&mut self, built: ExprId, fields: &[(&str, Binding)]) {
        let scope = self.out.open_scope(ScopeKind::Members);
        let builder = self.out.expr(Expr::Object(scope));
        for (name, field) in fields {
            self.implicit_method(name, builder, field.symbol);
        }
        self.implicit_method("build", built, None);
        self.out.close_scope();
        self.implicit_method("builder", builder, None);
        self.implicit_method("toBuilder", builder, None);
    }
}

fn accessor_name(verb: &str, field: &str) -> String {
    let mut letters = field.chars();
    let capital = letters.next().into_iter().flat_map(char::to_uppercase);
    verb.chars().chain(capital).chain(letters).collect()
}
