//! Reads a document as a browser would, with html5ever's tree builder, oxc and cssparser, and
//! without any of Ember's own code.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::{StrTendril, TendrilSink};
use html5ever::{Attribute, QualName, ns, parse_document};
use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{AssignmentExpression, Expression};
use oxc_ast_visit::{Visit, walk};
use oxc_span::SourceType;
use percent_encoding::percent_decode_str;

/// What a document is made of.
#[derive(Debug, Default)]
pub struct Reading {
    /// Its elements, attributes' names, syntax nodes, identifiers and CSS rules, in order.
    pub code: Vec<String>,
    /// Its texts, attributes' values and strings.
    pub data: Vec<String>,
}

impl Reading {
    pub fn of(html: &str) -> Self {
        let mut reading = Self::default();
        reading.markup(html);
        reading
    }

    fn markup(&mut self, html: &str) {
        for element in parse_document(Elements::default(), Default::default()).one(html) {
            let name = &*element.name.local;
            self.code.push(format!("<{name}>"));
            for Attribute { name, value } in &element.attributes {
                self.attribute(&name.local, value);
            }
            let kind = element
                .attributes
                .iter()
                .find(|it| &*it.name.local == "type");
            let text = element.text.borrow();
            match (name, kind.map(|it| &*it.value)) {
                ("script", None | Some("module")) => self.script(&text),
                ("script", Some("application/json")) => match serde_json::from_str(&text) {
                    Ok(serde_json::Value::Array(items)) => {
                        self.code.push(format!("{} items", items.len()));
                        let texts = items.iter().filter_map(|it| it.as_str());
                        self.data.extend(texts.map(String::from));
                    }
                    other => panic!("{text} is {other:?}"),
                },
                ("script", Some("text/template")) => self.markup(&text),
                ("style", _) => self.css(&text),
                _ => self.data.push(text.clone()),
            }
        }
    }

    fn attribute(&mut self, name: &str, value: &str) {
        self.code.push(format!("{name}="));
        let is_link = matches!(name, "href" | "action" | "to");
        let link = url::Url::parse(value).ok().filter(|_| is_link);
        match (name, link) {
            (_, Some(link)) if link.scheme() == "javascript" => {
                let code = &link.as_str()["javascript:".len()..];
                self.script(&percent_decode_str(code).decode_utf8_lossy());
            }
            (_, Some(link)) if link.scheme() == "data" => self.markup(link.path()),
            ("srcdoc", _) => self.markup(value),
            ("style", _) => self.css(value),
            _ if name.starts_with(['@', ':']) || name.starts_with("on") => self.script(value),
            _ => self.data.push(value.into()),
        }
    }

    fn script(&mut self, code: &str) {
        let arena = Allocator::default();
        let parsed = oxc_parser::Parser::new(&arena, code, SourceType::script()).parse();
        assert!(parsed.diagnostics.errors().next().is_none(), "{code}");
        self.visit_program(&parsed.program);
    }

    fn css(&mut self, css: &str) {
        self.css_block(&mut cssparser::Parser::new(css));
    }

    fn css_block(&mut self, parser: &mut cssparser::Parser) {
        use cssparser::Token;
        while let Ok(token) = parser.next().cloned() {
            match token {
                Token::Semicolon | Token::AtKeyword(_) => self.code.push(format!("{token:?}")),
                Token::QuotedString(text) => self.data.push(text.to_string()),
                Token::CurlyBracketBlock => {
                    self.code.push("{".into());
                    let _ = parser.parse_nested_block::<_, _, ()>(|inner| {
                        self.css_block(inner);
                        Ok(())
                    });
                    self.code.push("}".into());
                }
                _ => {}
            }
        }
    }
}

impl<'a> Visit<'a> for Reading {
    fn enter_node(&mut self, node: AstKind<'a>) {
        self.code.push(match node {
            AstKind::IdentifierReference(it) => it.name.to_string(),
            _ => format!("{:?}", node.ty()),
        });
        if let AstKind::StringLiteral(it) = node {
            let json = serde_json::from_str::<String>(&it.value).ok();
            self.data
                .extend(json.into_iter().chain([it.value.to_string()]));
        }
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        let target = it.left.as_member_expression();
        match (target.and_then(|it| it.static_property_name()), &it.right) {
            (Some("innerHTML"), Expression::StringLiteral(html)) => self.markup(&html.value),
            _ => walk::walk_assignment_expression(self, it),
        }
    }
}

struct Element {
    name: QualName,
    attributes: Vec<Attribute>,
    text: RefCell<String>,
}

/// Every element that the parser makes, each with its own text.
#[derive(Default)]
struct Elements(RefCell<Vec<Rc<Element>>>);

fn other_node() -> Rc<Element> {
    Rc::new(Element {
        name: QualName::new(None, ns!(), "".into()),
        attributes: Vec::new(),
        text: RefCell::default(),
    })
}

type Handle = Rc<Element>;

impl TreeSink for Elements {
    type Handle = Handle;
    type Output = Vec<Handle>;
    type ElemName<'a> = &'a QualName;

    fn finish(self) -> Vec<Handle> {
        self.0.into_inner()
    }

    fn create_element(
        &self,
        name: QualName,
        attributes: Vec<Attribute>,
        _: ElementFlags,
    ) -> Handle {
        let element = Rc::new(Element {
            name,
            attributes,
            text: RefCell::default(),
        });
        self.0.borrow_mut().push(element.clone());
        element
    }

    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        if let NodeOrText::AppendText(text) = child {
            parent.text.borrow_mut().push_str(&text);
        }
    }

    fn append_based_on_parent_node(&self, parent: &Handle, _: &Handle, child: NodeOrText<Handle>) {
        self.append(parent, child);
    }

    fn append_before_sibling(&self, sibling: &Handle, child: NodeOrText<Handle>) {
        self.append(sibling, child);
    }

    fn add_attrs_if_missing(&self, target: &Handle, attributes: Vec<Attribute>) {
        self.create_element(target.name.clone(), attributes, ElementFlags::default());
    }

    fn elem_name<'a>(&'a self, target: &'a Handle) -> &'a QualName {
        &target.name
    }

    fn same_node(&self, one: &Handle, other: &Handle) -> bool {
        Rc::ptr_eq(one, other)
    }

    fn get_document(&self) -> Handle {
        other_node()
    }

    fn get_template_contents(&self, template: &Handle) -> Handle {
        template.clone()
    }

    fn create_comment(&self, _: StrTendril) -> Handle {
        other_node()
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Handle {
        other_node()
    }

    fn parse_error(&self, _: Cow<'static, str>) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn remove_from_parent(&self, _: &Handle) {}
    fn reparent_children(&self, _: &Handle, _: &Handle) {}
}
