//! All of an app's code as one flat list of nodes, with each name tied to its declaration.
//!
//! oxc_semantic has such a list too, but of one program. Here scripts and handlers share their top
//! level, as they do in a page, and code in strings is added while the list is read. Its walk
//! also recurses without bound, which thousands of strings joined by `+` would turn into a crash.

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::Range;

use ember_text::Text;
use indexmap::IndexSet;
use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;
use oxc_syntax::reference::ReferenceId;
use oxc_syntax::scope::{ScopeFlags, ScopeId};

use crate::lines::Lines;
use crate::script::{Failure, Form, Parsed, parse};

/// Chains such as `a.b().c()` are a loop to the parser, but recursion to a visitor.
const MAX_DEPTH: usize = 1000;
const GLOBAL: usize = 0;

/// The code of one app.
pub struct Tree<'a> {
    /// Each node stands after its parent.
    pub nodes: Vec<Node<'a>>,
    /// The pieces of code that the nodes come from.
    pub units: Vec<Unit<'a>>,
    pub(super) bindings: Vec<Binding<'a>>,
    scopes: Vec<Scope>,
    names: HashMap<(usize, &'a str), usize>,
    /// How many nodes have had their names resolved.
    linked: usize,
    /// How much work has gone into following values.
    pub(super) effort: Cell<usize>,
}

/// A node of oxc's tree, with its place.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// The node itself.
    pub kind: AstKind<'a>,
    /// The same node, if it stands where any expression could.
    pub expression: Option<&'a Expression<'a>>,
    parent: Option<usize>,
    pub(super) unit: usize,
    scope: usize,
}

/// A script, a handler, or code in a string.
pub struct Unit<'a> {
    /// How it is valid.
    pub form: Form,
    /// It starts with `'use strict'`.
    pub strict: bool,
    /// What to take from a span to get an offset in its code.
    pub shift: usize,
    lines: Lines,
    /// Which of the tree's nodes are its.
    pub nodes: Range<usize>,
    /// How many strings it lies inside.
    pub quoted: u8,
    /// Its top-level `let`, `const` and `class` names.
    pub lexical: IndexSet<&'a str>,
    /// Its top-level `var` and `function` names.
    pub hoisted: IndexSet<&'a str>,
}

#[derive(Default)]
pub(crate) struct Binding<'a> {
    /// What is assigned or passed to it.
    pub values: Vec<Value<'a>>,
    /// It also changes in ways that `values` does not show.
    pub opaque: bool,
    /// The parameters of the function that it declares.
    pub parameters: Option<&'a FormalParameters<'a>>,
    /// A unit that does not declare it uses it.
    pub borrowed: bool,
}

/// An expression, or the part of it that destructuring reaches by `keys`.
#[derive(Clone)]
pub(crate) struct Value<'a> {
    pub expression: &'a Expression<'a>,
    pub keys: Vec<&'a str>,
}

struct Scope {
    parent: usize,
    /// Where a `var` in it is declared.
    function: usize,
}

impl<'a> Tree<'a> {
    pub(super) fn new() -> Self {
        Self {
            nodes: Vec::new(),
            units: Vec::new(),
            bindings: Vec::new(),
            scopes: vec![Scope {
                parent: GLOBAL,
                function: GLOBAL,
            }],
            names: HashMap::new(),
            linked: 0,
            effort: Cell::new(0),
        }
    }

    /// The tree of the body of an async function, or else why it has none and at which offset.
    pub fn of_function_body(arena: &'a Allocator, code: &str) -> Result<Self, (Text, usize)> {
        let mut tree = Self::new();
        parse(arena, code, &[Form::Async])
            .and_then(|parsed| tree.add(&parsed, Lines::new(code, 1), 0))
            .map_err(|failure| (failure.message, failure.offset))?;
        tree.resolve_names();
        Ok(tree)
    }

    /// Adds a unit and returns its index.
    pub(super) fn add(
        &mut self,
        parsed: &Parsed<'a>,
        lines: Lines,
        quoted: u8,
    ) -> Result<usize, Failure> {
        let (first, unit) = (self.nodes.len(), self.units.len());
        self.units.push(Unit {
            form: parsed.form,
            strict: parsed.strict,
            shift: parsed.shift,
            lines,
            nodes: first..first,
            quoted,
            lexical: IndexSet::new(),
            hoisted: IndexSet::new(),
        });
        let mut builder = Builder {
            tree: self,
            open: None,
            scope: GLOBAL,
            depth: 0,
            too_deep: None,
            next: None,
        };
        if quoted > 0 || matches!(parsed.form, Form::Module | Form::Handler) {
            builder.enter_scope(ScopeFlags::Function, &Cell::new(None));
        }
        for statement in parsed.body {
            builder.visit_statement(statement);
        }
        if let Some(at) = builder.too_deep {
            self.nodes.truncate(first);
            return Err(Failure::too_deep(
                (at as usize).saturating_sub(parsed.shift),
            ));
        }
        self.units[unit].nodes.end = self.nodes.len();
        Ok(unit)
    }

    /// Resolves the names of the units added since the last call, and returns their nodes.
    pub(super) fn resolve_names(&mut self) -> Range<usize> {
        let fresh = std::mem::replace(&mut self.linked, self.nodes.len())..self.nodes.len();
        for node in &self.nodes[fresh.clone()] {
            let AstKind::IdentifierReference(reference) = node.kind else {
                continue;
            };
            let name = reference.name.as_str();
            let mut scope = node.scope;
            while scope != GLOBAL && !self.names.contains_key(&(scope, name)) {
                scope = self.scopes[scope].parent;
            }
            let Some(&binding) = self.names.get(&(scope, name)) else {
                continue;
            };
            reference
                .reference_id
                .set(Some(ReferenceId::from_usize(binding)));
            let unit = &self.units[node.unit];
            self.bindings[binding].borrowed |=
                scope == GLOBAL && !unit.lexical.contains(name) && !unit.hoisted.contains(name);
        }
        fresh
    }

    /// The index of the binding that `reference` names. `None` is a global of the page's.
    pub fn binding_of(reference: &IdentifierReference) -> Option<usize> {
        reference.reference_id.get().map(|id| id.index())
    }

    /// Whether a unit that does not declare this top-level name uses it.
    pub fn is_borrowed(&self, name: &'a str) -> bool {
        self.names
            .get(&(GLOBAL, name))
            .is_some_and(|&binding| self.bindings[binding].borrowed)
    }

    /// Whether a node is a name that its own script or handler declares.
    pub fn is_declared_in_unit(&self, node: &Node<'a>) -> bool {
        let AstKind::IdentifierReference(reference) = node.kind else {
            return false;
        };
        let (name, unit) = (reference.name.as_str(), &self.units[node.unit]);
        Self::binding_of(reference).is_some_and(|binding| {
            self.names.get(&(GLOBAL, name)) != Some(&binding)
                || unit.lexical.contains(name)
                || unit.hoisted.contains(name)
        })
    }

    /// `None` for a top-level statement.
    pub fn parent(&self, node: &Node<'a>) -> Option<&Node<'a>> {
        Some(&self.nodes[node.parent?])
    }

    /// The piece of code that a node is in.
    pub fn unit_of(&self, node: &Node<'a>) -> &Unit<'a> {
        &self.units[node.unit]
    }

    /// The first and last source line of a node.
    pub(super) fn lines(&self, node: &Node<'a>) -> (usize, usize) {
        let (unit, span) = (&self.units[node.unit], node.kind.span());
        let line = |at: u32| unit.lines.at((at as usize).saturating_sub(unit.shift));
        (line(span.start), line(span.end))
    }
}

struct Builder<'t, 'a> {
    tree: &'t mut Tree<'a>,
    open: Option<usize>,
    scope: usize,
    depth: usize,
    too_deep: Option<u32>,
    /// The expression whose node is entered next.
    next: Option<&'a Expression<'a>>,
}

impl<'a> Builder<'_, 'a> {
    fn declare(&mut self, identifier: &BindingIdentifier<'a>) {
        let tree = &mut *self.tree;
        let ancestors = std::iter::successors(self.open, |&index| tree.nodes[index].parent);
        let owner = ancestors.map(|index| tree.nodes[index]).find(|node| {
            use AstKind::*;
            matches!(
                node.kind,
                VariableDeclaration(_)
                    | Function(_)
                    | Class(_)
                    | FormalParameters(_)
                    | CatchParameter(_)
            )
        });
        let hoisted_from = |node: &Node| tree.scopes[node.scope].function;
        let (scope, hoisted, parameters) = match owner.map(|node| (node.kind, node)) {
            Some((AstKind::VariableDeclaration(list), node)) if list.kind.is_var() => {
                (hoisted_from(&node), true, None)
            }
            Some((AstKind::Function(function), node)) if function.is_declaration() => {
                (hoisted_from(&node), true, Some(&*function.params))
            }
            Some((AstKind::Class(class), _)) if class.is_expression() => return,
            _ => (self.scope, false, None),
        };
        let name = identifier.name.as_str();
        let binding = *tree
            .names
            .entry((scope, name))
            .or_insert(tree.bindings.len());
        if binding == tree.bindings.len() {
            tree.bindings.push(Binding::default());
        }
        identifier
            .symbol_id
            .set(Some(oxc_syntax::symbol::SymbolId::from_usize(binding)));
        tree.bindings[binding].parameters = parameters.or(tree.bindings[binding].parameters);
        if let (GLOBAL, Some(unit)) = (scope, tree.units.last_mut()) {
            if hoisted {
                &mut unit.hoisted
            } else {
                &mut unit.lexical
            }
            .insert(name);
        }
    }

    fn descend(&mut self, at: u32, visit: impl FnOnce(&mut Self)) {
        if self.depth == MAX_DEPTH {
            self.too_deep.get_or_insert(at);
            return;
        }
        self.depth += 1;
        visit(self);
        self.depth -= 1;
    }
}

impl<'a> Visit<'a> for Builder<'_, 'a> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        let (unit, expression) = (self.tree.units.len() - 1, self.next.take());
        let parent = self.open.replace(self.tree.nodes.len());
        self.tree.nodes.push(Node {
            kind,
            expression,
            parent,
            unit,
            scope: self.scope,
        });
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        self.open = self.open.and_then(|index| self.tree.nodes[index].parent);
    }

    fn enter_scope(&mut self, flags: ScopeFlags, _: &Cell<Option<ScopeId>>) {
        let scopes = &mut self.tree.scopes;
        let parent = std::mem::replace(&mut self.scope, scopes.len());
        let function = if flags.is_var() {
            self.scope
        } else {
            scopes[parent].function
        };
        scopes.push(Scope { parent, function });
    }

    fn leave_scope(&mut self) {
        self.scope = self.tree.scopes[self.scope].parent;
    }

    fn visit_binding_identifier(&mut self, identifier: &BindingIdentifier<'a>) {
        self.declare(identifier);
    }

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        self.descend(statement.span().start, |this| {
            walk::walk_statement(this, statement)
        });
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        self.descend(expression.span().start, |this| {
            this.next = Some(this.alloc(expression));
            walk::walk_expression(this, expression);
            this.next = None;
        });
    }

    /// A loop, because markup is often thousands of strings joined by `+`.
    fn visit_binary_expression(&mut self, outermost: &BinaryExpression<'a>) {
        let mut chain = Vec::new();
        let mut binary = self.alloc(outermost);
        loop {
            self.enter_node(AstKind::BinaryExpression(binary));
            chain.push(binary);
            let Expression::BinaryExpression(left) = &binary.left else {
                break;
            };
            (binary, self.next) = (left, Some(&binary.left));
        }
        self.visit_expression(&binary.left);
        for binary in chain.into_iter().rev() {
            self.visit_expression(&binary.right);
            self.leave_node(AstKind::BinaryExpression(binary));
        }
    }
}
